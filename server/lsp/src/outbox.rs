//! What the server tells the editor. It goes out in order, and nobody waits for it.

use std::collections::HashMap;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::{
    Diagnostic, LspNotificationMethod, MessageDirection, MessageType, Notification, ProgressNotification,
    ProgressParams, ProgressToken, Uri,
};

enum Notice {
    Message(MessageType, String),
    Diagnostics(Uri, Vec<Diagnostic>),
    Extension(Value),
    Progress(u64, Step),
}

pub(crate) enum Step {
    /// The editor is being asked for a token. The job may end before it answers.
    Asked,
    Begin(String),
    Report(String),
    End,
}

impl Step {
    /// What to send for this step, if anything. `has_begun` holds the jobs whose progress has not ended.
    fn value(self, job: u64, has_begun: &mut HashMap<u64, bool>) -> Option<Value> {
        match self {
            Self::Asked => has_begun.insert(job, false).and(None),
            Self::Begin(title) => {
                *has_begun.get_mut(&job)? = true;
                Some(json!({"kind": "begin", "title": format!("Seed: {title}"), "cancellable": true}))
            }
            Self::Report(message) => has_begun.get(&job)?.then(|| json!({"kind": "report", "message": message})),
            Self::End => has_begun.remove(&job)?.then(|| json!({"kind": "end"})),
        }
    }
}

/// A message as it is shown. At a second line, Neovim would stop for a key and hold up the next edit.
pub(crate) fn one_line(text: &str) -> String {
    format!("Seed: {}", text.split(char::is_control).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
}

pub(crate) fn progress_token(job: u64) -> ProgressToken {
    ProgressToken::String(format!("seed/{job}"))
}

/// Sent only to a client that asks for it. `docs/editors.md` describes it.
enum ExtensionEvent {}

impl Notification for ExtensionEvent {
    type Params = Value;
    const METHOD: LspNotificationMethod<'static> = LspNotificationMethod::new("seed/event");
    const MESSAGE_DIRECTION: MessageDirection = MessageDirection::ServerToClient;
}

#[derive(Clone)]
pub(crate) struct Outbox(mpsc::UnboundedSender<Notice>);

impl Outbox {
    pub(crate) fn new(client: Client) -> Self {
        let (sender, mut notices) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut has_begun = HashMap::new();
            while let Some(notice) = notices.recv().await {
                match notice {
                    Notice::Progress(job, step) => {
                        if let Some(value) = step.value(job, &mut has_begun) {
                            client
                                .send_notification::<ProgressNotification>(ProgressParams {
                                    token: progress_token(job),
                                    value,
                                })
                                .await;
                        }
                    }
                    Notice::Extension(event) => client.send_notification::<ExtensionEvent>(event).await,
                    Notice::Message(kind, text) => client.show_message(kind, text).await,
                    Notice::Diagnostics(uri, diagnostics) => client.publish_diagnostics(uri, diagnostics, None).await,
                }
            }
        });
        Self(sender)
    }

    fn say(&self, kind: MessageType, text: &str) {
        let _ = self.0.send(Notice::Message(kind, one_line(text)));
    }

    pub(crate) fn info(&self, text: &str) {
        self.say(MessageType::Info, text);
    }

    pub(crate) fn warn(&self, text: &str) {
        self.say(MessageType::Warning, text);
    }

    pub(crate) fn error(&self, text: &str) {
        self.say(MessageType::Error, text);
    }

    pub(crate) fn progress(&self, job: u64, step: Step) {
        let _ = self.0.send(Notice::Progress(job, step));
    }

    pub(crate) fn tell_extension(&self, event: Value) {
        let _ = self.0.send(Notice::Extension(event));
    }

    pub(crate) fn publish(&self, uri: Uri, diagnostics: Vec<Diagnostic>) {
        let _ = self.0.send(Notice::Diagnostics(uri, diagnostics));
    }
}
