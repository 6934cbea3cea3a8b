//! Writes the chosen model into the user's settings, and keeps the rest of the file as it is.

use std::path::Path;

use seed_protocol::{Error, Result};
use serde_json::{Value, json};

/// `values` are top-level keys. A null removes one, and a map adds to the one that is there.
pub fn save_choice(path: &Path, values: &Value) -> Result<()> {
    let failed = |error: &dyn std::fmt::Display| {
        Error::usage(format!("{} cannot be changed: {error}.", path.display())).hint("Mend it, or move it away.")
    };
    let read = |text: &str| serde_saphyr::from_str::<Option<Value>>(text).map(|value| value.unwrap_or(json!({})));
    let old =
        if path.exists() { std::fs::read_to_string(path).map_err(|error| failed(&error))? } else { String::new() };
    let mut wanted = read(&old).map_err(|error| failed(&error.without_snippet()))?;
    if !wanted.is_object() {
        return Err(failed(&"it holds no settings"));
    }
    crate::merge::merge(&mut wanted, values.clone());
    let mut text = old.clone();
    for (key, value) in values.as_object().into_iter().flatten() {
        if value.is_null() {
            wanted.as_object_mut().map(|all| all.shift_remove(key));
        }
        let entry = wanted
            .get(key)
            .map(|value| serde_saphyr::to_string(&json!({key: value})))
            .transpose()
            .map_err(|error| failed(&error))?;
        text = with_entry(&text, key, &entry.unwrap_or_default());
    }
    // A file in flow style cannot be edited line by line, and has no comments to lose.
    if read(&text).ok().as_ref() != Some(&wanted) {
        text = serde_saphyr::to_string(&wanted).map_err(|error| failed(&error))?;
    }
    let path = seed_workspace::resolve_links(path);
    std::fs::create_dir_all(path.parent().unwrap_or(&path)).map_err(|error| failed(&error))?;
    crate::state::write(&path, &seed_edit::with_endings_of(&old, &text))
}

fn with_entry(text: &str, key: &str, entry: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let start = lines
        .iter()
        .position(|line| seed_edit::without_bom(line).starts_with(&format!("{key}:")))
        .unwrap_or(lines.len());
    let is_part = |line: &str| line.starts_with([' ', '\t', '-']);
    let is_remark = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let following = lines.iter().enumerate().skip(start + 1).take_while(|(_, line)| is_part(line) || is_remark(line));
    let last = following.filter(|(_, line)| !is_remark(line)).last().map_or(start, |(index, _)| index);
    let end = (last + 1).min(lines.len());
    // The entry's own comments move to just above it.
    let comment_at = |line: &str| if line.starts_with('#') { Some(0) } else { line.find(" #") };
    let comments = lines[start..end].iter().filter_map(|line| comment_at(line).map(|at| line[at..].trim()));
    lines[..start]
        .iter()
        .copied()
        .chain(comments)
        .chain(entry.lines())
        .chain(lines[end..].iter().copied())
        .flat_map(|line| [line, "\n"])
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_entry_is_replaced_whole_and_every_comment_stays() {
        let old = "backends: # mine\n  a: {}\n# off for now\n  b: {}\n\n# next\nmode: auto\n";
        assert_eq!(
            super::with_entry(old, "backends", "backends: {}\n"),
            "# mine\n# off for now\nbackends: {}\n\n# next\nmode: auto\n"
        );
    }
}
