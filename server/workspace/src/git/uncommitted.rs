//! Compares a file with the last commit.

use std::sync::Arc;

use seed_edit::{Change, FileChange, Source, with_endings_of};

use super::command::Git;
use crate::Snapshot;
use seed_edit::without_bom;

/// How a file differs from the last commit, unsaved text included. Returns `None` for an untracked or unchanged file.
pub fn uncommitted(snapshot: &Snapshot, file: &Arc<Source>) -> Option<Change> {
    let root = snapshot.root();
    if !root.join(".git").exists() {
        return None;
    }
    let committed = Git::new(root).run(&["cat-file", "blob", &format!("HEAD:./{}", file.name)], b"").ok()?;
    // Git may store other line endings than the working tree has.
    let committed = with_endings_of(&file.text, without_bom(&committed));
    let change = Change::new([FileChange::Edit { old: Arc::new(file.with_text(&committed)), new: file.clone() }]);
    (!change.is_empty()).then_some(change)
}
