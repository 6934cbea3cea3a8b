//! The user's state folder. Only they can read it, and each part of it has a cap.

use std::fs;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy as _;
use seed_protocol::{Error, Result};

const MAX_PROJECTS: usize = 2000;

fn base() -> Result<impl etcetera::BaseStrategy> {
    etcetera::choose_base_strategy().map_err(|_| Error::usage("Seed cannot find your home folder.").hint("Set HOME."))
}

pub fn config_folder() -> Result<PathBuf> {
    Ok(base()?.config_dir().join("seed"))
}

/// Where a part of the state folder is, whether or not it exists.
pub fn path_of(part: &str) -> Result<PathBuf> {
    let base = base()?;
    Ok(base.state_dir().unwrap_or_else(|| base.data_dir()).join("seed").join(part))
}

pub fn folder(part: &str) -> Result<PathBuf> {
    let path = path_of(part)?;
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&path).map_err(|error| unwritable(&path, error))?;
    Ok(path)
}

fn unwritable(path: &Path, error: std::io::Error) -> Error {
    Error::refused(format!("Seed cannot write to {}: {error}.", path.display()))
        .hint("Check that folder, or set XDG_STATE_HOME.")
        .caused_by(error)
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    seed_workspace::disk::replace(path, text, &seed_workspace::Access::OWNER_ONLY)
        .map_err(|error| unwritable(path, error))
}

/// What stands for a project in a file's name.
pub fn tag_of(root: &Path) -> String {
    seed_protocol::ContentHash::of(&root.to_string_lossy()).short().to_owned()
}

/// The name of the file that holds something about one project.
pub(crate) fn file_for(root: &Path) -> String {
    format!("{}.json", tag_of(root))
}

/// Writes a project's file in a part of the state folder that has one file for each project.
pub(crate) fn write_about_project(part: &str, root: &Path, text: &str) -> Result<()> {
    let folder = folder(part)?;
    write(&folder.join(file_for(root)), text)?;
    prune(&folder, MAX_PROJECTS, u64::MAX);
    Ok(())
}

/// A name that sorts by time.
pub fn timestamp() -> String {
    format!("{:017}", std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros())
}

/// A folder's files, newest first.
pub fn newest_first(folder: &Path) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut files: Vec<_> =
        entries.map(|entry| (entry.metadata().and_then(|metadata| metadata.modified()).ok(), entry.path())).collect();
    files.sort_unstable_by(|a, b| b.cmp(a));
    files.into_iter().map(|(_, path)| path).collect()
}

/// Removes the oldest files beyond a count or a total size. The newest always stays.
pub fn prune(folder: &Path, count: usize, bytes: u64) {
    let mut total = 0;
    for (index, path) in newest_first(folder).into_iter().enumerate() {
        total += path.metadata().map_or(0, |metadata| metadata.len());
        if index > 0 && (index >= count || total > bytes) {
            let _ = fs::remove_file(path);
        }
    }
}
