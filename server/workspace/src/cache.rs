//! What one job computes and the next job can reuse.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use seed_edit::Source;

use crate::listing::Listing;
use crate::{lock, secrets_in};

/// A tree takes about twenty times the memory of its text.
const MAX_SOURCE_BYTES: usize = 3 << 20;
const MAX_SCANS: usize = 4;

#[derive(Default)]
pub struct Cache {
    sources: Mutex<Sources>,
    /// The most recent scan comes first.
    scans: Mutex<VecDeque<Scan>>,
    /// Keyed by the project's root.
    pub(crate) listings: Mutex<HashMap<PathBuf, Arc<Listing>>>,
    /// Whether to index listings in the background, which pays off only in a process that runs many jobs.
    pub(crate) is_long_lived: bool,
}

#[derive(Default)]
struct Sources {
    by_path: HashMap<PathBuf, Arc<Source>>,
    bytes: usize,
}

/// Where one version of a file has secrets.
struct Scan {
    path: PathBuf,
    text: Arc<str>,
    secrets: Vec<Range<usize>>,
}

impl Cache {
    pub fn long_lived() -> Arc<Self> {
        Arc::new(Self { is_long_lived: true, ..Self::default() })
    }

    /// Returns the cached source if it equals this source, so that its syntax tree is reused.
    pub(crate) fn share(&self, source: Source) -> Arc<Source> {
        let sources = &mut *lock(&self.sources);
        if let Some(cached) = sources.by_path.get(&source.path)
            && (&cached.text, cached.has_bom, &cached.name) == (&source.text, source.has_bom, &source.name)
        {
            return cached.clone();
        }
        if sources.bytes > MAX_SOURCE_BYTES {
            *sources = Sources::default();
        }
        sources.bytes += source.text.len();
        let source = Arc::new(source);
        sources.by_path.insert(source.path.clone(), source.clone());
        source
    }

    /// Remembers the last few scans, because a job masks the same file for each part that it sends.
    pub(crate) fn secrets_in(&self, file: &Source) -> Vec<Range<usize>> {
        let scans = &mut *lock(&self.scans);
        let index = scans.iter().position(|scan| scan.path == file.path && scan.text == file.text);
        let scan = match index.and_then(|index| scans.remove(index)) {
            Some(scan) => scan,
            None => Scan { path: file.path.clone(), text: file.text.clone(), secrets: secrets_in(file) },
        };
        let secrets = scan.secrets.clone();
        scans.push_front(scan);
        scans.truncate(MAX_SCANS);
        secrets
    }
}
