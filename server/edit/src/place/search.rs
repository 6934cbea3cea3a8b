//! Finds where some lines stand in a file, and how loosely they had to be read to fit.

use std::borrow::Cow;
use std::cell::Cell;
use std::hash::BuildHasher as _;

use rustc_hash::FxBuildHasher;

use super::indentation::Shift;
use crate::Source;
use crate::comments::is_comment_line;
use crate::lines::{Lines, is_blank};
use crate::source::without_copied_boms;

/// How loosely lines were compared. Each level also allows the differences of the levels before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Exact,
    TrailingSpace,
    Punctuation,
    Indentation,
    SkippedLines,
}

#[derive(Debug, Clone)]
pub(super) struct Match {
    /// The file's line for each line that was looked for.
    pub(super) lines: Vec<usize>,
    pub(super) level: Level,
    pub(super) shift: Option<Shift>,
}

pub(super) struct Needle<'a> {
    pub(super) lines: &'a [&'a str],
    /// For each line, whether blank and comment lines may be skipped just before it.
    pub(super) may_skip_before: &'a [bool],
    /// The old and the new lines together, which show how the reply indents.
    pub(super) all_lines: &'a [&'a str],
}

pub(super) struct Haystack<'a> {
    pub(super) source: &'a Source,
    pub(super) lines: Lines<'a>,
    /// A hash of each line in its loosest form.
    keys: Vec<u64>,
    by_key: Vec<(u64, usize)>,
    steps_left: Cell<usize>,
}

/// A limit on the work for one file. It is reached only when both the file and the reply are very repetitive.
const STEPS: usize = 30_000_000;

fn folded(line: &str) -> Cow<'_, str> {
    if line.is_ascii() {
        return line.into();
    }
    let fold = |c: char| match c {
        '‘' | '’' | '‚' | '‛' => '\'',
        '“' | '”' | '„' | '‟' => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        _ => c,
    };
    without_copied_boms(line).chars().map(fold).collect::<String>().into()
}

fn likeness(wanted: &str, actual: &str) -> Option<Level> {
    Some(if wanted == actual {
        Level::Exact
    } else if wanted.trim_end() == actual.trim_end() {
        Level::TrailingSpace
    } else if folded(wanted).trim_end() == folded(actual).trim_end() {
        Level::Punctuation
    } else if folded(wanted).trim() == folded(actual).trim() {
        Level::Indentation
    } else {
        return None;
    })
}

fn key(line: &str) -> u64 {
    FxBuildHasher.hash_one(folded(line).trim())
}

impl<'a> Haystack<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        let lines = source.lines();
        let keys: Vec<u64> = lines.iter().map(key).collect();
        let mut by_key: Vec<_> = keys.iter().copied().zip(0..).collect();
        by_key.sort_unstable();
        Self { source, lines, keys, by_key, steps_left: Cell::new(STEPS) }
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.steps_left.get() == 0
    }

    pub(super) fn contains(&self, lines: &[&str]) -> bool {
        let needle = Needle { lines, may_skip_before: &vec![true; lines.len()], all_lines: lines };
        !self.find(&needle, &|_| false).is_empty()
    }

    /// The matches at the strictest level that has any. After the first two, a match is kept only if `is_candidate`
    /// accepts its first line.
    pub(super) fn find(&self, needle: &Needle<'_>, is_candidate: &dyn Fn(usize) -> bool) -> Vec<Match> {
        let keys: Vec<u64> = needle.lines.iter().copied().map(key).collect();
        let places = |key: u64| {
            let start = self.by_key.partition_point(|entry| entry.0 < key);
            &self.by_key[start..self.by_key.partition_point(|entry| entry.0 <= key)]
        };
        self.spend(keys.len());
        let Some(rarest) = (0..keys.len()).min_by_key(|&index| places(keys[index]).len()) else { return Vec::new() };
        let mut best: Vec<Match> = Vec::new();
        let mut lines = vec![0; keys.len()];
        for &(_, place) in places(keys[rarest]) {
            // With two matches known, only a stricter match can change the outcome, and all its lines must be stricter.
            let is_settled = best.len() >= 2
                && likeness(needle.lines[rarest], self.lines.get(place)).is_none_or(|level| level >= best[0].level);
            if !self.spend(1) || (is_settled && !is_candidate(place.saturating_sub(rarest))) {
                continue;
            }
            lines[rarest] = place;
            let Some((level, shift)) =
                self.align(needle, &keys, rarest, &mut lines).and_then(|()| self.grade(needle, &lines))
            else {
                continue;
            };
            if best.first().is_some_and(|other| level < other.level) {
                best.clear();
            }
            if best.first().is_none_or(|other| level == other.level) && (best.len() < 2 || is_candidate(lines[0])) {
                best.push(Match { lines: lines.clone(), level, shift });
            }
        }
        best
    }

    fn spend(&self, steps: usize) -> bool {
        self.steps_left.set(self.steps_left.get().saturating_sub(steps));
        !self.is_exhausted()
    }

    /// Fills in `lines` in both directions from the index `known`.
    fn align(&self, needle: &Needle<'_>, keys: &[u64], known: usize, lines: &mut [usize]) -> Option<()> {
        let step = |from: usize, by: isize, key: u64, may_skip: bool| {
            let mut at = from;
            loop {
                at = at.checked_add_signed(by)?;
                if !self.spend(1) {
                    return None;
                }
                if *self.keys.get(at)? == key {
                    return Some(at);
                }
                if !may_skip || !self.is_skippable(at) {
                    return None;
                }
            }
        };
        for index in (0..known).rev() {
            lines[index] = step(lines[index + 1], -1, keys[index], needle.may_skip_before[index + 1])?;
        }
        for index in known + 1..keys.len() {
            lines[index] = step(lines[index - 1], 1, keys[index], needle.may_skip_before[index])?;
        }
        Some(())
    }

    fn is_skippable(&self, line: usize) -> bool {
        let line = self.lines.get(line);
        is_blank(line) || is_comment_line(line, self.source)
    }

    fn grade(&self, needle: &Needle<'_>, lines: &[usize]) -> Option<(Level, Option<Shift>)> {
        let mut level = Level::Exact;
        for (&wanted, &line) in needle.lines.iter().zip(lines) {
            level = level.max(likeness(wanted, self.lines.get(line))?);
        }
        let shift = match level {
            Level::Indentation => {
                self.spend(needle.all_lines.len() * 4);
                let pairs: Vec<_> =
                    needle.lines.iter().zip(lines).map(|(&wanted, &line)| (wanted, self.lines.get(line))).collect();
                Some(Shift::between(&pairs, needle.all_lines)?)
            }
            _ => None,
        };
        let has_gaps = lines[lines.len() - 1] - lines[0] >= lines.len();
        Some((if has_gaps { Level::SkippedLines } else { level }, shift))
    }
}
