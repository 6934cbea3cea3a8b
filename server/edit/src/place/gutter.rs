//! Line numbers that a reply copied along with the code, as in `12 | total = 0`.

use crate::lines::is_blank;
use crate::reply::{Hunk, Sign};

/// A line's number, its separator, and what follows.
fn split(line: &str) -> Option<(Option<usize>, char, &str)> {
    let line = line.trim_start_matches(' ');
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = line[..line.len() - rest.len()].parse().ok();
    let separator = rest.trim_start_matches(' ').chars().next().filter(|c| "|│:→\t".contains(*c));
    match separator {
        Some(separator) => Some((number, separator, &rest.trim_start_matches(' ')[separator.len_utf8()..])),
        None if number.is_some() && (rest.is_empty() || rest.starts_with(' ')) => Some((number, ' ', rest)),
        None => None,
    }
}

/// The possible readings of a hunk without its line numbers. There may be several, because a space after the separator
/// may belong to the gutter or to the code.
pub(super) fn without_gutter(hunk: &Hunk) -> Vec<Hunk> {
    let old: Option<Vec<_>> = hunk.old().into_iter().filter(|line| !is_blank(line)).map(split).collect();
    let Some(old) = old.filter(|old| old.is_sorted_by(|a, b| a.0 < b.0)) else { return Vec::new() };
    let Some(&(Some(first), separator, _)) = old.first() else { return Vec::new() };
    let padding = old
        .iter()
        .filter(|line| !is_blank(line.2))
        .map(|line| line.2.len() - line.2.trim_start_matches(' ').len())
        .min();
    let stripped = |spaces: usize| {
        let mut bare = hunk.clone();
        for line in &mut bare.lines {
            let gutter = split(&line.text).filter(|&(number, found, rest)| {
                let is_alike = found == separator || rest.is_empty();
                line.sign != Sign::Added || (is_alike && (number.is_some() || "|│".contains(found)))
            });
            if let Some((_, _, rest)) = gutter {
                line.text = rest.strip_prefix(&" ".repeat(spaces)).unwrap_or(rest.trim_start_matches(' ')).to_owned();
            }
        }
        bare.narrow();
        Hunk { old_start: first.checked_sub(hunk.old().iter().take_while(|line| is_blank(line)).count()), ..bare }
    };
    [1, 0, 2].into_iter().filter(|&spaces| spaces <= padding.unwrap_or(0)).map(stripped).collect()
}
