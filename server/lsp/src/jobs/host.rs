//! The editor as a running job sees it: a progress line, a draft that can be read early, and questions as code actions.

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use seed_engine::{Consent, Event, Host, Question};
use serde_json::json;
use tokio::sync::oneshot;

use super::Ready;
use super::progress::Progress;
use crate::session::Session;

pub(super) struct EditorHost<'a> {
    session: &'a Session,
    id: u64,
    progress: Progress,
    /// A job's parts and steps ask one at a time.
    turn: tokio::sync::Mutex<()>,
}

impl<'a> EditorHost<'a> {
    pub(super) fn new(session: &'a Session, id: u64, title: String) -> Self {
        Self { session, id, progress: Progress::show(session, id, title), turn: tokio::sync::Mutex::default() }
    }
}

impl Host for EditorHost<'_> {
    fn event(&self, event: &Event<'_>) {
        event.progress().into_iter().for_each(|words| self.progress.report(words));
        event.warning().into_iter().for_each(|words| self.session.outbox.warn(words));
        let draft = match *event {
            Event::Testing { draft, maker } => {
                Some(Ready { proposal: draft.clone(), maker: maker.into(), has_conflict: false })
            }
            Event::Tested(_) => None,
            _ => return,
        };
        self.session.update_job(self.id, |entry| entry.draft = draft);
    }

    fn approve<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Consent> {
        let asking = async move {
            let _turn = self.turn.lock().await;
            let (answer, answered) = oneshot::channel();
            self.session.update_job(self.id, |entry| entry.question = Some((question.clone(), answer)));
            self.progress.report(format!("waiting for your approval to run {question}"));
            if self.session.state().editor.has_extension {
                self.session.outbox.tell_extension(
                    json!({"kind": "question", "id": self.id, "text": question.to_string(), "may_be_remembered": question.may_be_remembered}),
                );
            }
            self.session.outbox.info(&format!("Approve in the code actions to run {question}."));
            answered.await.unwrap_or(Consent::No)
        };
        asking.boxed()
    }
}
