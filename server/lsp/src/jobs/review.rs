//! What the user can do with a job: apply, read, discard, retry, cancel and undo it.

use std::sync::Arc;

use seed_context::Selection;
use seed_engine::history::Record;
use seed_engine::trajectory::Fate;
use seed_engine::{Consent, Decision};
use seed_protocol::{Error, Result};
use seed_settings::Mode;
use seed_workspace::Snapshot;
use serde_json::Value;

use super::host::EditorHost;
use super::land::{land, propose};
use super::run::{self, show_view, spawn};
use super::{Entry, Ready, Stage};
use crate::outbox::Step;
use crate::session::Session;

fn is_waiting(entry: &Entry) -> bool {
    matches!(entry.stage, Stage::Proposed(_) | Stage::Preview(_))
}

/// Moves a job to another stage, and gives its id, its title and the stage that it left.
fn advance(
    session: &Session,
    id: Option<u64>,
    lacking: &str,
    fits: fn(&Entry) -> bool,
    next: fn(&Stage) -> Stage,
) -> Result<(u64, String, Stage)> {
    let (id, title, left) = {
        let mut state = session.state();
        let entry = state.jobs.pick(id, lacking, fits)?;
        let next = next(&entry.stage);
        (entry.id, entry.title.clone(), std::mem::replace(&mut entry.stage, next))
    };
    session.update_job(id, |_| ());
    Ok((id, title, left))
}

/// The word that `seed.apply` needs after the id, for an edit that failed its tests.
pub(crate) const ANYWAY: &str = "anyway";

pub(crate) fn apply(session: &Arc<Session>, id: Option<u64>, even_if_failed: bool) -> Result<()> {
    let mut state = session.state();
    let entry = state.jobs.pick(id, "proposal waiting", |entry| is_waiting(entry) || entry.draft.is_some())?;
    let id = Some(entry.id);
    if let Stage::Proposed(ready) = &entry.stage
        && ready.proposal.decide(Mode::Auto) == Decision::Refused
        && !even_if_failed
    {
        let (title, checks) = (&entry.title, ready.proposal.checks());
        return Err(Error::refused(format!(
            "{title} was not applied ({checks}). Only \"Apply {title} anyway\" in the code actions takes it."
        )));
    }
    // Whoever does not want to wait for the tests gets the draft, untested.
    if let Some(draft) = entry.draft.take()
        && let Stage::Running(Some(task)) = std::mem::replace(&mut entry.stage, Stage::Proposed(draft))
    {
        task.abort();
        session.outbox.progress(entry.id, Step::End);
    }
    drop(state);
    let next = |stage: &Stage| if matches!(stage, Stage::Preview(_)) { Stage::Running(None) } else { Stage::Landing };
    let (id, _, left) = advance(session, id, "proposal waiting", is_waiting, next)?;
    let owned = session.clone();
    spawn(session, id, async move {
        match left {
            Stage::Preview(job) => run::ask(&owned, id, &job).await,
            Stage::Proposed(ready) => land(&owned, id, ready, None).await,
            _ => Ok(()),
        }
    })
}

/// Applies a diff or a reply that the user pasted. The argument is `{uri, text}`, where `uri` picks the project.
pub(crate) fn apply_text(session: &Arc<Session>, argument: &Value) -> Result<u64> {
    let text = argument["text"].as_str().unwrap_or_default().to_owned();
    let mut state = session.state();
    let buffer = argument["uri"].as_str().and_then(|uri| state.buffers.find(&uri.into()));
    let path =
        buffer.map_or_else(|| state.buffers.default_folder().join("file"), |(_, buffer)| buffer.written_path.clone());
    let (root, documents) = (state.buffers.root_of(&path), state.buffers.documents());
    let id = state.jobs.add(root.clone(), None, (seed_workspace::resolve_links(&path), 0..usize::MAX / 2));
    drop(state);
    let owned = session.clone();
    spawn(session, id, async move {
        let (loaded, title) = (owned.settings(&root).await?, "the pasted edit");
        let snapshot = owned.engine.snapshot(root, documents, &loaded.settings)?;
        owned.update_job(id, |entry| entry.title = title.into());
        let proposal =
            owned.engine.check_pasted(&text, snapshot, &loaded, &EditorHost::new(&owned, id, title.into())).await?;
        if !run::is_still_wanted(&owned, id) {
            return Ok(());
        }
        propose(
            &owned,
            id,
            Ready { proposal: Arc::new(proposal), maker: "pasted".into(), has_conflict: false },
            loaded.settings.mode.unwrap_or_default(),
        )
        .await
    })?;
    Ok(id)
}

/// Answers the question that a running job has asked.
pub(crate) fn approve(session: &Session, id: Option<u64>, answer: Option<&str>) -> Result<()> {
    let consent = match answer {
        None | Some("once") => Consent::Once,
        Some("always") => Consent::Always,
        Some("no") => Consent::No,
        Some(_) => return Err(Error::usage("seed.approve takes once, always or no.")),
    };
    let id = session.state().jobs.pick(id, "job waiting for approval", |entry| entry.question.is_some())?.id;
    if let Some(Some((_, answer))) = session.update_job(id, |entry| entry.question.take()) {
        let _ = answer.send(consent);
    }
    Ok(())
}

pub(crate) fn show(session: &Arc<Session>, id: Option<u64>) -> Result<()> {
    let mut state = session.state();
    let has_diff = |entry: &Entry| is_waiting(entry) || entry.draft.is_some();
    let id = id.or_else(|| state.jobs.pick(None, "", has_diff).ok().map(|entry| entry.id));
    let entry =
        state.jobs.pick(id, "diff to show", |entry| has_diff(entry) || matches!(entry.stage, Stage::Applied(_)))?;
    let (id, title) = (entry.id, entry.title.clone());
    let stage = entry.draft.clone().map_or_else(|| entry.stage.clone(), Stage::Proposed);
    drop(state);
    in_background(session, async move |session| {
        let (extension, text) = match stage {
            Stage::Preview(job) => ("md", job.preview()?),
            // Only our own file has room for the output of failed tests.
            Stage::Proposed(ready)
                if ready.proposal.evidence.is_failure() || !session.offer(id, &title, &ready, true) =>
            {
                ("diff", ready.proposal.review(&title, &ready.maker))
            }
            Stage::Applied(landed) => ("diff", landed.review.clone()),
            _ => return Ok(()),
        };
        show_view(&session, id, &title, extension, &text, None).await
    })
}

pub(crate) fn discard(session: &Session, id: Option<u64>) -> Result<()> {
    let (_, title, left) = advance(session, id, "proposal waiting", is_waiting, |_| Stage::Ended)?;
    if let Stage::Proposed(ready) = left {
        Fate::Discarded.record(&ready.proposal.jobs);
    }
    session.outbox.info(&format!("Discarded {title}."));
    Ok(())
}

/// Dropping the job's work closes its connection, which is what stops a model.
pub(crate) fn cancel(session: &Session, id: Option<u64>) -> Result<()> {
    let (id, title, left) =
        advance(session, id, "job running", |entry| matches!(entry.stage, Stage::Running(_)), |_| Stage::Ended)?;
    if let Stage::Running(Some(task)) = left {
        task.abort();
    }
    session.outbox.progress(id, Step::End);
    session.outbox.info(&format!("Cancelled {title}."));
    Ok(())
}

/// Runs a job again on the text as it is now, as a new job.
pub(crate) fn retry(session: &Arc<Session>, id: Option<u64>, instruction: Option<&str>) -> Result<u64> {
    let (id, task, place) = {
        let mut state = session.state();
        let entry = state.jobs.pick(id, "job to retry", |entry| {
            (id.is_some() || entry.task.is_some()) && !matches!(entry.stage, Stage::Landing)
        })?;
        (entry.id, entry.task.clone(), entry.places.first().cloned())
    };
    let mut task = task.ok_or_else(|| Error::usage("A pasted edit cannot be run again. Paste a new one."))?;
    if let Some((_, range)) =
        place.filter(|(path, range)| !range.is_empty() && session.state().buffers.by_path.contains_key(path))
    {
        task.selection = Selection::Bytes(range);
        // Their lines may have moved.
        task.diagnostics.iter_mut().for_each(|diagnostic| (diagnostic.start, diagnostic.end) = (None, None));
    }
    if let Some(words) = instruction.filter(|words| !words.trim().is_empty()) {
        task.instruction =
            Some(task.instruction.map_or_else(|| words.to_owned(), |earlier| format!("{earlier}\n{words}")));
    }
    session.update_job(id, |entry| {
        if let Stage::Proposed(ready @ Ready { has_conflict: false, .. }) = &entry.stage {
            Fate::Discarded.record(&ready.proposal.jobs);
        }
        if !matches!(entry.stage, Stage::Applied(_))
            && let Stage::Running(Some(running)) = std::mem::replace(&mut entry.stage, Stage::Ended)
        {
            running.abort();
        }
    });
    run::start(session, task)
}

/// With no such job in this session, it takes back the project's last change from any session.
pub(crate) fn undo(session: &Arc<Session>, id: Option<u64>) -> Result<()> {
    let mut state = session.state();
    let latest = state.jobs.entries.iter().filter_map(|entry| {
        if let Stage::Applied(landed) = &entry.stage { Some((entry.id, landed.clone())) } else { None }
    });
    let known =
        latest.filter(|(other, _)| id.is_none_or(|id| id == *other)).max_by(|a, b| a.1.record.id.cmp(&b.1.record.id));
    if id.is_some() && known.is_none() {
        return Err(Error::usage(
            "That job changed nothing that can still be undone. Leave the id out to undo the last change.",
        ));
    }
    known.iter().for_each(|(id, _)| state.jobs.get(*id).into_iter().for_each(|entry| entry.stage = Stage::Landing));
    let root = state.buffers.root_for(None);
    drop(state);
    in_background(session, async move |session| {
        let record = known.as_ref().map_or_else(|| Record::latest(&root), |(_, landed)| Ok(landed.record.clone()))?;
        let fit = |now: &Snapshot| {
            let undo = record.undo(now)?;
            record.check_undo(&undo, now).map(|()| undo)
        };
        let undone = session.deliver(&record.root, &format!("undoing {}", record.title), None, &fit).await;
        if let Some((id, landed)) = known {
            session.set_stage(id, if undone.is_ok() { Stage::Ended } else { Stage::Applied(landed) });
        }
        let was_in_text = !undone?.change.is_empty();
        record.undone();
        session.outbox.info(&if was_in_text {
            format!("Undid {}.", record.title)
        } else {
            format!("{} was already undone.", record.title)
        });
        Ok(())
    })
}

fn in_background<F: Future<Output = Result<()>> + Send + 'static>(
    session: &Arc<Session>,
    work: impl FnOnce(Arc<Session>) -> F,
) -> Result<()> {
    // No job has the id 0, so a failure is only reported.
    spawn(session, 0, work(session.clone()))
}
