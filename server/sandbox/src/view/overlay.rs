//! A throwaway overlay: the project at its own path, with the change in a layer above it.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use seed_protocol::Result;
use seed_workspace::resolve_links;
use seed_workspace::scratch::{Layer, Scratch, failed};
use serde::{Deserialize, Serialize};

use super::layer::{lay, place_of};
use crate::slot::{Slot, hash};

pub(crate) struct Overlay {
    pub(crate) root: PathBuf,
    pub(crate) upper: PathBuf,
    pub(crate) work: PathBuf,
}

/// The text that a slot's last run saw at a path, and since when its runs have seen that text.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Seen {
    text: u64,
    since: SystemTime,
    is_from_disk: bool,
}

impl Overlay {
    /// `builds` is the slot whose build caches the run will use.
    pub(crate) fn new(root: &Path, layer: &Layer, scratch: &Scratch, builds: Option<&Slot>) -> Result<Self> {
        let overlay = Self { root: root.to_owned(), upper: scratch.folder("upper")?, work: scratch.folder("work")? };
        overlay.fill(layer, builds.map(Slot::path)).map_err(failed)?;
        Ok(overlay)
    }

    /// Cargo rebuilds only what is newer than its last build. So a file that an earlier run saw changed is laid too,
    /// with the text on disk and a new time.
    fn fill(&self, layer: &Layer, slot: Option<&Path>) -> io::Result<()> {
        let earlier = slot.map(recall).transpose()?.unwrap_or_default();
        let (now, mut seen) = (SystemTime::now(), BTreeMap::new());
        let mut show = |path: &Path, text: &[u8], is_from_disk: bool| {
            let since = earlier.get(path).filter(|it| it.text == hash(text)).map_or(now, |it| it.since);
            seen.insert(path.to_owned(), Seen { text: hash(text), since, is_from_disk });
            lay(text, path, &place_of(path, &self.root, &self.upper)?, since)
        };
        for (path, before) in earlier.iter().filter(|(path, _)| !layer.contains_key(*path)) {
            let Some(found) = path.symlink_metadata().ok().filter(fs::Metadata::is_file) else { continue };
            let was_saved_since = before.is_from_disk && found.modified()? > before.since;
            if !was_saved_since
                && resolve_links(path) == *path
                && let Ok(text) = fs::read(path)
            {
                show(path, &text, true)?;
            }
        }
        let mut deleted = Vec::new();
        for (path, text) in layer {
            if let Some(text) = text {
                show(path, text.as_bytes(), false)?;
            } else {
                whiteout(&place_of(path, &self.root, &self.upper)?)?;
                deleted.push((path.clone(), Seen { text: 0, since: now, is_from_disk: false }));
            }
        }
        seen.extend(deleted);
        // A record that cannot be written is left empty, and the next run then builds afresh.
        slot.map_or(Ok(()), |slot| fs::write(slot.join("laid"), serde_json::to_vec(&seen).unwrap_or_default()))
    }
}

/// With no record of what they were built from, the slot's builds are removed.
fn recall(slot: &Path) -> io::Result<BTreeMap<PathBuf, Seen>> {
    match fs::read(slot.join("laid")).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        Some(seen) => Ok(seen),
        None => super::remove(&slot.join("builds")).map(|()| BTreeMap::new()),
    }
}

/// What an overlay reads as a deleted file.
#[cfg(target_os = "linux")]
fn whiteout(path: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, FileType, Mode, mknodat};
    Ok(mknodat(CWD, path, FileType::CharacterDevice, Mode::empty(), 0)?)
}

#[cfg(not(target_os = "linux"))]
fn whiteout(_: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
