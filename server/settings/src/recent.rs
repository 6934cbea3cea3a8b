//! The settings, read again only when a file's time or size changes. A job starts by reading them afresh instead.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use seed_workspace::{Stamp, lock, stamp};

use crate::{Loaded, Sources};

#[derive(Default)]
pub struct RecentSettings(Mutex<Option<Reading>>);

struct Reading {
    sources: Arc<Sources>,
    root: PathBuf,
    files: Vec<(Stamp, PathBuf)>,
    loaded: Arc<Loaded>,
}

impl RecentSettings {
    /// Broken settings give the defaults, and the job then says what is wrong.
    pub fn get(&self, sources: Arc<Sources>, root: &Path) -> Arc<Loaded> {
        let is_current = |last: &&Reading| {
            last.root == root
                && Arc::ptr_eq(&last.sources, &sources)
                && last.files.iter().all(|(seen, file)| *seen == stamp(file))
        };
        if let Some(last) = lock(&self.0).as_ref().filter(is_current) {
            return last.loaded.clone();
        }
        let files = sources.files(root).into_iter().map(|file| (stamp(&file), file)).collect();
        let loaded = Arc::new(sources.load(root).unwrap_or_default());
        *lock(&self.0) = Some(Reading { sources, root: root.to_owned(), files, loaded: loaded.clone() });
        loaded
    }
}
