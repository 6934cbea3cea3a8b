//! The skills and workflows in one folder. They are read again when they change, with no file watcher.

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
    /// For the menu. Among many skills, an edit to a valid one shows a moment later.
    Quick,
}

/// With more entries than this, a quick look leaves the valid ones to a background thread.
const FEW: usize = 8;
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
    faulty: Vec<Arc<Entry<Skill>>>,
    folders: [Stamp; 2],
    read_at: Instant,
    is_refreshing: AtomicBool,
}

static SHELVES: LazyLock<Mutex<HashMap<PathBuf, Arc<Shelf>>>> = LazyLock::new(Mutex::default);

fn stamps(path: &Path) -> Vec<Stamp> {
    let parts = PARTS.iter().filter(|_| path.is_dir()).map(|part| stamp(&path.join(part)));
    parts.chain([stamp(path)]).collect()
}

impl Shelf {
    /// `folder` is the one that holds `skills` and `workflows`.
    pub fn of(folder: &Path, origin: Origin, freshness: Freshness) -> Arc<Self> {
        let known = lock(&SHELVES).get(folder).cloned();
        let folders = ["skills", "workflows"].map(|name| stamp(&folder.join(name)));
        if let Some(shelf) = known.as_ref().filter(|shelf| freshness == Freshness::Quick && shelf.folders == folders) {
            let is_many = shelf.skills.len() > FEW;
            let mut watched = if is_many { &shelf.faulty } else { &shelf.skills }.iter();
            if watched.all(|entry| entry.is_current()) && shelf.workflows.iter().all(|entry| entry.is_current()) {
                if is_many
                    && shelf.read_at.elapsed() > REFRESH_AFTER
                    && !shelf.is_refreshing.swap(true, Ordering::Relaxed)
                {
                    let folder = folder.to_owned();
                    std::thread::spawn(move || Self::of(&folder, origin, Freshness::Exact));
                }
                return shelf.clone();
            }
        }
        let is_yaml = |path: &Path| path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml");
        // A cloned project must not be able to show us the rest of the machine.
        let home = (origin == Origin::Project).then(|| folder.parent()).flatten();
        let load_skill = |path: &Path| Package::at(path).load(origin);
        let load_workflow = |path: &Path| Workflow::parse(path, &read_text(path).map_err(|problem| vec![problem])?);
        let (skills, workflows) =
            known.as_ref().map(|shelf| (&shelf.skills[..], &shelf.workflows[..])).unwrap_or_default();
        let skills = Entry::all_in(&folder.join("skills"), home, skills, Path::is_dir, load_skill);
        let valid = skills.iter().rev().filter_map(|entry| entry.loaded.as_ref().ok());
        let shelf = Arc::new(Self {
            by_name: valid.map(|skill| (skill.name.clone(), skill.clone())).collect(),
            faulty: skills.iter().filter(|entry| entry.loaded.is_err()).take(FEW).cloned().collect(),
            skills,
            workflows: Entry::all_in(&folder.join("workflows"), home, workflows, is_yaml, load_workflow),
            folders,
            read_at: Instant::now(),
            is_refreshing: AtomicBool::new(false),
        });
        lock(&SHELVES).insert(folder.to_owned(), shelf.clone());
        shelf
    }
}

impl<T> Entry<T> {
    fn is_current(&self) -> bool {
        self.stamps == stamps(&self.path)
    }

    /// `known` is sorted by path, as the result is.
    fn all_in(
        folder: &Path,
        home: Option<&Path>,
        known: &[Arc<Self>],
        is_wanted: impl Fn(&Path) -> bool,
        load: impl Fn(&Path) -> Result<T, Vec<Problem>>,
    ) -> Vec<Arc<Self>> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        let mut paths: Vec<_> = visible.map(|entry| entry.path()).filter(|path| is_wanted(path)).collect();
        paths.sort();
        let entry = |path: PathBuf| {
            let stamps = stamps(&path);
            let earlier = known.binary_search_by(|entry| entry.path.cmp(&path)).ok().map(|index| &known[index]);
            earlier.filter(|entry| entry.stamps == stamps).cloned().unwrap_or_else(|| {
                let loaded = if home.is_some_and(|home| !resolve_links(&path).starts_with(home)) {
                    Err(vec![Problem::new(
                        &path,
                        1,
                        "This link leads outside the project. Put the files themselves there.",
                    )])
                } else if path.is_dir() && stamps[..3].iter().all(Option::is_none) {
                    // A folder of notes is no package, and no fault.
                    Err(Vec::new())
                } else {
                    load(&path).map(Arc::new)
                };
                Arc::new(Self { path, stamps, loaded })
            })
        };
        paths.into_iter().map(entry).collect()
    }
}
