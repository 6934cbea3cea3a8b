//! Finds keys, tokens and passwords: by their shape, or by the name that they are given.

mod config;
mod names;
mod text;
mod tree;

use std::ops::Range;

use seed_edit::{Source, TextEdit, apply_edits};

pub(crate) const MASK: &str = "SEED_MASK_";
/// What stands for a secret where it need not be put back.
pub const REDACTED: &str = "[secret]";

/// Where a text that is no file, such as a message, has secrets. They are in order, and none spans lines.
pub fn find_secrets(text: &str) -> Vec<Range<usize>> {
    let named = text::named(text).into_iter().map(|found| found.value);
    tidied(text, text::shaped(text).into_iter().chain(named).collect())
}

/// As `find_secrets`, for a file. Its syntax tells a secret from code that only names one.
pub fn secrets_in(file: &Source) -> Vec<Range<usize>> {
    let mut found = text::shaped(&file.text);
    if names::positions(&file.text).next().is_none() {
        return tidied(&file.text, found);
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
    tidied(&file.text, found)
}

/// A text for a log or for feedback. `known` are secrets that no pattern may find.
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
fn tidied(text: &str, values: Vec<Range<usize>>) -> Vec<Range<usize>> {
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
