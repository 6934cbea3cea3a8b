//! The skills and workflows in one folder. Changes are detected by comparing file stamps, not by a file watcher.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use seed_workspace::{Stamp, lock, resolve_links, stamp};

use crate::package::PARTS;
use crate::{Origin, Package, Problem, Skill, Workflow, read_text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    Exact,
    /// For the menu. When there are many skills, an edit to a valid skill is noticed after a short delay.
    Quick,
}

/// The most skills that `Freshness::Quick` checks before it returns. A background thread checks the rest.
const MAX_QUICK_CHECKS: usize = 8;
const REFRESH_AFTER: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(crate) struct Entry<T> {
    pub(crate) path: PathBuf,
    stamps: Vec<Stamp>,
    pub(crate) loaded: Result<Arc<T>, Vec<Problem>>,
}

#[derive(Debug)]
pub struct Shelf {
    pub(crate) skills: Vec<Arc<Entry<Skill>>>,
    pub(crate) workflows: Vec<Arc<Entry<Workflow>>>,
    /// The first valid skill of each name.
    pub(crate) by_name: FxHashMap<String, Arc<Skill>>,
    /// The first few entries that did not load.
    invalid: Vec<Arc<Entry<Skill>>>,
    folders: [Stamp; 2],
    read_at: Instant,
    is_refreshing: AtomicBool,
}

static SHELVES: LazyLock<Mutex<HashMap<PathBuf, Arc<Shelf>>>> = LazyLock::new(Mutex::default);

fn stamps(path: &Path) -> Vec<Stamp> {
    let mut stamps = Vec::new();
    if path.is_dir() {
        stamps.extend(PARTS.iter().map(|part| stamp(&path.join(part))));
    }
    stamps.push(stamp(path));
    stamps
}

impl Shelf {
    /// `folder` is the parent of the `skills` and `workflows` folders.
    pub fn of(folder: &Path, origin: Origin, freshness: Freshness) -> Arc<Self> {
        let cached = lock(&SHELVES).get(folder).cloned();
        let folders = ["skills", "workflows"].map(|name| stamp(&folder.join(name)));
        if freshness == Freshness::Quick
            && let Some(shelf) = &cached
            && shelf.folders == folders
            && shelf.passes_quick_check()
        {
            shelf.refresh_in_background(folder, origin);
            return shelf.clone();
        }
        let shelf = Arc::new(Self::read(folder, origin, folders, cached.as_deref()));
        lock(&SHELVES).insert(folder.to_owned(), shelf.clone());
        shelf
    }

    fn has_many_skills(&self) -> bool {
        self.skills.len() > MAX_QUICK_CHECKS
    }

    fn passes_quick_check(&self) -> bool {
        let skills = if self.has_many_skills() { &self.invalid } else { &self.skills };
        skills.iter().all(|entry| entry.is_current()) && self.workflows.iter().all(|entry| entry.is_current())
    }

    /// Reads the folder again on another thread, if the quick check skips some skills and the shelf is old.
    fn refresh_in_background(&self, folder: &Path, origin: Origin) {
        if self.has_many_skills()
            && self.read_at.elapsed() > REFRESH_AFTER
            && !self.is_refreshing.swap(true, Ordering::Relaxed)
        {
            let folder = folder.to_owned();
            std::thread::spawn(move || Self::of(&folder, origin, Freshness::Exact));
        }
    }

    /// Reads a folder, and reuses the unchanged entries of `cached`.
    fn read(folder: &Path, origin: Origin, folders: [Stamp; 2], cached: Option<&Self>) -> Self {
        let is_yaml = |path: &Path| path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml");
        // A link in a cloned project must not expose files outside the project.
        let project_root = if origin == Origin::Project { folder.parent() } else { None };
        let load_skill = |path: &Path| Package::at(path).load(origin);
        let load_workflow = |path: &Path| Workflow::parse(path, &read_text(path).map_err(|problem| vec![problem])?);
        let (skills, workflows) = cached.map(|shelf| (&shelf.skills[..], &shelf.workflows[..])).unwrap_or_default();
        let skills = Entry::all_in(&folder.join("skills"), project_root, skills, Path::is_dir, load_skill);
        let valid = skills.iter().rev().filter_map(|entry| entry.loaded.as_ref().ok());
        Self {
            by_name: valid.map(|skill| (skill.name.clone(), skill.clone())).collect(),
            invalid: skills.iter().filter(|entry| entry.loaded.is_err()).take(MAX_QUICK_CHECKS).cloned().collect(),
            skills,
            workflows: Entry::all_in(&folder.join("workflows"), project_root, workflows, is_yaml, load_workflow),
            folders,
            read_at: Instant::now(),
            is_refreshing: AtomicBool::new(false),
        }
    }
}

impl<T> Entry<T> {
    fn is_current(&self) -> bool {
        self.stamps == stamps(&self.path)
    }

    /// Loads a folder's entries in order of path. `cached` must be in the same order.
    fn all_in(
        folder: &Path,
        project_root: Option<&Path>,
        cached: &[Arc<Self>],
        is_wanted: impl Fn(&Path) -> bool,
        load: impl Fn(&Path) -> Result<T, Vec<Problem>>,
    ) -> Vec<Arc<Self>> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        let mut paths: Vec<_> = visible.map(|entry| entry.path()).filter(|path| is_wanted(path)).collect();
        paths.sort();
        let entry = |path: PathBuf| {
            let stamps = stamps(&path);
            if let Ok(index) = cached.binary_search_by(|entry| entry.path.cmp(&path))
                && cached[index].stamps == stamps
            {
                return cached[index].clone();
            }
            let loaded = if project_root.is_some_and(|root| !resolve_links(&path).starts_with(root)) {
                let message = "This link leads outside the project. Put the files themselves there.";
                Err(vec![Problem::new(&path, 1, message)])
            } else if path.is_dir() && stamps[..3].iter().all(Option::is_none) {
                // A folder with no manifest, schema or prompt is not a package, and is skipped silently.
                Err(Vec::new())
            } else {
                load(&path).map(Arc::new)
            };
            Arc::new(Self { path, stamps, loaded })
        };
        paths.into_iter().map(entry).collect()
    }
}
