//! A copy of the project for an agent to work in, and what it changed there.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{BuildHasher as _, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use seed_edit::{Change, FileChange, Files as _, Source, with_endings_of};
use seed_protocol::{Error, Result, limits};

use crate::listing::own_entries;
use crate::scratch::failed;
use crate::snapshot::read_text;
use crate::{Masked, find_secrets};

/// It has unsaved text and masks. It has no file that must stay home, and no link.
pub struct AgentCopy<'a> {
    files: &'a Masked,
    folder: PathBuf,
    /// By their paths within the project.
    originals: BTreeMap<PathBuf, Original>,
    hasher: RandomState,
}

enum Original {
    Text(Arc<Source>),
    /// The hash of a file that is not text. No edit can hold a change to it.
    Bytes(u64),
}

/// A file's bytes, if it is a plain file of a size that Seed handles.
fn plain_bytes(path: &Path) -> Option<Vec<u8>> {
    let is_plain =
        path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= limits::SOURCE_FILE.bytes() as u64);
    is_plain.then(|| fs::read(path).ok())?
}

impl<'a> AgentCopy<'a> {
    pub fn fill(folder: PathBuf, files: &'a Masked) -> Result<Self> {
        let (snapshot, hasher) = (files.snapshot(), RandomState::new());
        let (mut originals, mut size) = (BTreeMap::new(), 0);
        for path in snapshot.shareable_files() {
            let Ok(relative) = path.strip_prefix(snapshot.root()) else { continue };
            // Reading through the snapshot fixes the text that the agent's change is compared with.
            let (bytes, original) = match files.read(&path) {
                Ok(Some(file)) => (file.saved_text().into_bytes(), Original::Text(file)),
                Ok(None) => continue,
                // What is not UTF-8 cannot be masked.
                Err(_) => {
                    match plain_bytes(&path).filter(|bytes| find_secrets(&String::from_utf8_lossy(bytes)).is_empty()) {
                        Some(bytes) => {
                            let hash = hasher.hash_one(&bytes);
                            (bytes, Original::Bytes(hash))
                        }
                        None => continue,
                    }
                }
            };
            size += bytes.len();
            limits::AGENT_COPY.check("The project", size)?;
            let copy = folder.join(relative);
            fs::create_dir_all(copy.parent().unwrap_or(&folder))
                .and_then(|()| fs::write(&copy, bytes))
                .map_err(failed)?;
            if let Ok(real) = path.metadata() {
                fs::set_permissions(&copy, real.permissions()).map_err(failed)?;
            }
            originals.insert(relative.to_owned(), original);
        }
        Ok(Self { files, folder, originals, hasher })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The change to the masked files. New files that git would ignore, such as a build's, are no part of it.
    pub fn change(&self) -> Result<Change> {
        let found = own_entries(&self.folder).filter_map(|path| Some(path.strip_prefix(&self.folder).ok()?.to_owned()));
        let snapshot = self.files.snapshot();
        let is_added = |path: &PathBuf| {
            !self.originals.contains_key(path) && !snapshot.privacy.is_ignored(&snapshot.root().join(path))
        };
        let added: Vec<_> = found.filter(is_added).collect();
        let mut files = Vec::new();
        for relative in self.originals.keys().chain(&added) {
            files.extend(self.change_at(relative)?);
            limits::check_changed_files(files.len())?;
        }
        Ok(Change::new(files))
    }

    fn change_at(&self, relative: &Path) -> Result<Option<FileChange>> {
        let (copy, name) = (self.folder.join(relative), self.files.name(relative));
        let unfit = |what: &str| {
            Error::refused(format!(
                "The agent {what} {name}, which an edit cannot do. Run it again, and tell it not to."
            ))
        };
        if copy.ancestors().take_while(|above| *above != self.folder).any(Path::is_symlink) {
            return Err(unfit("put a link at"));
        }
        Ok(match self.originals.get(relative) {
            Some(Original::Bytes(hash))
                if plain_bytes(&copy).is_some_and(|bytes| self.hasher.hash_one(&bytes) == *hash) =>
            {
                None
            }
            Some(Original::Bytes(_)) => return Err(unfit("changed the binary file")),
            Some(Original::Text(old)) => match read_text(&copy, &name)? {
                None => Some(FileChange::Delete(old.clone())),
                Some(text) if text == old.saved_text() => None,
                // A tool that rewrites a whole file often loses its line endings and its BOM.
                Some(text) => {
                    Some(FileChange::edit(old, &with_endings_of(&old.text, text.trim_start_matches('\u{feff}'))))
                }
            },
            None => {
                let path = self.files.locate(relative)?;
                if path.symlink_metadata().is_ok() && !matches!(self.files.read(&path), Ok(None)) {
                    return Err(unfit("wrote over the unseen file"));
                }
                read_text(&copy, &name)?.map(|text| FileChange::Create(Arc::new(self.files.create(&path, &text))))
            }
        })
    }
}
