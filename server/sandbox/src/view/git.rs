//! Finds the repository that a `.git` entry stands for.

use std::fs;
use std::path::{Path, PathBuf};

use seed_workspace::resolve_links;

pub(super) struct Repository {
    /// Holds `HEAD` and the index.
    pub(super) own: PathBuf,
    /// Holds the objects and the refs. It differs from `own` in a linked worktree.
    pub(super) common: PathBuf,
}

impl Repository {
    /// `entry` is a folder, or a file that names one.
    pub(super) fn at(entry: &Path) -> Option<Self> {
        let own = if entry.is_file() {
            entry.parent()?.join(fs::read_to_string(entry).ok()?.strip_prefix("gitdir:")?.trim())
        } else {
            entry.to_owned()
        };
        let common = own.join(fs::read_to_string(own.join("commondir")).unwrap_or_default().trim());
        let (own, common) = (resolve_links(&own), resolve_links(&common));
        if own.join("HEAD").is_file() && common.join("objects").is_dir() { Some(Self { own, common }) } else { None }
    }
}
