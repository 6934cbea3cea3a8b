//! Which files git ignores, in their own repository or in any around it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use seed_protocol::{Error, Result};

use crate::git::{self, IgnoreCheck};
use crate::lock;

/// A root may hold any number of repositories, and each takes a process.
const MAX_PROCESSES: usize = 8;

pub(super) struct Ignored {
    root: PathBuf,
    /// The folders at or above the root whose rules hold.
    tops: Vec<PathBuf>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    answers: HashMap<PathBuf, bool>,
    is_repository: HashMap<PathBuf, bool>,
    checks: HashMap<PathBuf, IgnoreCheck>,
}

/// The folders around a project that may have rules for it. The home folder is not among them, since a repository of
/// dotfiles ignores everything else there.
pub(super) fn folders_around(root: &Path) -> impl Iterator<Item = &Path> {
    let home = std::env::home_dir().map(|home| crate::resolve_links(&home));
    root.ancestors().skip(1).take_while(move |folder| !home.as_ref().is_some_and(|home| home.starts_with(folder)))
}

impl Ignored {
    pub(super) fn new(root: &Path) -> Self {
        let folders: Vec<_> = std::iter::once(root).chain(folders_around(root)).collect();
        let has = |folder: &Path, name: &str| folder.join(name).exists();
        let mut tops: Vec<_> = folders.iter().copied().filter(|folder| has(folder, ".git")).collect();
        let outside_repositories = folders.iter().rev().take_while(|folder| !tops.contains(folder));
        let plain = outside_repositories.copied().find(|folder| has(folder, ".gitignore"));
        // A worktree is often kept in an ignored folder of its own repository, whose rules it has anyway.
        tops.retain(|top| *top == root || !git::share_repository(root, top));
        tops.extend(plain.or(tops.is_empty().then_some(root)));
        Self { root: root.to_owned(), tops: tops.into_iter().map(Path::to_owned).collect(), known: Mutex::default() }
    }

    /// The same answers, with no process of its own yet.
    pub(super) fn copy(&self) -> Self {
        let known = Known { answers: lock(&self.known).answers.clone(), ..Known::default() };
        Self { root: self.root.clone(), tops: self.tops.clone(), known: Mutex::new(known) }
    }

    pub(super) fn stop_git(&self) {
        lock(&self.known).checks.clear();
    }

    /// For each path under the root, whether it is ignored.
    pub(super) fn ask(&self, paths: &[&Path]) -> Result<Vec<bool>> {
        let known = &mut *lock(&self.known);
        let mut by_top: HashMap<&Path, Vec<&Path>> = HashMap::new();
        let mut fresh: HashMap<&Path, bool> = HashMap::new();
        for &path in paths.iter().filter(|path| !known.answers.contains_key(**path)) {
            fresh.insert(path, false);
            let inner =
                path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root) && **folder != self.root);
            let nested = inner.filter(|folder| {
                *known.is_repository.entry(folder.to_path_buf()).or_insert_with(|| folder.join(".git").exists())
            });
            for top in nested.chain(self.tops.iter().map(PathBuf::as_path)).filter(|top| *top != path) {
                by_top.entry(top).or_default().push(path);
            }
        }
        for (top, paths) in by_top {
            for (path, is_ignored) in paths.iter().zip(known.ask_git(top, &paths)?) {
                *fresh.entry(path).or_default() |= is_ignored;
            }
        }
        known.answers.extend(fresh.into_iter().map(|(path, is_ignored)| (path.to_owned(), is_ignored)));
        Ok(paths.iter().map(|path| known.answers[*path]).collect())
    }
}

impl Known {
    fn ask_git(&mut self, top: &Path, paths: &[&Path]) -> Result<Vec<bool>> {
        // A buffer that was never saved may be in a folder that does not exist.
        if !top.is_dir() {
            return Ok(vec![false; paths.len()]);
        }
        if !git::is_installed() {
            return without_git(top, paths);
        }
        if self.checks.len() >= MAX_PROCESSES {
            self.checks.clear();
        }
        let check = match self.checks.entry(top.to_owned()) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(place) => place.insert(IgnoreCheck::start(top)?),
        };
        let answers = check.ask(paths);
        if answers.is_err() {
            self.checks.remove(top);
        }
        answers
    }
}

/// Nothing is ignored where there are no rules, and where there are, only git can read them.
fn without_git(top: &Path, paths: &[&Path]) -> Result<Vec<bool>> {
    let mut folders =
        paths.iter().flat_map(|path| path.ancestors().skip(1).take_while(|folder| folder.starts_with(top)));
    if top.join(".git").exists() || folders.any(|folder| folder.join(".gitignore").exists()) {
        return Err(Error::refused("Only git can say which files it ignores, and it is not on PATH. Install it."));
    }
    Ok(vec![false; paths.len()])
}
