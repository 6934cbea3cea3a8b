use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use seed_engine::Engine;
use seed_protocol::{Error, Result};
use seed_settings::{Loaded, Sources};
use seed_workspace::Snapshot;
use serde_json::Value;

use crate::terminal;

/// The project around the working folder.
pub(crate) struct Project {
    pub(crate) folder: PathBuf,
    pub(crate) root: PathBuf,
    pub(crate) loaded: Loaded,
    pub(crate) engine: Engine,
}

impl Project {
    pub(crate) fn open(config_file: Option<PathBuf>, flags: Value) -> Result<Self> {
        if seed_engine::recover_writes() {
            terminal::warn("An earlier write was interrupted, and its files are back as they were. Run that again.");
        }
        let folder = std::env::current_dir().map_err(|error| {
            Error::usage(format!("The working folder cannot be read: {error}."))
                .hint("Change to another.")
                .caused_by(error)
        })?;
        let root = seed_workspace::find_root(&folder, &folder);
        let loaded = Sources { config_file, flags, ..Sources::default() }.load(&root)?;
        Ok(Self { folder, root, loaded, engine: Engine::default() })
    }

    /// Prints the problems found in the settings and the skills.
    #[must_use]
    pub(crate) fn with_warnings(self) -> Self {
        for note in self.loaded.notes.iter().chain(&self.loaded.skills().notes()) {
            terminal::warn(note);
        }
        self
    }

    pub(crate) fn snapshot(&self) -> Result<Arc<Snapshot>> {
        self.engine.snapshot(self.root.clone(), HashMap::new(), &self.loaded.settings)
    }
}
