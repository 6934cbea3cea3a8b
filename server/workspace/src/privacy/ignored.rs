//! Which files git ignores, in their own repository or in any around it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use seed_protocol::{Error, Result};

use crate::git::command::is_installed;
use crate::git::ignore::{IgnoreCheck, share_repository};
use crate::lock;

/// A root may hold any number of repositories, and each takes a process.
const MAX_PROCESSES: usize = 8;

pub(super) struct Ignored {
    root: PathBuf,
    /// The folders at or above the root whose ignore rules apply.
    tops: Vec<PathBuf>,
    cache: Mutex<AnswerCache>,
}

#[derive(Default)]
struct AnswerCache {
    answers: HashMap<PathBuf, bool>,
    is_repository: HashMap<PathBuf, bool>,
    checks: HashMap<PathBuf, IgnoreCheck>,
}

/// The ancestors of a project whose rules may apply to it. The home folder is left out, because a dotfiles repository
/// there ignores everything else.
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
        // A worktree often lives in an ignored folder of its main repository. The worktree has its own copy of the
        // rules.
        tops.retain(|top| *top == root || !share_repository(root, top));
        tops.extend(plain.or(tops.is_empty().then_some(root)));
        Self { root: root.to_owned(), tops: tops.into_iter().map(Path::to_owned).collect(), cache: Mutex::default() }
    }

    /// Copies the cached answers. The copy starts its own git processes.
    pub(super) fn copy(&self) -> Self {
        let cache = AnswerCache { answers: lock(&self.cache).answers.clone(), ..AnswerCache::default() };
        Self { root: self.root.clone(), tops: self.tops.clone(), cache: Mutex::new(cache) }
    }

    pub(super) fn stop_git(&self) {
        lock(&self.cache).checks.clear();
    }

    /// For each path under the root, whether it is ignored.
    pub(super) fn ask(&self, paths: &[&Path]) -> Result<Vec<bool>> {
        let cache = &mut *lock(&self.cache);
        let mut by_top: HashMap<&Path, Vec<&Path>> = HashMap::new();
        let mut new_answers: HashMap<&Path, bool> = HashMap::new();
        for &path in paths.iter().filter(|path| !cache.answers.contains_key(**path)) {
            new_answers.insert(path, false);
            let inner =
                path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root) && **folder != self.root);
            let nested = inner.filter(|folder| {
                *cache.is_repository.entry(folder.to_path_buf()).or_insert_with(|| folder.join(".git").exists())
            });
            for top in nested.chain(self.tops.iter().map(PathBuf::as_path)).filter(|top| *top != path) {
                by_top.entry(top).or_default().push(path);
            }
        }
        for (top, paths) in by_top {
            for (path, is_ignored) in paths.iter().zip(cache.ask_git(top, &paths)?) {
                *new_answers.entry(path).or_default() |= is_ignored;
            }
        }
        cache.answers.extend(new_answers.into_iter().map(|(path, is_ignored)| (path.to_owned(), is_ignored)));
        Ok(paths.iter().map(|path| cache.answers[*path]).collect())
    }
}

impl AnswerCache {
    fn ask_git(&mut self, top: &Path, paths: &[&Path]) -> Result<Vec<bool>> {
        // A buffer that was never saved may be in a folder that does not exist.
        if !top.is_dir() {
            return Ok(vec![false; paths.len()]);
        }
        if !is_installed() {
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

/// Without git, files can be used only if there are no ignore rules that might cover them.
fn without_git(top: &Path, paths: &[&Path]) -> Result<Vec<bool>> {
    let mut folders =
        paths.iter().flat_map(|path| path.ancestors().skip(1).take_while(|folder| folder.starts_with(top)));
    if top.join(".git").exists() || folders.any(|folder| folder.join(".gitignore").exists()) {
        return Err(
            Error::refused("Only git can say which files it ignores, and it is not on PATH.").hint("Install it.")
        );
    }
    Ok(vec![false; paths.len()])
}
