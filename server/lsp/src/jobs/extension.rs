//! What our own editor extensions are told, so that they can draw it their own way.

use serde_json::json;

use super::{Ready, Stage};
use crate::outbox::one_line;
use crate::session::{Session, State};

impl Session {
    pub(super) fn report_jobs(&self, state: &State) {
        if state.editor.has_extension {
            let waiting =
                state.jobs.entries.iter().filter(|entry| {
                    matches!(entry.stage, Stage::Proposed(_) | Stage::Preview(_)) || entry.draft.is_some()
                });
            let waiting: Vec<_> = waiting.map(|entry| entry.id).collect();
            self.outbox.tell_extension(json!({"kind": "jobs", "running": state.jobs.running(), "waiting": waiting}));
        }
    }

    /// `message` follows as a plain message too, which an extension that shows this may leave out.
    pub(super) fn tell_refusal(&self, id: u64, message: &str) {
        if self.state().editor.has_extension {
            self.outbox.tell_extension(json!({"kind": "refusal", "id": id, "message": one_line(message)}));
        }
    }

    /// Hands a proposal to the extension to show, and says whether there is one.
    pub(super) fn offer(
        &self,
        id: u64,
        title: &str,
        Ready { proposal, maker, .. }: &Ready,
        is_asked_for: bool,
    ) -> bool {
        let has_extension = self.state().editor.has_extension;
        if has_extension {
            let file = |file: &seed_edit::FileChange| json!({"name": file.subject().name, "old": file.texts().0, "new": file.texts().1});
            let files: Vec<_> = proposal.change.files.iter().map(file).collect();
            let note = format!(
                "{}; {maker}{}",
                proposal.checks(),
                proposal.concerns().map(|concerns| format!("; {concerns}")).unwrap_or_default()
            );
            self.outbox.tell_extension(json!({"kind": "proposal", "id": id, "title": title, "note": note, "is_asked_for": is_asked_for, "files": files}));
        }
        has_extension
    }
}
