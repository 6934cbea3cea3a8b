//! The project's files, and which of them mention a name. There is no index until a job needs one.

use std::collections::HashMap;
use std::hash::BuildHasher as _;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use rustc_hash::FxBuildHasher;
use seed_edit::words::{mentions, words};
use seed_grammars::{Family, Language};

use seed_protocol::{Error, Result};

use crate::privacy::{Objection, Privacy};
use crate::walk::{self, walk};
use crate::{Snapshot, Stamp, lock, stamp};

/// A file this large is generated, and no caller worth showing is in it.
const MAX_SEARCHED: u64 = 1 << 20;
const REFRESH_AFTER: Duration = Duration::from_secs(2);

/// The source files under a root, in order.
pub(crate) struct Listing {
    entries: Vec<Entry>,
    made: Instant,
    is_refreshing: AtomicBool,
}

struct Entry {
    path: PathBuf,
    family: Family,
    names: OnceLock<Arc<Names>>,
}

/// Hashes of a file's words. It only rules files out: a match is confirmed in the real text.
struct Names {
    stamp: Stamp,
    hashes: Box<[u32]>,
}

#[derive(Default)]
pub(crate) struct Listings {
    by_root: Mutex<HashMap<PathBuf, Arc<Listing>>>,
    /// Whether to build name tables in the background, which pays only in a process that runs many jobs.
    is_long_lived: AtomicBool,
}

impl crate::Cache {
    pub fn long_lived() -> Arc<Self> {
        let cache = Self::default();
        cache.listings.is_long_lived.store(true, Ordering::Relaxed);
        Arc::new(cache)
    }
}

fn hash(word: &str) -> u32 {
    FxBuildHasher.hash_one(word) as u32
}

fn searchable_text(path: &Path) -> String {
    let mut text = String::new();
    let read =
        |file: std::fs::File| std::io::Read::read_to_string(&mut std::io::Read::take(file, MAX_SEARCHED), &mut text);
    if std::fs::File::open(path).and_then(read).is_ok_and(|size| (size as u64) < MAX_SEARCHED) {
        text
    } else {
        String::new()
    }
}

/// The files under `from` that are wanted and may be read, without hidden ones.
fn visible_files(from: &Path, privacy: &Privacy, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let entries = walk(from, Some(privacy), |entry| {
        let is_folder = entry.kind.is_dir();
        // A file whose rules cannot be read is listed, so that whoever reads it is told why not.
        let may_be_read =
            || matches!(privacy.objection_by_name(&entry.path, is_folder), None | Some(Objection::Unknown(_)));
        !entry.is_hidden() && (is_folder || (entry.kind.is_file() && is_wanted(&entry.path))) && may_be_read()
    })?;
    Ok(entries.into_iter().filter(|entry| entry.kind.is_file()).map(|entry| entry.path).collect())
}

impl Listing {
    fn walk(root: &Path, privacy: &Privacy) -> Self {
        let paths = visible_files(root, privacy, |path| Language::for_path(path).is_some()).unwrap_or_default();
        let entry =
            |path: PathBuf| Some(Entry { family: Language::for_path(&path)?.family(), path, names: OnceLock::new() });
        let mut entries: Vec<_> = paths.into_iter().filter_map(entry).collect();
        entries.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Self { entries, made: Instant::now(), is_refreshing: AtomicBool::new(false) }
    }

    /// Gives every file its name table, reusing those of an earlier listing where the file has not changed.
    fn index(&self, earlier: &Self) {
        for entry in &self.entries {
            let stamp = stamp(&entry.path);
            let known =
                earlier.entries.binary_search_by(|other| other.path.as_os_str().cmp(entry.path.as_os_str())).ok();
            let known = known.and_then(|index| earlier.entries[index].names.get()).filter(|names| names.stamp == stamp);
            let names = known.cloned().unwrap_or_else(|| {
                let mut hashes: Vec<u32> = words(&searchable_text(&entry.path)).map(hash).collect();
                hashes.sort_unstable();
                hashes.dedup();
                Arc::new(Names { stamp, hashes: hashes.into() })
            });
            let _ = entry.names.set(names);
        }
    }
}

impl Snapshot {
    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            let listings = &self.cache.listings;
            let known = lock(&listings.by_root).get(self.root()).cloned();
            let listing = known.unwrap_or_else(|| Arc::new(Listing::walk(self.root(), &self.privacy)));
            lock(&listings.by_root).entry(self.root().to_owned()).or_insert_with(|| listing.clone());
            let is_indexed = listing.entries.last().is_none_or(|entry| entry.names.get().is_some());
            if !listings.is_long_lived.load(Ordering::Relaxed) || (is_indexed && listing.made.elapsed() < REFRESH_AFTER)
            {
                return listing;
            }
            // A small project is walked again at once, and so is never out of date.
            if listing.entries.len() < 200 {
                return Arc::new(Listing::walk(self.root(), &self.privacy));
            }
            if !listing.is_refreshing.swap(true, Ordering::Relaxed) {
                let (root, privacy, cache, earlier) =
                    (self.root().to_owned(), self.privacy.copy(), self.cache.clone(), listing.clone());
                std::thread::spawn(move || {
                    let fresh = Listing::walk(&root, &privacy);
                    fresh.index(&earlier);
                    lock(&cache.listings.by_root).insert(root, Arc::new(fresh));
                });
            }
            listing
        })
    }

    /// Open buffers that are not on disk, or were not when it was walked.
    fn unlisted(&self, family: Family) -> impl Iterator<Item = &Path> {
        let is_listed = |path: &Path| {
            self.listing().entries.binary_search_by(|entry| entry.path.as_os_str().cmp(path.as_os_str())).is_ok()
        };
        let open = self
            .open
            .iter()
            .filter(move |(_, document)| document.language().is_some_and(|language| language.family() == family));
        open.map(|(path, _)| path.as_path()).filter(move |path| path.starts_with(self.root()) && !is_listed(path))
    }

    /// The source files of one family. Read them through the snapshot, which has the last word on privacy.
    pub fn source_files(&self, family: Family) -> impl Iterator<Item = &Path> {
        let listed = self.listing().entries.iter().filter(move |entry| entry.family == family);
        listed.map(|entry| entry.path.as_path()).chain(self.unlisted(family))
    }

    /// The project's folders that git does not ignore, without the root.
    pub fn own_folders(&self) -> Vec<PathBuf> {
        self.own_entries().into_iter().filter(|entry| entry.kind.is_dir()).map(|entry| entry.path).collect()
    }

    /// All that git does not ignore and that is no tool's cache, hidden files too.
    pub(crate) fn own_entries(&self) -> Vec<walk::Entry> {
        walk(self.root(), Some(&self.privacy), |entry| !entry.is_cache()).unwrap_or_default()
    }

    /// Every file that may leave the machine, in order, with those that exist only in a buffer or a change.
    pub fn shareable_files(&self) -> Vec<PathBuf> {
        let saved = self.own_entries().into_iter().filter(|entry| entry.kind.is_file()).map(|entry| entry.path);
        let mut paths: Vec<_> = saved.chain(self.open.keys().chain(&self.changed).cloned()).collect();
        paths.retain(|path| self.objection(path).is_none());
        paths.sort();
        paths.dedup();
        paths
    }

    /// The text of one of `shareable_files`, to search in. Unlike `get`, it keeps nothing in memory.
    pub fn peek(&self, path: &Path) -> Arc<str> {
        match self.is_open(path) || self.changed.iter().any(|other| other == path) {
            true => self.get(path).map(|file| file.text.clone()).unwrap_or_default(),
            false => searchable_text(path).into(),
        }
    }

    /// A number that changes when a source file does, on disk or in a buffer.
    pub fn fingerprint(&self) -> u64 {
        let entries = Listing::walk(self.root(), &self.privacy).entries;
        let stamps: Vec<_> = entries.iter().map(|entry| (&entry.path, stamp(&entry.path))).collect();
        FxBuildHasher.hash_one((stamps, self.unsaved()))
    }

    /// The source files of one family that have `word` in them.
    pub fn files_mentioning(&self, family: Family, word: &str) -> Vec<&Path> {
        let in_buffer = |path: &Path| self.get(path).is_some_and(|source| mentions(&source.text, word));
        let has_word = |entry: &&Entry| match entry.names.get() {
            _ if entry.family != family => false,
            _ if !self.open.is_empty() && self.is_open(&entry.path) => in_buffer(&entry.path),
            Some(names) => names.hashes.binary_search(&hash(word)).is_ok(),
            None => mentions(&searchable_text(&entry.path), word),
        };
        let entries = &self.listing().entries;
        let needs_reading = entries.len() > 100 && entries[0].names.get().is_none();
        let threads =
            if needs_reading { std::thread::available_parallelism().map_or(1, |count| count.get().min(8)) } else { 1 };
        let mut parts = entries.chunks(entries.len().div_ceil(threads).max(1));
        let found: Vec<&Entry> = std::thread::scope(|scope| {
            let own = parts.next().unwrap_or_default();
            let others: Vec<_> =
                parts.map(|part| scope.spawn(|| part.iter().filter(has_word).collect::<Vec<_>>())).collect();
            own.iter()
                .filter(has_word)
                .chain(others.into_iter().flat_map(|thread| thread.join().unwrap_or_default()))
                .collect()
        });
        found
            .into_iter()
            .map(|entry| entry.path.as_path())
            .chain(self.unlisted(family).filter(|path| in_buffer(path)))
            .collect()
    }

    /// The files that a glob matches, without those that must stay home. `glob` is relative to `folder`.
    pub fn glob(&self, folder: &Path, glob: &str) -> Result<Vec<PathBuf>> {
        let is_literal =
            |part: &std::path::Component<'_>| !part.as_os_str().to_string_lossy().contains(['*', '?', '[', '{']);
        let literal: PathBuf = Path::new(glob).components().take_while(is_literal).collect();
        let rest = Path::new(glob).strip_prefix(&literal).unwrap_or(Path::new(glob)).to_string_lossy();
        let matcher = globset::GlobBuilder::new(if rest.is_empty() { "**" } else { &rest })
            .literal_separator(true)
            .build()
            .map_err(|error| Error::usage(format!("{error}. Mend the glob.")))?
            .compile_matcher();
        let from = crate::resolve_links(&folder.join(literal));
        visible_files(&from, &self.privacy, |path| {
            let is_match = path.strip_prefix(&from).is_ok_and(|relative| matcher.is_match(relative));
            // A bare folder means the source files in it.
            is_match && (!rest.is_empty() || Language::for_path(path).is_some())
        })
    }
}
