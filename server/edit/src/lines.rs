//! Whole lines, and changing some of them while every other byte stays.

use std::ops::Range;

use seed_protocol::Span;

/// A text's lines, counted from 0. Only a line feed ends a line, as in a diff.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

/// New lines, without endings, that replace a range of old lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Splice {
    pub(crate) old: Range<usize>,
    pub(crate) new: Vec<String>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Self { text, starts: std::iter::once(0).chain(after_breaks).filter(|&start| start < text.len()).collect() }
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// Where a line starts. Past the last line, that is the end of the text.
    pub fn start(&self, line: usize) -> usize {
        self.starts.get(line).copied().unwrap_or(self.text.len())
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// A line with its ending.
    pub fn raw(&self, line: usize) -> &'a str {
        self.slice(line..line + 1)
    }

    /// A line without its ending.
    pub fn get(&self, line: usize) -> &'a str {
        let raw = self.raw(line);
        raw.strip_suffix("\r\n").or_else(|| raw.strip_suffix('\n')).unwrap_or(raw)
    }

    pub fn slice(&self, lines: Range<usize>) -> &'a str {
        &self.text[self.start(lines.start)..self.start(lines.end)]
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator + '_ {
        (0..self.len()).map(|line| self.get(line))
    }

    /// The lines that some bytes touch.
    pub fn covering(&self, bytes: &Range<usize>) -> Range<usize> {
        self.line_at(bytes.start)..self.line_at(bytes.end.saturating_sub(1).max(bytes.start)) + 1
    }

    pub fn span_of(&self, bytes: &Range<usize>) -> Span {
        let lines = self.covering(bytes);
        Span::from_indexes(lines.start, lines.end - 1)
    }

    pub fn bytes_of(&self, span: Span) -> Range<usize> {
        self.start(span.start() - 1)..self.start(span.end())
    }

    /// The ending of a line, or the previous line's ending if the line has none.
    pub(crate) fn ending_near(&self, line: usize) -> &'a str {
        let line = line.min(self.len().saturating_sub(1));
        let endings = [line, line.saturating_sub(1)].map(|line| &self.raw(line)[self.get(line).len()..]);
        endings.into_iter().find(|ending| !ending.is_empty()).unwrap_or("\n")
    }

    /// Applies sorted splices. A new line gets the ending of the line that it replaces or follows.
    pub(crate) fn splice(&self, splices: &[Splice], final_newline: Option<bool>) -> String {
        let mut out = String::with_capacity(self.text.len());
        let keep = |out: &mut String, lines: Range<usize>| {
            out.push_str(self.slice(lines));
            if !out.is_empty() && !out.ends_with('\n') {
                out.push_str(self.ending_near(self.len()));
            }
        };
        let mut next = 0;
        for Splice { old, new } in splices {
            keep(&mut out, next..old.start);
            for (index, line) in new.iter().enumerate() {
                out.push_str(line);
                out.push_str(self.ending_near((old.start + index).min(old.end.saturating_sub(1))));
            }
            next = old.end;
        }
        keep(&mut out, next..self.len());
        if !final_newline.unwrap_or(self.text.is_empty() || self.text.ends_with('\n')) {
            let bare = out.strip_suffix("\r\n").or_else(|| out.strip_suffix('\n')).unwrap_or(&out).len();
            out.truncate(bare);
        }
        out
    }
}

pub fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The indentation of the line that an offset is on.
pub fn indent_at(text: &str, offset: usize) -> &str {
    indent_of(&text[line_start(text, offset)..])
}

/// The lines that some bytes touch, with their endings.
pub fn whole_lines(text: &str, bytes: &Range<usize>) -> Range<usize> {
    let [first, last] = first_and_last(text, bytes);
    line_start(text, first)..text[last..].find('\n').map_or(text.len(), |at| last + at + 1)
}

/// The offsets of the first and last characters of a range. An empty range counts as one character, and offsets past
/// the end are moved to the text's last character.
pub(crate) fn first_and_last(text: &str, bytes: &Range<usize>) -> [usize; 2] {
    let ends = [bytes.start, bytes.end.saturating_sub(1).max(bytes.start)];
    ends.map(|offset| text.floor_char_boundary(offset.min(text.len().saturating_sub(1))))
}

/// The number of line feeds in a text.
pub(crate) fn line_count(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

/// The end of the line that `offset` is on, before its line ending.
pub fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\r', '\n']).map_or(text.len(), |at| offset + at)
}

pub(crate) fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// One level of indentation: the commonest increase from one line to the next.
pub(crate) fn indent_unit<'a>(lines: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut steps: Vec<(&str, usize)> = Vec::new();
    let mut above = None;
    // A block comment's lines are indented by one space, which is not a level.
    for indent in lines.filter(|line| !is_blank(line) && !line.trim_start().starts_with('*')).map(indent_of).take(2000)
    {
        if let Some(step) = above.and_then(|above| indent.strip_prefix(above)).filter(|step| !step.is_empty()) {
            match steps.iter_mut().find(|(known, _)| *known == step) {
                Some((_, count)) => *count += 1,
                None => steps.push((step, 1)),
            }
        }
        above = Some(indent);
    }
    steps.into_iter().max_by_key(|&(step, count)| (count, std::cmp::Reverse(step.len()))).map(|(step, _)| step)
}
