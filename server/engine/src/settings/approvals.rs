//! The commands that the user has approved for good in one project, each in its exact words.

use std::path::Path;

use seed_protocol::Result;
use serde::{Deserialize, Serialize};

use super::trust::MAX_PROJECTS;
use crate::state;

const FORMAT_VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Approvals {
    version: u32,
    pub(crate) commands: Vec<String>,
}

impl Approvals {
    const MAX_COMMANDS: usize = 500;

    pub(crate) fn of(root: &Path) -> Self {
        let stored = state::path_of("approvals").ok().and_then(|it| std::fs::read(it.join(state::file_for(root))).ok());
        let approvals = stored.and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        approvals.filter(|approvals| approvals.version <= FORMAT_VERSION).unwrap_or_default()
    }

    pub(crate) fn add(root: &Path, approved: &[String]) -> Result<()> {
        let commands = approved.iter().cloned().chain(Self::of(root).commands).take(Self::MAX_COMMANDS).collect();
        let (folder, text) =
            (state::folder("approvals")?, serde_json::json!(Self { version: FORMAT_VERSION, commands }));
        state::write(&folder.join(state::file_for(root)), &text.to_string())?;
        state::prune(&folder, MAX_PROJECTS, u64::MAX);
        Ok(())
    }

    pub(super) fn forget(root: &Path) {
        let _ = state::path_of("approvals").map(|folder| std::fs::remove_file(folder.join(state::file_for(root))));
    }
}
