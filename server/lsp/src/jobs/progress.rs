//! A job's progress in the editor. The progress must end before the job's result is shown, because Helix clears its
//! message line when a progress ends.

use std::time::Duration;

use tokio::sync::watch;

use crate::outbox::{Outbox, ProgressStep, progress_token};
use crate::session::Session;

const BETWEEN_REPORTS: Duration = Duration::from_millis(200);

/// The editor shows the progress until this value is dropped.
pub(super) struct Progress {
    job: u64,
    outbox: Outbox,
    latest: watch::Sender<String>,
}

impl Progress {
    pub(super) fn show(session: &Session, job: u64, title: String) -> Self {
        let (latest, mut messages) = watch::channel(String::new());
        if session.state().editor.shows_progress {
            let (client, outbox) = (session.client.clone(), session.outbox.clone());
            outbox.progress(job, ProgressStep::Asked);
            tokio::spawn(async move {
                if client.create_work_done_progress(progress_token(job)).await.is_err() {
                    return;
                }
                outbox.progress(job, ProgressStep::Begin(title));
                while messages.changed().await.is_ok() {
                    outbox.progress(job, ProgressStep::Report(messages.borrow_and_update().clone()));
                    tokio::time::sleep(BETWEEN_REPORTS).await;
                }
            });
        }
        Self { job, outbox: session.outbox.clone(), latest }
    }

    pub(super) fn report(&self, message: String) {
        self.latest.send_replace(message);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.outbox.progress(self.job, ProgressStep::End);
    }
}
