//! Checks names and keys, and suggests corrections.

use std::path::Path;

use serde_json::Value;

use crate::{Problem, line_of_key};

/// The known name that `word` is most likely a misspelling of.
pub fn nearest<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let word = word.to_lowercase();
    let likeness = |name: &str| {
        let substring_bonus = if word.len() > 3 && name.contains(&word) { 0.3 } else { 0.0 };
        strsim::normalized_damerau_levenshtein(&word, name) + substring_bonus
    };
    let scored = known.into_iter().map(|name| (likeness(name), name)).filter(|(score, _)| *score >= 0.6);
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// Reports each unknown key that resembles a missing key of `T`. Other unknown keys, such as `author`, are allowed.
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

/// A name has to be safe as a folder name and as a command-line argument.
pub(crate) fn check_name(path: &Path, text: &str, name: &str) -> Option<Problem> {
    let is_plain =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let message = "A name is up to 64 letters, digits, `_` and `-`, and starts with a letter or a digit. Change it.";
    (!is_plain || name.chars().count() > 64).then(|| Problem::new(path, line_of_key(text, "name"), message))
}

/// Turns a name such as `ledger_review` into a title such as "Ledger Review".
pub(crate) fn title_case(name: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    name.split(['_', '-']).map(capitalised).collect::<Vec<_>>().join(" ")
}

/// Collapses each run of white space, so that a title fits on one line of a menu.
pub(crate) fn single_line(title: &str) -> String {
    title.split_whitespace().collect::<Vec<_>>().join(" ")
}
