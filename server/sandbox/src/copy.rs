//! A scratch copy of the project, for a machine with no sandbox.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use seed_protocol::Result;
use seed_workspace::scratch::failed;
use seed_workspace::{Snapshot, resolve_links};

use crate::layer::lay;

/// What a build leaves here is about the files that it saw, so a copy must neither read it nor write to it.
const BUILD_CACHES: [&str; 4] = [".git", "target", "__pycache__", ".pytest_cache"];

/// Ignored folders, such as `.venv` and `node_modules`, become links to the real ones.
pub(crate) fn copy_project(snapshot: &Snapshot, to: &Path) -> Result<()> {
    let root = snapshot.root();
    let folders: HashSet<PathBuf> = snapshot.own_folders().into_iter().chain([root.to_owned()]).collect();
    for folder in &folders {
        copy_folder(folder, root, to, &folders).map_err(failed)?;
    }
    lay(&snapshot.unsaved(), root, to, &delete)
}

fn copy_folder(folder: &Path, root: &Path, to: &Path, own_folders: &HashSet<PathBuf>) -> io::Result<()> {
    let copy = to.join(folder.strip_prefix(root).map_err(io::Error::other)?);
    fs::create_dir_all(&copy)?;
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (kind, path, at) = (entry.file_type()?, entry.path(), copy.join(entry.file_name()));
        let is_build_cache = BUILD_CACHES.iter().any(|name| entry.file_name() == *name);
        if kind.is_file() {
            // A file that cannot be read here cannot be read by a test either.
            if File::open(&path).is_ok() {
                fs::copy(&path, &at)?;
            }
        } else if kind.is_symlink() {
            let target = resolve_links(&path);
            link(&target.strip_prefix(root).map_or(target.clone(), |inside| to.join(inside)), &at)?;
        } else if kind.is_dir() && !own_folders.contains(&path) && !is_build_cache {
            link(&path, &at)?;
        }
    }
    Ok(())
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
