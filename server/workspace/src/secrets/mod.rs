//! Finds keys, tokens and passwords: by their shape, or by the name that they are given.

mod config;
mod names;
mod text;
mod tree;

use std::ops::Range;

use seed_edit::{Source, TextEdit, apply_edits};

pub(crate) const MASK: &str = "SEED_MASK_";
/// Replaces a secret that does not need to be restored.
pub const REDACTED: &str = "[secret]";

/// Finds the secrets in a text that is not a file, such as a message. The ranges are sorted, and each is within one
/// line.
pub fn find_secrets(text: &str) -> Vec<Range<usize>> {
    let named = text::named(text).into_iter().map(|found| found.value);
    split_and_merge(text, text::shaped(text).into_iter().chain(named).collect())
}

/// As `find_secrets`, for a file. The file's syntax separates a secret from code that only refers to a secret.
pub fn secrets_in(file: &Source) -> Vec<Range<usize>> {
    let mut found = text::shaped(&file.text);
    if names::positions(&file.text).next().is_none() {
        return split_and_merge(&file.text, found);
    }
    let mut named = text::named(&file.text);
    match file.parsed() {
        Some(parsed) => {
            named.retain(|found| tree::is_opaque(&parsed, &found.whole));
            found.extend(tree::named(&parsed));
        }
        None => found.extend(config::unquoted(&file.path, &file.text)),
    }
    found.extend(named.into_iter().map(|found| found.value));
    split_and_merge(&file.text, found)
}

/// Removes the secrets from a text for a log or for feedback. `known` lists secrets that the patterns may miss.
pub fn redact(text: &str, known: &[String]) -> String {
    redact_at(text, find_secrets(text), known)
}

pub fn redact_file(file: &Source, known: &[String]) -> String {
    redact_at(&file.text, secrets_in(file), known)
}

fn redact_at(text: &str, places: Vec<Range<usize>>, known: &[String]) -> String {
    let mut text = apply_edits(text, places.into_iter().map(|place| TextEdit::replace(place, REDACTED)).collect());
    for secret in known {
        if text.contains(secret) {
            text = text.replace(secret, REDACTED);
        }
    }
    text
}

/// Cuts values into lines, so that masks keep the line count, and joins those that overlap.
fn split_and_merge(text: &str, values: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    for value in values {
        let mut start = value.start;
        for line in text[value].split_inclusive('\n') {
            let (indent, secret) = (line.len() - line.trim_start().len(), line.trim());
            if secret.len() > 1 && !secret.contains(MASK) && secret != REDACTED {
                lines.push(start + indent..start + indent + secret.len());
            }
            start += line.len();
        }
    }
    lines.sort_by_key(|line| line.start);
    let mut joined: Vec<Range<usize>> = Vec::new();
    for line in lines {
        match joined.last_mut() {
            Some(last) if line.start < last.end => last.end = last.end.max(line.end),
            _ => joined.push(line),
        }
    }
    joined
}

#[cfg(test)]
mod tests;
