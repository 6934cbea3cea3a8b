//! Tells which files were written, by their times and sizes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::walk::all_files;

/// A file's time and size, if it exists.
pub type Stamp = Option<(std::time::SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())))
}

/// The time and size of each file of a project, to tell later which were written.
pub struct Stamps(BTreeMap<PathBuf, Stamp>);

impl Stamps {
    pub fn of(root: &Path) -> Self {
        // A hook or a setting written here would run with the user's next git command.
        let git = all_files(&root.join(".git/hooks")).into_iter().chain([root.join(".git/config")]);
        Self(all_files(root).into_iter().chain(git).map(|path| (path.clone(), stamp(&path))).collect())
    }

    /// The files that were made, changed or removed between this and `later`.
    pub fn changed_by<'s>(&'s self, later: &'s Self) -> impl Iterator<Item = &'s PathBuf> {
        let changed = self.0.iter().filter(|(path, stamp)| later.0.get(*path) != Some(stamp)).map(|(path, _)| path);
        changed.chain(later.0.keys().filter(|path| !self.0.contains_key(*path)))
    }
}
