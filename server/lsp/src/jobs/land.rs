//! From a checked change to one that has landed, or waits as a proposal.

use std::sync::Arc;

use ropey::Rope;
use seed_edit::FileChange;
use seed_engine::Verdict;
use seed_engine::settings::Mode;
use seed_engine::trajectory::Fate;
use seed_protocol::{ErrorCode, Result};
use tower_lsp_server::gen_lsp_types::Range;

use super::{Landed, Ready, Stage};
use crate::position;
use crate::session::Session;

pub(super) async fn propose(session: &Arc<Session>, id: u64, title: &str, ready: Ready, mode: Mode) -> Result<()> {
    let ready = up_to_date(session, id, ready);
    if ready.proposal.verdict.is_failure() {
        session.set_stage(id, Stage::Proposed(ready.clone()));
        let checks = ready.proposal.checks();
        session.outbox.warn(&format!("{title} was not applied ({checks}). Pick `Seed: Show diff` to read why."));
        return Ok(());
    } else if !ready.proposal.waits(mode) {
        return land(session, id, ready).await;
    }
    let message = match ready.proposal.concerns() {
        Some(concerns) => format!("{title} waits in the code actions, since {concerns}."),
        None => format!("{title} waits in the code actions ({}; {}).", ready.proposal.checks(), ready.maker),
    };
    session.set_stage(id, Stage::Proposed(ready.clone()));
    session.offer(id, title, &ready, false);
    session.outbox.info(&message);
    Ok(())
}

/// A pass on text that has since changed is no pass.
fn up_to_date(session: &Session, id: u64, ready: Ready) -> Ready {
    let now = || {
        let root = session.state().jobs.get(id)?.root.clone();
        let (settings, documents) = (session.settings_now(&root).ok()?.settings, session.state().buffers.documents());
        session.engine.snapshot(root, documents, &settings).ok()
    };
    match matches!(ready.proposal.verdict, Verdict::Passed(_)).then(now).flatten() {
        Some(now) => Ready { proposal: Arc::new(ready.proposal.as_of(&now)), ..ready },
        None => ready,
    }
}

/// If it does not land, it stays as a proposal that can be read and run again.
pub(super) async fn land(session: &Arc<Session>, id: u64, ready: Ready) -> Result<()> {
    let Some((root, title)) = session.update_job(id, |entry| (entry.root.clone(), entry.title.clone())) else {
        return Ok(());
    };
    let ready = up_to_date(session, id, ready);
    let mut delivered =
        match session.deliver(&root, &title, &|now| seed_engine::carry(&ready.proposal.change, now)).await {
            Ok(delivered) => delivered,
            Err(error) => {
                let has_conflict = error.error_code == ErrorCode::StaleContext;
                session.set_stage(id, Stage::Proposed(Ready { has_conflict, ..ready }));
                let next = if has_conflict { " Pick `Seed: Retry` in the code actions." } else { "" };
                session.outbox.warn(&format!("Not applied. {error}{next}"));
                return Ok(());
            }
        };
    if delivered.change.is_empty() {
        session.set_stage(id, Stage::Ended);
        session.outbox.info(&format!("{title} is already in the text."));
        return Ok(());
    }
    for new in ready.proposal.change.files.iter().filter_map(|file| file.after()) {
        if let Some(buffer) = session.state().buffers.by_path.get_mut(&new.path) {
            buffer.document.adopt_tree(new);
        }
    }
    delivered.record.jobs.clone_from(&ready.proposal.jobs);
    Fate::Applied.record(&ready.proposal.jobs);
    let landed = Arc::new(Landed { review: ready.proposal.review(&title, &ready.maker), record: delivered.record });
    session.update_job(id, |entry| {
        for file in delivered.change.files.iter().filter_map(|file| Some((file.texts(), &file.after()?.path))) {
            let ((old, new), path) = file;
            let edits = seed_edit::text_edits(new, old);
            let changed =
                edits.first().zip(edits.last()).map_or(0..new.len(), |(first, last)| first.range.start..last.range.end);
            entry.places.push((path.clone(), seed_edit::whole_lines(new, &changed)));
        }
        entry.stage = Stage::Applied(landed.clone());
    });
    session.drop_fixed_findings(id);
    let saved = landed.record.save();
    let checks = ready.proposal.checks();
    let mut message = format!("Applied {title} ({checks}; {}).", ready.maker);
    if let Some(file) = delivered.out_of_sight.first() {
        let change = delivered.change.files.iter().find(|change| change.subject().path == file.path);
        session.show(&file.path, change.and_then(start_of_main_addition)).await;
        let others = delivered.out_of_sight.len() - 1;
        message +=
            &format!(" Save {}{}.", file.name, if others > 0 { format!(" and {others} more") } else { String::new() });
    }
    if !delivered.is_confirmed {
        message += " The editor did not confirm it, so look before you save.";
    }
    session.outbox.info(&message);
    if let Err(error) = saved {
        session.outbox.warn(&format!("Undo will not outlast the editor. {error}"));
    }
    Ok(())
}

/// The new test, rather than its import. Never a blank line, for which Neovim would move the cursor being typed at.
fn start_of_main_addition(file: &FileChange) -> Option<Range> {
    let (old, new) = file.texts();
    let added = seed_edit::text_edits(new, old).into_iter().map(|edit| edit.range).max_by_key(|range| range.len())?;
    let start = added.start + new[added].find(|char: char| !char.is_whitespace())?;
    Some(position::range(&Rope::from_str(new), &(start..start)))
}
