//! Reads and parses the files that users write, and reports each failure as a [`Problem`].

use std::path::Path;

use seed_protocol::limits;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Problem;

/// Reads a settings, skill or workflow file, and removes any byte order mark.
pub fn read_text(path: &Path) -> Result<String, Problem> {
    let problem = |message: String| Problem::new(path, 1, message);
    let unreadable = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::NotFound => problem("This file is missing. Add it.".into()),
        _ => problem(format!("This cannot be read: {error}. It must be a UTF-8 text file.")),
    };
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(problem("This is not a plain file. Put one in its place.".into()));
    }
    let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
    limits::SETTINGS_FILE.check("This", size).map_err(|error| problem(error.to_string()))?;
    seed_workspace::read_without_bom(path).map_err(unreadable)
}

pub(crate) fn check_not_empty(path: &Path, text: &str) -> Result<(), Problem> {
    if text.trim().is_empty() { Err(Problem::new(path, 1, "This file is empty. Fill it in.")) } else { Ok(()) }
}

pub(crate) fn parse_yaml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Problem> {
    check_not_empty(path, text)?;
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| Problem::of_yaml(path, &error))
}

pub(crate) fn parse_json(path: &Path, text: &str) -> Result<Value, Problem> {
    serde_json::from_str(text)
        .map_err(|error| Problem::new(path, error.line(), format!("This is not JSON: {error}. Mend it.")))
}
