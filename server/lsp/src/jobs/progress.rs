//! A job's progress in the editor. It ends before the job's result is told, since Helix clears its one line of
//! messages when a progress ends.

use std::time::Duration;

use tokio::sync::watch;

use crate::outbox::{Outbox, Step, progress_token};
use crate::session::Session;

const BETWEEN_REPORTS: Duration = Duration::from_millis(200);

/// Shown until it is dropped.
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
            outbox.progress(job, Step::Asked);
            tokio::spawn(async move {
                if client.create_work_done_progress(progress_token(job)).await.is_err() {
                    return;
                }
                outbox.progress(job, Step::Begin(title));
                while messages.changed().await.is_ok() {
                    outbox.progress(job, Step::Report(messages.borrow_and_update().clone()));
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
        self.outbox.progress(self.job, Step::End);
    }
}
