//! A copy of the project for an agent to work in, and what it changed there.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{BuildHasher as _, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use seed_edit::words::mentions;
use seed_edit::{Change, FileChange, Files as _, Source, with_endings_of};
use seed_grammars::Language;
use seed_protocol::{Error, Result, limits};

use crate::scratch::failed;
use crate::text::read_text;
use crate::walk::all_files;
use crate::{Masked, secrets_in};
use seed_edit::without_bom;

/// The copy includes unsaved text, with secrets masked. It leaves out private files and links.
pub struct AgentCopy<'a> {
    files: &'a Masked,
    folder: PathBuf,
    /// The files as they were copied, keyed by their paths within the project.
    originals: BTreeMap<PathBuf, Original>,
    hasher: RandomState,
}

enum Original {
    Text(Arc<Source>),
    /// The hash of a file that is not text. A change to such a file cannot be expressed as an edit.
    Bytes(u64),
}

/// A file's bytes, if it is a plain file of a size that Seed handles.
fn plain_bytes(path: &Path) -> Option<Vec<u8>> {
    let is_plain =
        path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= limits::SOURCE_FILE.bytes() as u64);
    if is_plain { fs::read(path).ok() } else { None }
}

fn has_secrets(path: &Path, bytes: &[u8]) -> bool {
    !secrets_in(&Source::new(path.to_owned(), String::new(), &String::from_utf8_lossy(bytes))).is_empty()
}

/// What an agent did in its copy.
pub struct AgentWork {
    /// The change to the masked files.
    pub change: Change,
    /// The names of new source files that git ignores, and that the change does not mention.
    pub left_out: Vec<String>,
}

impl<'a> AgentCopy<'a> {
    pub fn fill(folder: PathBuf, files: &'a Masked) -> Result<Self> {
        let (snapshot, hasher) = (files.snapshot(), RandomState::new());
        let (mut originals, mut size) = (BTreeMap::new(), 0);
        for path in snapshot.shareable_files() {
            let Ok(relative) = path.strip_prefix(snapshot.root()) else { continue };
            // The snapshot remembers this text, so the agent's change is later compared with it.
            let (bytes, original) = match files.read(&path) {
                Ok(Some(file)) => (file.saved_text().into_bytes(), Original::Text(file)),
                Ok(None) => continue,
                // A file that is not UTF-8 cannot be masked, so it is copied only if it has no secrets.
                Err(_) => match plain_bytes(&path).filter(|bytes| !has_secrets(&path, bytes)) {
                    Some(bytes) => {
                        let hash = hasher.hash_one(&bytes);
                        (bytes, Original::Bytes(hash))
                    }
                    None => continue,
                },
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

    /// Collects the agent's change. New files that git ignores, such as build output, are left out. A change that needs
    /// such a file is refused.
    pub fn work(&self) -> Result<AgentWork> {
        let snapshot = self.files.snapshot();
        let found = all_files(&self.folder);
        let relative = found.iter().filter_map(|path| path.strip_prefix(&self.folder).ok());
        let new: Vec<_> = relative.filter(|path| !self.originals.contains_key(*path)).collect();
        let real: Vec<_> = new.iter().map(|path| snapshot.root().join(path)).collect();
        let are_ignored = snapshot.privacy.are_ignored(&real.iter().map(PathBuf::as_path).collect::<Vec<_>>())?;
        let (ignored, added): (Vec<_>, Vec<_>) =
            new.into_iter().zip(are_ignored).partition(|(_, is_ignored)| *is_ignored);
        let mut files = Vec::new();
        for relative in self.originals.keys().map(PathBuf::as_path).chain(added.into_iter().map(|(path, _)| path)) {
            files.extend(self.change_at(relative)?);
            limits::check_changed_files(files.len())?;
        }
        let (change, mut left_out) = (Change::new(files), Vec::new());
        for (path, _) in ignored {
            let name = self.files.name(path);
            // Build output usually has the same stem as its source file.
            let is_build_output = self.originals.keys().any(|original| original.file_stem() == path.file_stem())
                && !is_folder_module(path);
            if !is_build_output && change.files.iter().any(|file| newly_mentions(file, path)) {
                return Err(Error::refused(format!(
                    "The agent's change needs {name}, which git ignores, so it cannot land whole."
                ))
                .hint("Take that rule out of .gitignore, or ask for another place."));
            } else if Language::for_path(path).is_some() {
                left_out.push(name);
            }
        }
        Ok(AgentWork { change, left_out })
    }

    fn change_at(&self, relative: &Path) -> Result<Option<FileChange>> {
        let (copy, name) = (self.folder.join(relative), self.files.name(relative));
        let unsupported = |what: &str| {
            Error::refused(format!("The agent {what} {name}, which an edit cannot do."))
                .hint("Run it again, and tell it not to.")
        };
        if copy.ancestors().take_while(|above| *above != self.folder).any(Path::is_symlink) {
            return Err(unsupported("put a link at"));
        }
        Ok(match self.originals.get(relative) {
            Some(Original::Bytes(hash))
                if plain_bytes(&copy).is_some_and(|bytes| self.hasher.hash_one(&bytes) == *hash) =>
            {
                None
            }
            Some(Original::Bytes(_)) => return Err(unsupported("changed the binary file")),
            Some(Original::Text(old)) => match read_text(&copy, &name)? {
                None => Some(FileChange::Delete(old.clone())),
                Some(text) if text == old.saved_text() => None,
                // A tool that rewrites a whole file often loses its line endings and its BOM.
                Some(text) => Some(FileChange::edit(old, &with_endings_of(&old.text, without_bom(&text)))),
            },
            None => {
                let path = self.files.locate(relative)?;
                if path.symlink_metadata().is_ok() && !matches!(self.files.read(&path), Ok(None)) {
                    return Err(unsupported("wrote over the unseen file"));
                }
                read_text(&copy, &name)?.map(|text| FileChange::Create(Arc::new(self.files.create(&path, &text))))
            }
        })
    }
}

fn is_folder_module(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| ["__init__", "index", "mod"].iter().any(|name| stem == *name))
}

/// Whether the change adds a mention of `other`, by its file name or its module name.
fn newly_mentions(file: &FileChange, other: &Path) -> bool {
    let is_source = Language::for_path(other).is_some();
    let name = match (is_source, is_folder_module(other)) {
        (true, true) => other.parent().and_then(Path::file_name),
        (true, false) => other.file_stem(),
        (false, _) => other.file_name(),
    };
    let name = name.unwrap_or_default().to_string_lossy();
    let count = |text: &str| text.lines().filter(|line| mentions(line, &name)).count();
    let (old, new) = file.texts();
    count(new) > count(old)
}
