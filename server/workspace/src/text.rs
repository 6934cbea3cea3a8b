//! Turns a file's bytes into text.

use std::io::{self, ErrorKind};
use std::path::Path;

use seed_edit::without_bom;
use seed_protocol::{Error, Result, limits};

/// Reads a UTF-8 file without its byte order mark. To edit a file, read it through a `Snapshot`, which keeps the mark.
pub fn read_without_bom(path: &Path) -> io::Result<String> {
    Ok(without_bom(&std::fs::read_to_string(path)?).to_owned())
}

/// Reads a file exactly as it is on disk, byte order mark included. Returns `None` if the file is missing. `name` is
/// for error messages.
pub(crate) fn read_text(path: &Path, name: &str) -> Result<Option<String>> {
    let unreadable = |error: io::Error| match error.kind() {
        ErrorKind::InvalidData => {
            Error::refused(format!("{name} is not UTF-8 text, so Seed leaves it alone.")).hint("Save it as UTF-8.")
        }
        _ => Error::refused(format!("{name} cannot be read: {error}."))
            .hint("Check its path and permissions.")
            .caused_by(error),
    };
    let metadata = match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other.map_err(unreadable)?,
    };
    if !metadata.is_file() {
        return Err(Error::refused(format!("{name} is not a plain file.")).hint("Name a source file."));
    }
    limits::SOURCE_FILE.check(name, usize::try_from(metadata.len()).unwrap_or(usize::MAX))?;
    std::fs::read_to_string(path).map(Some).map_err(unreadable)
}
