//! Applies one file's hunks. Each is located in the original text, by whole lines.

use std::cell::OnceCell;
use std::ops::Range;

use seed_protocol::{Error, Result};

use super::gutter::without_gutter;
use super::search::{Haystack, Level, Match, Needle};
use crate::lines::{Lines, Splice, indent_of, indent_unit, is_blank};
use crate::reply::{Hunk, Sign};
use crate::source::BOM;
use crate::words::excerpt;

pub(super) fn patch(file: &Haystack<'_>, hunks: &[Hunk]) -> Result<String> {
    let name = &file.source.name;
    let mut splices = Vec::new();
    let mut final_newline = None;
    for hunk in hunks {
        let refuse = |problem: &str| {
            let changed = hunk.lines.iter().find(|line| line.sign != Sign::Context && !is_blank(&line.text));
            let start = changed.or(hunk.lines.first()).map_or("", |line| &line.text);
            Error::malformed(format!("The edit to {name} at `{}` {problem}.", excerpt(start)))
        };
        let (placed, reaches_end) = place(file, hunk).map_err(refuse)?;
        splices.extend(placed);
        final_newline = final_newline.or(hunk.final_newline.filter(|_| reaches_end));
    }
    splices.sort_by_key(|splice| (splice.old.start, splice.old.end));
    if let Some(pair) =
        splices.windows(2).find(|pair| pair[0].old.end > pair[1].old.start || pair[0].old == pair[1].old)
    {
        return Err(Error::malformed(format!("Two edits change line {} of {name}.", pair[1].old.start + 1)));
    }
    Ok(file.lines.splice(&splices, final_newline))
}

/// A hunk's splices, and whether it ends where the file does. The error is the end of a sentence.
fn place(file: &Haystack<'_>, hunk: &Hunk) -> Result<(Vec<Splice>, bool), &'static str> {
    let end = file.lines.len();
    if hunk.old().is_empty() {
        let new = hunk.new_side();
        if !hunk.at_end && !is_blank(&file.source.text) {
            return Err("has no lines around it to place it by");
        }
        if file.lines.iter().skip(end.saturating_sub(new.len())).eq(new.iter().copied()) {
            return Err(ALREADY_APPLIED);
        }
        let old = if hunk.at_end { end..end } else { 0..end };
        return Ok((vec![Splice { old, new: new.into_iter().map(String::from).collect() }], true));
    }
    let sections = Sections { lines: &file.lines, headings: &hunk.headings, found: OnceCell::new() };
    let search = |hunk: &Hunk| {
        find(file, hunk, Sign::Added, &|start| may_be_picked(hunk, start, end) || sections.is_near(start, hunk))
    };
    let mut matches = search(hunk);
    let readings = if matches.is_empty() { without_gutter(hunk) } else { Vec::new() };
    let mut hunk = hunk;
    for reading in &readings {
        let found = search(reading);
        if found.first().is_some_and(|found| matches.first().is_none_or(|best| found.level < best.level)) {
            (hunk, matches) = (reading, found);
        }
    }
    if file.is_exhausted() {
        return Err(AMBIGUOUS);
    }
    if !hunk.changes_something() && !matches.is_empty() {
        return Ok((Vec::new(), false));
    }
    if matches.is_empty() {
        let is_applied = hunk.has(Sign::Added) && !find(file, hunk, Sign::Removed, &|_| false).is_empty();
        return Err(if is_applied { ALREADY_APPLIED } else { "does not match the file's text" });
    }
    let found = pick(hunk, &matches, &sections, end)?;
    if is_applied(file, hunk, found, &sections) {
        return Err(ALREADY_APPLIED);
    }
    let after = found.lines[found.lines.len() - 1] + 1;
    let skipped = after - found.lines[0] - found.lines.len();
    let blank_after = (after..end).take_while(|&line| is_blank(file.lines.get(line))).count();
    if hunk.missing_lines > skipped + blank_after {
        return Err("was cut off part-way");
    }
    Ok((splices(file, hunk, found)?, after == end))
}

const ALREADY_APPLIED: &str = "is already applied";
const AMBIGUOUS: &str = "fits several places, and needs more lines around it";

/// Looks for the side of the hunk that lacks `other` lines.
fn find(file: &Haystack<'_>, hunk: &Hunk, other: Sign, matters: &dyn Fn(usize) -> bool) -> Vec<Match> {
    let side = || hunk.lines.iter().enumerate().filter(|(_, line)| line.sign != other);
    let is_context = |index: Option<usize>| index.is_some_and(|index| hunk.lines[index].sign == Sign::Context);
    let lines: Vec<&str> = side().map(|(_, line)| line.text.trim_start_matches(BOM)).collect();
    let may_skip_before: Vec<bool> =
        side().map(|(index, _)| is_context(Some(index)) && is_context(index.checked_sub(1))).collect();
    let all_lines: Vec<&str> = hunk.lines.iter().map(|line| line.text.as_str()).collect();
    file.find(&Needle { lines: &lines, may_skip_before: &may_skip_before, all_lines: &all_lines }, matters)
}

fn may_be_picked(hunk: &Hunk, start: usize, end: usize) -> bool {
    hunk.old_start == Some(start + 1) || (hunk.at_end && start + 2 * hunk.lines.len() >= end)
}

/// Unique text beats a line number. Among several matches, only evidence that is exactly right picks one.
fn pick<'m>(hunk: &Hunk, matches: &'m [Match], sections: &Sections<'_>, end: usize) -> Result<&'m Match, &'static str> {
    let only = |fits: &dyn Fn(&Match) -> bool| {
        let mut fitting = matches.iter().filter(|found| fits(found));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    if let [found] = matches {
        return Ok(found);
    }
    let by_number = only(&|found| hunk.old_start == Some(found.lines[0] + 1));
    let by_end = only(&|found| hunk.at_end && found.lines.last() == Some(&(end - 1)));
    let by_heading = only(&|found| sections.holds(found));
    let mut picks = [by_number, by_end, by_heading].into_iter().flatten();
    picks.next().filter(|first| picks.all(|other| other.lines == first.lines)).ok_or(AMBIGUOUS)
}

/// The lines under a hunk's `@@` heading, where that names one place.
/// Finding them reads the whole file, and most hunks never need it.
struct Sections<'a> {
    lines: &'a Lines<'a>,
    headings: &'a [String],
    found: OnceCell<Option<Range<usize>>>,
}

impl Sections<'_> {
    fn range(&self) -> Option<&Range<usize>> {
        let Self { lines, headings, found } = self;
        let narrow = |within: Range<usize>, heading: &String| {
            let with = |test: &dyn Fn(&str) -> bool| {
                within.clone().filter(|&line| test(lines.get(line).trim())).take(2).collect::<Vec<_>>()
            };
            let mut found = with(&|line| line == heading);
            if found.is_empty() {
                found = with(&|line| {
                    crate::words::mentions(line, heading) || line.starts_with(heading.as_str()) && heading.len() >= 40
                });
            }
            let [start] = found[..] else { return None };
            Some(start..section_end(lines, start).min(within.end))
        };
        found.get_or_init(|| headings.iter().try_fold(0..lines.len(), narrow).filter(|_| !headings.is_empty())).as_ref()
    }

    fn is_near(&self, start: usize, hunk: &Hunk) -> bool {
        self.range().is_some_and(|section| start + hunk.lines.len() >= section.start && start < section.end)
    }

    fn holds(&self, found: &Match) -> bool {
        self.range().is_some_and(|section| section.contains(&found.lines[0]) || found.lines.contains(&section.start))
    }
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

/// An insertion's context still matches after it is made, so the new lines are looked for too.
fn is_applied(file: &Haystack<'_>, hunk: &Hunk, old: &Match, sections: &Sections<'_>) -> bool {
    let (first, last) = (old.lines[0], old.lines[old.lines.len() - 1]);
    let is_claimed = |start: usize| {
        (hunk.old_start == Some(start + 1) && start != first)
            || (sections.range().is_some_and(|section| section.contains(&start)) && !sections.holds(old))
    };
    let is_here = |start: usize| start <= first && first - start <= hunk.lines.len();
    hunk.has(Sign::Added)
        && find(file, hunk, Sign::Removed, &|start| is_here(start) || is_claimed(start)).iter().any(|new| {
            let covers = new.lines[0] <= first && last <= new.lines[new.lines.len() - 1];
            let grows = new.lines.len() > old.lines.len();
            (covers && (new.level < old.level || grows && new.level == old.level))
                || (new.level == Level::Exact && is_claimed(new.lines[0]) && hunk.has(Sign::Context))
        })
}

fn splices(file: &Haystack<'_>, hunk: &Hunk, found: &Match) -> Result<Vec<Splice>, &'static str> {
    let unit = found.shift.as_ref().and_then(|_| indent_unit(file.lines.iter()));
    let mut splices: Vec<Splice> = Vec::new();
    let mut old_lines = found.lines.iter();
    let mut next = found.lines[0];
    let mut is_first = true;
    for run in hunk.lines.chunk_by(|a, b| (a.sign == Sign::Context) == (b.sign == Sign::Context)) {
        let mut splice = Splice { old: next..next, new: Vec::new() };
        for line in run {
            if line.sign == Sign::Added {
                let text = line.text.trim_start_matches(BOM);
                let fitted =
                    found.shift.as_ref().map_or(Some(text.to_owned()), |shift| shift.apply(text, is_first, unit));
                splice.new.push(fitted.ok_or("is indented in a way that does not fit the file")?);
            } else {
                next = old_lines.next().map_or(next, |line| line + 1);
            }
            is_first &= line.sign == Sign::Removed;
        }
        if run[0].sign != Sign::Context {
            splice.old.end = next;
            splices.push(splice);
        }
    }
    Ok(splices)
}
