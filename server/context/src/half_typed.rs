//! Finds a definition by its indentation, where a syntax error has confused the tree.

use std::ops::Range;

use seed_edit::words::{is_word_char, words};
use seed_edit::{Lines, indent_of};

/// The name and the lines of the innermost definition around a line.
pub(crate) fn definition_at<'t>(lines: &Lines<'t>, line: usize) -> Option<(&'t str, Range<usize>)> {
    let depth = |line: usize| indent_of(lines.get(line)).len();
    let is_filled = |line: &usize| !lines.get(*line).trim().is_empty();
    let is_closer = |line: usize| lines.get(line).trim_start().starts_with([')', ']', '}']);
    let mut limit = usize::MAX;
    let (head, name) = (0..=line).rev().filter(is_filled).find_map(|above| {
        let is_around = depth(above) < limit;
        limit = limit.min(depth(above) + usize::from(is_closer(above)));
        is_around.then(|| Some((above, defined_name(lines.get(above))?))).flatten()
    })?;
    let first =
        (0..head).rev().take_while(|&above| lines.get(above).trim_start().starts_with('@')).last().unwrap_or(head);
    let inside = (head + 1..lines.len())
        .filter(is_filled)
        .take_while(|&below| depth(below) > depth(head) || (depth(below) == depth(head) && is_closer(below)));
    Some((name, first..inside.last().unwrap_or(head) + 1))
}

fn defined_name(line: &str) -> Option<&str> {
    const MODIFIERS: [&str; 10] =
        ["export", "default", "async", "pub", "static", "public", "private", "protected", "abstract", "override"];
    const CONTROL: [&str; 8] = ["if", "for", "while", "switch", "catch", "with", "return", "match"];
    if !line.trim_start().starts_with(is_word_char) {
        return None;
    }
    let mut words = words(line).skip_while(|word| MODIFIERS.contains(word));
    match words.next()? {
        "def" | "class" | "function" | "fn" | "func" => words.next(),
        "const" | "let" if line.trim_end().ends_with("=> {") || line.contains("= function") => words.next(),
        name if line.trim_end().ends_with('{')
            && line.contains(&format!("{name}("))
            && !line.contains("=>")
            && !CONTROL.contains(&name) =>
        {
            Some(name)
        }
        _ => None,
    }
}
