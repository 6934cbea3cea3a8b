//! Finds a definition by its indentation, where a syntax error has confused the tree.

use std::ops::Range;

use seed_edit::words::{is_word_char, words};
use seed_edit::{Lines, indent_of};

/// The name and the lines of the innermost definition around a line.
pub(crate) fn definition_at<'t>(lines: &Lines<'t>, line: usize) -> Option<(&'t str, Range<usize>)> {
    let (head, name) = enclosing_header(lines, line)?;
    let first =
        (0..head).rev().take_while(|&above| lines.get(above).trim_start().starts_with('@')).last().unwrap_or(head);
    let is_inside = |line: &str| {
        depth(line) > depth(lines.get(head)) || (depth(line) == depth(lines.get(head)) && starts_with_closer(line))
    };
    let filled = (head + 1..lines.len()).filter(|&below| !is_blank(lines.get(below)));
    let last = filled.take_while(|&below| is_inside(lines.get(below))).last().unwrap_or(head);
    Some((name, first..last + 1))
}

/// The nearest line, at or above `line`, that starts an enclosing definition, and the name that it defines.
fn enclosing_header<'t>(lines: &Lines<'t>, line: usize) -> Option<(usize, &'t str)> {
    let mut depth_limit = usize::MAX;
    for above in (0..=line).rev() {
        let text = lines.get(above);
        if is_blank(text) {
            continue;
        }
        if depth(text) < depth_limit
            && let Some(name) = defined_name(text)
        {
            return Some((above, name));
        }
        // A closing bracket is indented like the line that opened it, so that depth is still allowed.
        depth_limit = depth_limit.min(depth(text) + usize::from(starts_with_closer(text)));
    }
    None
}

fn depth(line: &str) -> usize {
    indent_of(line).len()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

fn starts_with_closer(line: &str) -> bool {
    line.trim_start().starts_with([')', ']', '}'])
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
