//! The user's state folder. Only they can read it, and each part of it has a cap.

use std::fs;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy as _;
use seed_protocol::{Error, Result};

fn base() -> Result<impl etcetera::BaseStrategy> {
    etcetera::choose_base_strategy().map_err(|_| Error::usage("Seed cannot find your home folder. Set HOME."))
}

pub(crate) fn config_folder() -> Result<PathBuf> {
    Ok(base()?.config_dir().join("seed"))
}

/// Where a part of the state folder is, whether or not it exists.
pub(crate) fn path_of(part: &str) -> Result<PathBuf> {
    let base = base()?;
    Ok(base.state_dir().unwrap_or_else(|| base.data_dir()).join("seed").join(part))
}

pub(crate) fn folder(part: &str) -> Result<PathBuf> {
    let path = path_of(part)?;
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&path).map_err(|error| unwritable(&path, &error))?;
    Ok(path)
}

fn unwritable(path: &Path, error: &std::io::Error) -> Error {
    Error::refused(format!(
        "Seed cannot write to {}: {error}. Check that folder, or set XDG_STATE_HOME.",
        path.display()
    ))
}

pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    seed_workspace::disk::replace(path, text, &seed_workspace::Access::OWNER_ONLY)
        .map_err(|error| unwritable(path, &error))
}

/// What stands for a project in a file's name.
pub(crate) fn tag_of(root: &Path) -> String {
    seed_protocol::ContentHash::of(&root.to_string_lossy()).short().to_owned()
}

/// The name of the file that holds something about one project.
pub(crate) fn file_for(root: &Path) -> String {
    format!("{}.json", tag_of(root))
}

/// A name that sorts by time.
pub(crate) fn timestamp() -> String {
    format!("{:017}", std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros())
}

/// A folder's files, newest first.
pub(crate) fn newest_first(folder: &Path) -> Vec<PathBuf> {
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
pub(crate) fn prune(folder: &Path, count: usize, bytes: u64) {
    let mut total = 0;
    for (index, path) in newest_first(folder).into_iter().enumerate() {
        total += path.metadata().map_or(0, |metadata| metadata.len());
        if index > 0 && (index >= count || total > bytes) {
            let _ = fs::remove_file(path);
        }
    }
}

/// Writes a diff or a report for an editor to open. The name is fresh each time, since editors do not reread one.
pub fn save_view(title: &str, extension: &str, text: &str) -> Result<PathBuf> {
    let folder = folder("views")?;
    let words: Vec<_> =
        title.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let name: String = words.join("-").to_lowercase().chars().take(40).collect();
    let path = folder.join(format!("{name}-{}.{extension}", &uuid::Uuid::new_v4().simple().to_string()[..6]));
    write(&path, text)?;
    prune(&folder, 100, 50 << 20);
    Ok(seed_workspace::resolve_links(&path))
}

/// Takes back a write to disk that was killed part-way, and says whether there was one.
pub fn recover_writes() -> bool {
    path_of("journal").is_ok_and(|journals| seed_workspace::disk::recover(&journals))
}
