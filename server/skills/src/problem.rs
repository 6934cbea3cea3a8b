//! What is wrong in a file that a user wrote, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use seed_protocol::{Error, limits};
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub path: PathBuf,
    /// From 1.
    pub line: usize,
    /// The cause, and then the next step.
    pub message: String,
}

impl Problem {
    pub fn new(path: &Path, line: usize, message: impl Into<String>) -> Self {
        Self { path: path.to_owned(), line: line.max(1), message: message.into() }
    }

    /// It quotes no lines, since someone may have pasted a key nearby.
    pub fn of_yaml(path: &Path, error: &serde_saphyr::Error) -> Self {
        let line = error.location().map_or(1, |location| location.line() as usize);
        let words = error.without_snippet().to_string();
        let cause = words.rsplit_once(" at line ").map_or(&*words, |(cause, _)| cause);
        let message = match cause {
            _ if cause.starts_with("missing field") => format!("{cause}. Add it."),
            _ if cause.starts_with("cannot deserialize null") => {
                "A value is missing. Write one after the colon.".into()
            }
            _ => format!("{cause}. Mend that line."),
        };
        Self::new(path, line, message)
    }

    pub fn as_error(problems: &[Self]) -> Error {
        Error::usage(problems.iter().map(Self::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path.display(), self.line, self.message)
    }
}

/// A settings, skill or workflow file, without its byte order mark.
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
    limits::SETTINGS_FILE.check("This", size).map_err(|error| problem(error.message))?;
    Ok(std::fs::read_to_string(path).map_err(unreadable)?.trim_start_matches('\u{feff}').to_owned())
}

pub(crate) fn check_filled(path: &Path, text: &str) -> Result<(), Problem> {
    if text.trim().is_empty() { Err(Problem::new(path, 1, "This file is empty. Fill it in.")) } else { Ok(()) }
}

pub(crate) fn parse_yaml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Problem> {
    check_filled(path, text)?;
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| Problem::of_yaml(path, &error))
}

pub(crate) fn parse_json(path: &Path, text: &str) -> Result<Value, Problem> {
    serde_json::from_str(text)
        .map_err(|error| Problem::new(path, error.line(), format!("This is not JSON: {error}. Mend it.")))
}

/// The first line on which `key` is a key, in YAML or JSON.
pub fn line_of_key(text: &str, key: &str) -> usize {
    let is_key = |line: &str| {
        seed_edit::words::positions(line, key).any(|at| {
            line[at + key.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':') && !line[..at].contains('#')
        })
    };
    text.lines().position(is_key).unwrap_or(0) + 1
}

pub(crate) fn line_of(text: &str, words: &str) -> usize {
    text.lines().position(|line| line.contains(words)).unwrap_or(0) + 1
}

/// The name that `word` was probably meant to be.
pub fn nearest<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let word = word.to_lowercase();
    let likeness = |name: &str| {
        strsim::normalized_damerau_levenshtein(&word, name)
            + if word.len() > 3 && name.contains(&word) { 0.3 } else { 0.0 }
    };
    let scored = known.into_iter().map(|name| (likeness(name), name)).filter(|(score, _)| *score >= 0.6);
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// Other keys are ignored, such as `author`, unless they are nearly one of `T`'s that is not there.
pub(crate) fn misspelt_keys<T: schemars::JsonSchema>(path: &Path, text: &str, object: &Value) -> Vec<Problem> {
    let schema = seed_protocol::draft7_schema::<T>();
    let known = || schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str());
    let keys = object.as_object().into_iter().flatten().map(|(key, _)| key);
    let problem = |key: &String| {
        let meant = nearest(key, known().filter(|known| object.get(known).is_none()))?;
        Some(Problem::new(path, line_of_key(text, key), format!("There is no key `{key}`. Did you mean `{meant}`?")))
    };
    keys.filter(|key| known().all(|known| known != *key)).filter_map(problem).collect()
}

/// A name is also a folder's name, and a word on the command line.
pub(crate) fn check_name(path: &Path, text: &str, name: &str) -> Option<Problem> {
    let is_plain =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let message = "A name is up to 64 letters, digits, `_` and `-`, and starts with a letter or a digit. Change it.";
    (!is_plain || name.chars().count() > 64).then(|| Problem::new(path, line_of_key(text, "name"), message))
}

/// A name as a code action, such as "Ledger Review".
pub(crate) fn titled(name: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    name.split(['_', '-']).map(capitalised).collect::<Vec<_>>().join(" ")
}
