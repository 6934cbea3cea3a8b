//! Finds the line that a problem should point at. Lines count from 1, and line 1 is the fallback.

/// The first line on which `key` is a key, in YAML or JSON.
pub fn line_of_key(text: &str, key: &str) -> usize {
    let is_key = |line: &str| {
        seed_edit::words::positions(line, key).any(|at| {
            line[at + key.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':') && !line[..at].contains('#')
        })
    };
    text.lines().position(is_key).unwrap_or(0) + 1
}

pub(crate) fn line_containing(text: &str, needle: &str) -> usize {
    text.lines().position(|line| line.contains(needle)).unwrap_or(0) + 1
}

/// The line of a JSON pointer's target. Each key is searched for from the line of the previous key.
pub(crate) fn line_of_pointer(text: &str, pointer: &str) -> usize {
    let mut line = 1;
    for key in pointer.split('/') {
        let rest = text.lines().skip(line - 1).collect::<Vec<_>>().join("\n");
        line += line_of_key(&rest, key) - 1;
    }
    line
}
