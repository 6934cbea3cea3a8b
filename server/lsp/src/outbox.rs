//! What the server tells the editor. It goes out in order, and nobody waits for it.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::{
    Diagnostic, LspNotificationMethod, MessageDirection, MessageType, Notification, ProgressNotification,
    ProgressParams, ProgressToken, Uri,
};

enum Notice {
    Message(MessageType, String),
    Diagnostics(Uri, Vec<Diagnostic>),
    Extension(Value),
}

/// Sent only to a client that asks for it. `docs/editors.md` describes it.
enum ExtensionEvent {}

impl Notification for ExtensionEvent {
    type Params = Value;
    const METHOD: LspNotificationMethod<'static> = LspNotificationMethod::new("seed/event");
    const MESSAGE_DIRECTION: MessageDirection = MessageDirection::ServerToClient;
}

pub(crate) struct Outbox(mpsc::UnboundedSender<Notice>);

impl Outbox {
    pub(crate) fn new(client: Client) -> Self {
        let (sender, mut notices) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Some(notice) = notices.recv().await {
                match notice {
                    Notice::Extension(event) => client.send_notification::<ExtensionEvent>(event).await,
                    Notice::Message(kind, text) => client.show_message(kind, text).await,
                    Notice::Diagnostics(uri, diagnostics) => client.publish_diagnostics(uri, diagnostics, None).await,
                }
            }
        });
        Self(sender)
    }

    /// Always one line: at a second, Neovim stops for a key and holds up the next edit.
    fn say(&self, kind: MessageType, text: &str) {
        let line = text.split(char::is_control).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
        let _ = self.0.send(Notice::Message(kind, format!("Seed: {line}")));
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

    pub(crate) fn tell_extension(&self, event: Value) {
        let _ = self.0.send(Notice::Extension(event));
    }

    pub(crate) fn publish(&self, uri: Uri, diagnostics: Vec<Diagnostic>) {
        let _ = self.0.send(Notice::Diagnostics(uri, diagnostics));
    }
}

/// Shows a job's progress until the sender is dropped.
pub(crate) async fn show_progress(client: Client, token: String, title: String, mut messages: watch::Receiver<String>) {
    const BETWEEN_REPORTS: Duration = Duration::from_millis(200);
    let token = ProgressToken::String(token);
    if client.create_work_done_progress(token.clone()).await.is_err() {
        return;
    }
    let send = |value| client.send_notification::<ProgressNotification>(ProgressParams { token: token.clone(), value });
    send(json!({"kind": "begin", "title": format!("Seed: {title}"), "cancellable": true})).await;
    while messages.changed().await.is_ok() {
        let message = messages.borrow_and_update().clone();
        send(json!({"kind": "report", "message": message})).await;
        let mut closing = messages.clone();
        let _ = tokio::time::timeout(BETWEEN_REPORTS, closing.wait_for(|_| false)).await;
    }
    send(json!({"kind": "end"})).await;
}
