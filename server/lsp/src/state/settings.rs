//! The editor's layers of the settings, and what the user has been shown about them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use seed_protocol::ContentHash;
use seed_settings::Sources;

#[derive(Default)]
pub(crate) struct SettingsState {
    pub(crate) sources: Arc<Sources>,
    /// The number of `workspace/configuration` requests that the editor has not answered yet.
    pub(crate) pending_pulls: usize,
    /// Whether the editor pushed its settings. Such an editor may answer null when they are pulled.
    pub(crate) is_pushed: bool,
    pub(crate) shown_warnings: HashSet<String>,
    /// For each project, the hash of the guarded settings that the user was last shown.
    pub(crate) shown_for_trust: HashMap<PathBuf, ContentHash>,
    /// The projects whose skills have been preloaded.
    pub(crate) preloaded_roots: HashSet<PathBuf>,
}

impl SettingsState {
    pub(crate) fn sources_mut(&mut self) -> &mut Sources {
        Arc::make_mut(&mut self.sources)
    }
}
