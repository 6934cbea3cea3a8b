//! Writes one file of an unsaved buffer or a change into a folder that stands for the project.

use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Where `original` goes under `to`, which stands for `root`. Its folder is made.
pub(super) fn place_of(original: &Path, root: &Path, to: &Path) -> io::Result<PathBuf> {
    let path = to.join(original.strip_prefix(root).map_err(io::Error::other)?);
    if path.ancestors().skip(1).take_while(|above| *above != to).any(Path::is_symlink) {
        return Err(io::Error::other(format!("{} is in a folder that the copy only links", original.display())));
    }
    fs::create_dir_all(path.parent().unwrap_or(to))?;
    Ok(path)
}

/// The file gets the permissions of `original`, and a time that is no earlier than `time`.
pub(super) fn lay(text: &[u8], original: &Path, at: &Path, time: SystemTime) -> io::Result<()> {
    super::remove(at)?;
    let mut file = File::create_new(at)?;
    file.write_all(text)?;
    let Ok(before) = original.metadata() else { return file.set_modified(time) };
    // Python takes a file for unchanged when its size and its time, in whole seconds, are.
    file.set_modified(time.max(before.modified()?.checked_add(Duration::from_secs(2)).unwrap_or(time)))?;
    file.set_permissions(before.permissions())
}
