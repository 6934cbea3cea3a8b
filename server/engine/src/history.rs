//! Undo records, which outlive the process that made them and need no git.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use seed_edit::{Change, FileChange, Files as _, Source};
use seed_protocol::{Error, Result};
use seed_workspace::Snapshot;
use serde::{Deserialize, Serialize};

use crate::trajectory::Fate;
use crate::{carry, state};

const FORMAT_VERSION: u32 = 1;
const MAX_RECORDS: usize = 200;
const MAX_BYTES: u64 = 100 << 20;

/// One change that landed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub id: String,
    pub root: PathBuf,
    pub title: String,
    files: Vec<StoredChange>,
    /// The folders that the change made, deepest first.
    folders: Vec<PathBuf>,
    /// The trajectories of the jobs that made it.
    #[serde(default)]
    pub jobs: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct StoredChange {
    old: Option<StoredFile>,
    new: Option<StoredFile>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct StoredFile {
    path: PathBuf,
    text: Arc<str>,
    has_bom: bool,
    /// Unix permissions, for bringing a deleted file back.
    mode: Option<u32>,
}

impl Record {
    /// Call it before the change lands.
    pub fn new(root: &Path, title: &str, change: &Change) -> Self {
        let stored = |source: &Arc<Source>| {
            #[cfg(unix)]
            let mode =
                source.path.metadata().ok().map(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o7777);
            #[cfg(not(unix))]
            let mode = None;
            StoredFile { path: source.path.clone(), text: source.text.clone(), has_bom: source.has_bom, mode }
        };
        let mut folders: Vec<_> = change
            .paths()
            .flat_map(|file| file.path.ancestors().skip(1).take_while(|folder| !folder.exists()))
            .map(Path::to_owned)
            .collect();
        folders.sort_by(|a, b| b.cmp(a));
        Self {
            version: FORMAT_VERSION,
            id: format!("{}-{}", state::timestamp(), state::tag_of(root)),
            root: root.to_owned(),
            title: title.to_owned(),
            files: change
                .files
                .iter()
                .map(|file| StoredChange { old: file.before().map(stored), new: file.after().map(stored) })
                .collect(),
            folders,
            jobs: Vec::new(),
        }
    }

    pub fn save(&self) -> Result<()> {
        let folder = state::folder("undo")?;
        let text = serde_json::to_string(self)
            .map_err(|error| Error::refused(format!("The change cannot be recorded: {error}. Rename the file.")))?;
        state::write(&folder.join(format!("{}.json", self.id)), &text)?;
        state::prune(&folder, MAX_RECORDS, MAX_BYTES);
        Ok(())
    }

    /// The newest record for a project.
    pub fn latest(root: &Path) -> Result<Self> {
        let ending = format!("-{}.json", state::tag_of(root));
        let newest = state::newest_first(&state::path_of("undo")?)
            .into_iter()
            .filter(|path| path.to_string_lossy().ends_with(&ending))
            .max();
        let path = newest
            .ok_or_else(|| Error::refused("Seed has made no change in this project, so there is nothing to undo."))?;
        let json: Option<serde_json::Value> =
            std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        if json
            .as_ref()
            .and_then(|json| json["version"].as_u64())
            .is_some_and(|version| version > FORMAT_VERSION.into())
        {
            return Err(Error::refused("A newer Seed made the last change. Upgrade Seed to undo it."));
        }
        let damaged = || {
            Error::refused(format!(
                "The last undo record is damaged. Delete {} to reach the ones before it.",
                path.display()
            ))
        };
        json.and_then(|json| serde_json::from_value(json).ok()).ok_or_else(damaged)
    }

    /// The change that takes this one back and keeps later work. It is empty if that has already happened.
    pub fn undo(&self, now: &Snapshot) -> Result<Change> {
        let source = |stored: &Option<StoredFile>| {
            let stored = stored.as_ref()?;
            let mut source = now.create(&stored.path, &stored.text);
            source.has_bom = stored.has_bom;
            Some(Arc::new(source))
        };
        let inverse =
            Change::new(self.files.iter().filter_map(|file| FileChange::between(source(&file.new), source(&file.old))));
        carry(&inverse, now).map_err(|error| {
            error.reword(|cause| format!("Undoing {} would lose later work. {cause} Take that back first.", self.title))
        })
    }

    /// Removes the folders that the change made, where they are empty.
    pub fn remove_folders(&self) {
        for folder in &self.folders {
            let _ = std::fs::remove_dir(folder);
        }
    }

    /// Tidies up once the undo has landed.
    pub fn undone(&self) {
        self.remove_folders();
        #[cfg(unix)]
        for old in self.files.iter().filter(|file| file.new.is_none()).filter_map(|file| file.old.as_ref()) {
            let _ = old
                .mode
                .map(|mode| std::fs::set_permissions(&old.path, std::os::unix::fs::PermissionsExt::from_mode(mode)));
        }
        self.forget();
        Fate::Undone.record(&self.jobs);
    }

    pub(crate) fn forget(&self) {
        let _ = state::path_of("undo").map(|folder| std::fs::remove_file(folder.join(format!("{}.json", self.id))));
    }
}
