//! From a checked change to one that has landed, or waits as a proposal.

use std::sync::{Arc, Mutex};

use ropey::Rope;
use seed_edit::FileChange;
use seed_engine::Decision;
use seed_engine::trajectory::Fate;
use seed_protocol::{Error, ErrorCode, Result};
use seed_settings::Mode;
use seed_workspace::{Snapshot, lock};
use tower_lsp_server::gen_lsp_types::Range;

use super::{Landed, Ready, Stage};
use crate::position;
use crate::session::Session;

/// Lands a change that may land by itself, and otherwise says why it does not.
pub(super) async fn propose(session: &Arc<Session>, id: u64, ready: Ready, mode: Mode) -> Result<()> {
    match ready.proposal.decide(mode) {
        Decision::Lands => land(session, id, ready, Some(mode)).await,
        decision => {
            hold(session, id, ready, decision);
            Ok(())
        }
    }
}

fn hold(session: &Session, id: u64, ready: Ready, decision: Decision) {
    let Some(title) = session.update_job(id, |entry| entry.title.clone()) else { return };
    let ready = up_to_date(session, ready);
    session.set_stage(id, Stage::Proposed(ready.clone()));
    let checks = ready.proposal.checks();
    if decision == Decision::Refused {
        let message = format!("{title} was not applied ({checks}). Pick `Seed: Show diff` to read why.");
        session.tell_refusal(id, &message);
        session.outbox.warn(&message);
        return;
    }
    let message = match ready.proposal.concerns() {
        Some(concerns) => format!("{title} waits in the code actions, since {concerns}."),
        None => format!("{title} waits in the code actions ({checks}; {}).", ready.maker),
    };
    session.offer(id, &title, &ready, false);
    session.outbox.info(&message);
}

/// A pass on text that has since changed is no pass.
fn up_to_date(session: &Session, ready: Ready) -> Ready {
    let Some(then) = &ready.proposal.tested_on else { return ready };
    let documents = session.state().buffers.documents();
    Ready { proposal: Arc::new(ready.proposal.as_of(&then.later(documents))), ..ready }
}

/// With a `mode`, nobody has said yes, so it has to be fit to land by itself at the moment that it does. If it does not
/// land, it stays as a proposal that can be read and run again.
pub(super) async fn land(session: &Arc<Session>, id: u64, ready: Ready, mode: Option<Mode>) -> Result<()> {
    let Some((root, title)) = session.update_job(id, |entry| (entry.root.clone(), entry.title.clone())) else {
        return Ok(());
    };
    let latest = Mutex::new(ready.proposal.clone());
    let decision = || mode.map_or(Decision::Lands, |mode| lock(&latest).decide(mode));
    let fit = |now: &Snapshot| {
        let change = seed_engine::carry(&ready.proposal.change, now)?;
        *lock(&latest) = Arc::new(ready.proposal.as_of(now));
        match decision() {
            Decision::Lands => Ok(change),
            _ => Err(Error::stale("The code changed after the tests ran.")),
        }
    };
    let delivered = session.deliver(&root, &title, ready.proposal.tested_on.as_deref(), &fit).await;
    ready.proposal.tested_on.iter().for_each(|then| then.stop_git());
    let ready = Ready { proposal: lock(&latest).clone(), ..ready };
    let mut delivered = match delivered {
        Ok(delivered) => delivered,
        Err(_) if decision() != Decision::Lands => {
            hold(session, id, ready, decision());
            return Ok(());
        }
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
