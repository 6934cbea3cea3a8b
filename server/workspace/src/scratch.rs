//! Temporary folders, and copies of the project in them.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::{Duration, SystemTime};

use seed_protocol::{Error, Result};

use crate::Snapshot;

const PREFIX: &str = "seed-scratch-";
/// What a build leaves here is about the files that it saw, so a copy must neither read it nor write to it.
const BUILD_CACHES: [&str; 4] = [".git", "target", "__pycache__", ".pytest_cache"];

/// Texts to lay over the disk, as they would be saved. A path with none is deleted.
pub type Layer = BTreeMap<PathBuf, Option<String>>;

/// A folder that only the user can read. It is removed when this is dropped.
pub struct Scratch {
    path: PathBuf,
    /// Tells other processes that the folder is in use.
    _lock: Option<File>,
}

pub fn failed(error: io::Error) -> Error {
    Error::refused(format!("A scratch folder cannot be filled: {error}. Free some space, or set TMPDIR."))
}

impl Scratch {
    pub fn new() -> Result<Self> {
        static SWEPT: Once = Once::new();
        SWEPT.call_once(sweep);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let path = crate::resolve_links(&builder.prefix(PREFIX).tempdir().map_err(failed)?.keep());
        Ok(Self { _lock: locked(&path), path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.path.join(name);
        fs::create_dir_all(&folder).map_err(failed).map(|()| folder)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

fn locked(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|file| file.try_lock().is_ok())
}

/// Removes what a killed process left behind.
fn sweep() {
    let is_old = |entry: &fs::DirEntry| {
        let age = entry.metadata().ok().filter(fs::Metadata::is_dir).and_then(|it| it.modified().ok()?.elapsed().ok());
        age.is_some_and(|age| age > Duration::from_secs(60))
    };
    for entry in std::env::temp_dir().read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_old(&entry) && locked(&entry.path()).is_some()
        {
            remove(&entry.path());
        }
    }
}

/// An overlay leaves a folder that nobody may enter, and a process that was just killed may still add a file.
fn remove(folder: &Path) {
    for _ in 0..5 {
        if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            return;
        }
        let mut pending = vec![folder.to_owned()];
        while let Some(next) = pending.pop() {
            #[cfg(unix)]
            let _ = fs::set_permissions(&next, std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let entries = next.read_dir().into_iter().flatten().flatten();
            pending.extend(entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).map(|it| it.path()));
        }
    }
}

/// Writes a layer's texts under `to`, which stands for `root`. `delete` takes a file away.
pub fn lay(layer: &Layer, root: &Path, to: &Path, delete: &dyn Fn(&Path) -> io::Result<()>) -> Result<()> {
    let lay_one = |original: &Path, text: Option<&String>| {
        let path = to.join(original.strip_prefix(root).map_err(io::Error::other)?);
        if path.ancestors().take_while(|above| *above != to).any(Path::is_symlink) {
            return Err(io::Error::other(format!("{} is in a folder that the copy only links", original.display())));
        }
        fs::create_dir_all(path.parent().unwrap_or(to))?;
        let Some(text) = text else { return delete(&path) };
        let _ = fs::remove_file(&path);
        let mut file = File::create_new(&path)?;
        io::Write::write_all(&mut file, text.as_bytes())?;
        if let Ok(before) = original.metadata() {
            // Python takes a file for unchanged when its size and its time, in whole seconds, are.
            file.set_modified(SystemTime::now().max(before.modified()? + Duration::from_secs(2)))?;
            file.set_permissions(before.permissions())?;
        }
        Ok(())
    };
    layer.iter().try_for_each(|(path, text)| lay_one(path, text.as_ref())).map_err(failed)
}

fn link(target: &Path, at: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, at);
    #[cfg(windows)]
    if target.is_dir() {
        std::os::windows::fs::symlink_dir(target, at)
    } else {
        std::os::windows::fs::symlink_file(target, at)
    }
}

fn delete(path: &Path) -> io::Result<()> {
    if path.exists() { fs::remove_file(path) } else { Ok(()) }
}

impl Snapshot {
    /// A copy that tests can run in. Ignored folders, such as `.venv` and `node_modules`, are links to the real ones.
    pub fn copy_for_tests(&self, layer: &Layer, to: &Path) -> Result<()> {
        let root = self.root();
        let inner = self.own_entries().into_iter().filter(|entry| entry.kind.is_dir()).map(|entry| entry.path);
        let folders: HashSet<PathBuf> = inner.chain([root.to_owned()]).collect();
        let copy_folder = |folder: &PathBuf| {
            let copy = to.join(folder.strip_prefix(root).map_err(io::Error::other)?);
            fs::create_dir_all(&copy)?;
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let (kind, path, at) = (entry.file_type()?, entry.path(), copy.join(entry.file_name()));
                if kind.is_file() {
                    // A file that cannot be read here cannot be read by a test either.
                    if File::open(&path).is_ok() {
                        fs::copy(&path, &at)?;
                    }
                } else if kind.is_symlink() {
                    let target = crate::resolve_links(&path);
                    link(&target.strip_prefix(root).map_or(target.clone(), |inside| to.join(inside)), &at)?;
                } else if kind.is_dir()
                    && !folders.contains(&path)
                    && !BUILD_CACHES.iter().any(|name| entry.file_name() == *name)
                {
                    link(&path, &at)?;
                }
            }
            Ok(())
        };
        folders.iter().try_for_each(copy_folder).map_err(failed)?;
        lay(layer, root, to, &delete)
    }
}
