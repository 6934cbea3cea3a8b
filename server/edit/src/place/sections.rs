//! Finds the lines that a hunk's `@@` headings refer to.

use std::cell::OnceCell;
use std::ops::Range;

use super::search::Match;
use crate::lines::{Lines, indent_of, is_blank};
use crate::reply::Hunk;
use crate::words::mentions;

/// The lines under a hunk's `@@` heading, if the heading matches exactly one place.
/// The search is lazy, because it reads the whole file and most hunks never need it.
pub(super) struct Sections<'a> {
    lines: &'a Lines<'a>,
    headings: &'a [String],
    found: OnceCell<Option<Range<usize>>>,
}

impl<'a> Sections<'a> {
    pub(super) fn new(lines: &'a Lines<'a>, headings: &'a [String]) -> Self {
        Self { lines, headings, found: OnceCell::new() }
    }

    pub(super) fn range(&self) -> Option<&Range<usize>> {
        if self.headings.is_empty() {
            return None;
        }
        let narrow = |within, heading: &String| section_under(self.lines, within, heading);
        self.found.get_or_init(|| self.headings.iter().try_fold(0..self.lines.len(), narrow)).as_ref()
    }

    pub(super) fn is_near(&self, start: usize, hunk: &Hunk) -> bool {
        self.range().is_some_and(|section| start + hunk.lines.len() >= section.start && start < section.end)
    }

    pub(super) fn holds(&self, found: &Match) -> bool {
        self.range().is_some_and(|section| section.contains(&found.lines[0]) || found.lines.contains(&section.start))
    }
}

/// The section that `heading` starts, if exactly one line in `within` matches the heading.
fn section_under(lines: &Lines<'_>, within: Range<usize>, heading: &str) -> Option<Range<usize>> {
    let lines_where = |test: &dyn Fn(&str) -> bool| {
        within.clone().filter(|&line| test(lines.get(line).trim())).take(2).collect::<Vec<_>>()
    };
    let mut found = lines_where(&|line| line == heading);
    if found.is_empty() {
        found = lines_where(&|line| mentions(line, heading) || line.starts_with(heading) && heading.len() >= 40);
    }
    let [start] = found[..] else { return None };
    Some(start..section_end(lines, start).min(within.end))
}

/// Where the lines under a heading end: by indentation in code, and at the next heading like it in flat text.
fn section_end(lines: &Lines<'_>, heading: usize) -> usize {
    let depth = indent_of(lines.get(heading)).len();
    let mut below = (heading + 1..lines.len()).filter(|&line| !is_blank(lines.get(line))).peekable();
    let is_inside = |line: usize| {
        indent_of(lines.get(line)).len() > depth || lines.get(line).trim_start().starts_with([')', ']', '{', '}'])
    };
    let end = if below.peek().is_some_and(|&line| is_inside(line)) {
        below.find(|&line| !is_inside(line))
    } else {
        let mark = lines.get(heading).chars().next().filter(|c| matches!(c, '#' | '['));
        below.find(|&line| mark.is_some_and(|mark| lines.get(line).starts_with(mark)))
    };
    end.unwrap_or(lines.len())
}
