//! A job's life in the editor: from the command to a landed edit, a waiting proposal, or one line that says why not.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt as _;
use seed_context::Selection;
use seed_engine::{Job, Outcome, Task, save_view};
use seed_protocol::{Error, Result};
use seed_settings::Mode;
use seed_workspace::resolve_links;

use super::host::EditorHost;
use super::land::propose;
use super::{Ready, Stage};
use crate::session::Session;

/// The buffers are taken now, before any later keystroke. Everything else happens in the background.
pub(crate) fn start(session: &Arc<Session>, task: Task) -> Result<u64> {
    let path = resolve_links(&task.path);
    let mut state = session.state();
    let (root, documents) = (state.buffers.root_of(&task.path), state.buffers.documents());
    let selected = if let Selection::Bytes(range) = &task.selection { range.clone() } else { 0..0 };
    let id = state.jobs.add(root.clone(), Some(task.clone()), (path.clone(), selected));
    drop(state);
    let owned = session.clone();
    spawn(session, id, async move {
        let session = owned;
        let loaded = session.settings(&root).await?;
        let job = Job::new(task, &loaded, session.engine.snapshot(root, documents, &loaded.settings)?)?;

        session.with_current_places(&job.scope.file, vec![job.scope.range.clone()], |state, places| {
            if let Some(entry) = state.jobs.get(id) {
                (entry.title, entry.places) =
                    (job.title(), places.iter().map(|scope| (path.clone(), scope.clone())).collect());
            }
        });
        if job.settings.mode == Some(Mode::Guided) && job.leaves_the_process() {
            let (title, preview) = (job.title(), job.preview()?);
            session.set_stage(id, Stage::Preview(Box::new(job)));
            show_view(&session, id, &title, "md", &preview, None).await?;
            session.outbox.info(&format!("Nothing is sent yet. Pick `Seed: Send` in the code actions to run {title}."));
            return Ok(());
        }
        ask(&session, id, &job).await
    })?;
    Ok(id)
}

/// Runs a job's work so that it can be cancelled, and so that a failure or a panic ends only that job.
pub(super) fn spawn(
    session: &Arc<Session>,
    id: u64,
    work: impl Future<Output = Result<()>> + Send + 'static,
) -> Result<()> {
    let owned = session.clone();
    let alive = session.tasks.subscribe();
    let task = session.workers()?.spawn(async move {
        let _alive = alive;
        if let Err(error) = outliving_panics(work).await {
            owned.set_stage(id, Stage::Ended);
            owned.outbox.error(&error.message);
        }
    });
    if let Some(Stage::Running(handle)) = session.state().jobs.get(id).map(|entry| &mut entry.stage) {
        *handle = Some(task.abort_handle());
    }
    Ok(())
}

async fn outliving_panics(work: impl Future<Output = Result<()>>) -> Result<()> {
    let crashed =
        |_| Err(Error::refused("The job hit a bug in Seed, and was stopped. Please report it, with the server's log."));
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(crashed)
}

/// From here a job cannot be cancelled, and a cancel that came just before still counts.
pub(super) fn is_still_wanted(session: &Session, id: u64) -> bool {
    let claim = |entry: &mut super::Entry| {
        let is_running = matches!(entry.stage, Stage::Running(_));
        if is_running {
            entry.stage = Stage::Landing;
        }
        is_running
    };
    session.update_job(id, claim) == Some(true)
}

pub(super) async fn ask(session: &Arc<Session>, id: u64, job: &Job) -> Result<()> {
    let finished = job.run(&session.engine, &EditorHost::new(session, id, job.title())).await?;
    let (maker, outcome) = (finished.credit(), finished.outcome);
    if !is_still_wanted(session, id) {
        return Ok(());
    }
    let title = job.title();
    let (extension, text) = match outcome {
        Outcome::Change(proposal) if proposal.change.is_empty() => {
            session.set_stage(id, Stage::Ended);
            session.outbox.info(&format!("{} ({maker}).", job.nothing_to_do()));
            return Ok(());
        }
        Outcome::Change(proposal) => {
            return propose(
                session,
                id,
                Ready { proposal: Arc::new(proposal), maker, has_conflict: false },
                job.settings.mode.unwrap_or_default(),
            )
            .await;
        }
        Outcome::Report(report) => {
            ("md", format!("# {title}\n\n{}\n\n---\nMade by {maker}. Nothing here was checked.\n", report.trim()))
        }
        Outcome::Findings(audit) => {
            session.show_findings(&job.scope, &audit);
            session.set_stage(id, Stage::Ended);
            session.outbox.info(&format!("{title}: {} ({maker}).", audit.tally()));
            return Ok(());
        }
        Outcome::Data(output) => ("json", format!("{:#}\n", output.data)),
        Outcome::Commands { commands, notes } => {
            let (commands, notes) = (commands.join("\n"), notes.join("\n\n"));
            ("md", format!("# {title}\n\n{maker} suggests these commands.\n\n````sh\n{commands}\n````\n\n{notes}\n"))
        }
    };
    session.set_stage(id, Stage::Ended);
    show_view(session, id, &title, extension, &text, Some(&format!("{title} is open ({maker})."))).await
}

/// Writes a file in the state folder and opens it. `opened` is what to say if that worked.
pub(super) async fn show_view(
    session: &Session,
    id: u64,
    title: &str,
    extension: &str,
    text: &str,
    opened: Option<&str>,
) -> Result<()> {
    let path = save_view(title, extension, text)?;
    session.update_job(id, |entry| entry.views.push(path.clone()));
    if !session.show(&path, None).await {
        session.outbox.info(&format!("Open {}", path.display()));
    } else if let Some(message) = opened {
        session.outbox.info(message);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn a_panic_becomes_the_job_s_error() {
        let error = super::outliving_panics(async { panic!("on purpose") }).await.unwrap_err();
        assert!(error.message.contains("bug in Seed"));
    }
}
