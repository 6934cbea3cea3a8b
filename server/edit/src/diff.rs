//! What differs between two texts: as hunks, as minimal edits, and as a unified diff.

use std::fmt::Write as _;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

use crate::lines::{Lines, line_count, line_start};

/// A range of old lines, and the range of new lines that replaces it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Hunk {
    pub(crate) old: Range<usize>,
    pub(crate) new: Range<usize>,
}

/// Bytes of the old text, and what replaces them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextEdit {
    pub range: Range<usize>,
    pub text: String,
}

impl TextEdit {
    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(at..at, text)
    }
}

pub(crate) fn hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    // Most of a large file is the same at both ends, and need not be hashed.
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let mut input = InternedInput::default();
    input.update_before(old[head..old.len() - tail].iter().copied());
    input.update_after(new[head..new.len() - tail].iter().copied());
    // Histogram gives more readable hunks, but takes quadratic time in the number of hunks.
    let algorithm =
        if input.before.len().min(input.after.len()) > 3000 { Algorithm::Myers } else { Algorithm::Histogram };
    let mut diff = Diff::compute(algorithm, &input);
    diff.postprocess_no_heuristic(&input);
    let shifted = |range: Range<u32>| head + range.start as usize..head + range.end as usize;
    diff.hunks().map(|hunk| Hunk { old: shifted(hunk.before), new: shifted(hunk.after) }).collect()
}

pub(crate) fn raw_lines(text: &str) -> Vec<&str> {
    let lines = Lines::new(text);
    (0..lines.len()).map(|line| lines.raw(line)).collect()
}

/// The lengths of the common prefix and the common suffix. Neither splits a character or a CRLF.
pub(crate) fn common_ends(old: &str, new: &str) -> (usize, usize) {
    let can_cut = |text: &str, at: usize| {
        text.is_char_boundary(at) && !(text[..at].ends_with('\r') && text[at..].starts_with('\n'))
    };
    // Whole blocks are compared first, which is many times quicker.
    const BLOCK: usize = 256;
    let (a, b) = (old.as_bytes(), new.as_bytes());
    let mut head = BLOCK * a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    head += a[head..].iter().zip(&b[head..]).take_while(|(a, b)| a == b).count();
    while !can_cut(old, head) || !can_cut(new, head) {
        head -= 1;
    }
    let (a, b) = (&a[head..], &b[head..]);
    let mut tail = BLOCK * a.rchunks_exact(BLOCK).zip(b.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    tail += a.iter().rev().skip(tail).zip(b.iter().rev().skip(tail)).take_while(|(a, b)| a == b).count();
    while !can_cut(old, old.len() - tail) || !can_cut(new, new.len() - tail) {
        tail -= 1;
    }
    (head, tail)
}

/// The offset of the first line that differs, and the differing lines of each text. This saves splitting a long file.
pub(crate) fn differing_lines<'a, 'b>(old: &'a str, new: &'b str) -> (usize, &'a str, &'b str) {
    let (head, tail) = common_ends(old, new);
    let start = line_start(old, head);
    let kept = old[old.len() - tail..].split_once('\n').map_or(0, |(_, rest)| rest.len());
    (start, &old[start..old.len() - kept], &new[start..new.len() - kept])
}

/// The small edits that turn `old` into `new`, in order, so that cursors and marks elsewhere do not move.
pub fn text_edits(old: &str, new: &str) -> Vec<TextEdit> {
    // No edit may go past an unchanged final line ending. Neovim has no line there, and would add a blank line.
    let ending = |text: &str| ["\r\n", "\n"].into_iter().find(|ending| text.ends_with(ending)).map_or(0, str::len);
    let shared = if ending(old) == ending(new) { ending(old) } else { 0 };
    let (offset, old, new) = differing_lines(&old[..old.len() - shared], &new[..new.len() - shared]);
    let (old_lines, new_lines) = (Lines::new(old), Lines::new(new));
    let mut edits: Vec<TextEdit> = Vec::new();
    let mut narrow = |old_range: Range<usize>, new_range: Range<usize>| {
        let start = offset + old_lines.start(old_range.start);
        let (before, after) = (old_lines.slice(old_range), new_lines.slice(new_range));
        let (head, tail) = common_ends(before, after);
        let edit = TextEdit::replace(start + head..start + before.len() - tail, &after[head..after.len() - tail]);
        // Editors disagree on the order of edits that touch.
        match edits.last_mut().filter(|last| last.range.end == edit.range.start) {
            Some(last) => (last.range.end, last.text) = (edit.range.end, format!("{}{}", last.text, edit.text)),
            None if before != after => edits.push(edit),
            None => {}
        }
    };
    for hunk in hunks(&raw_lines(old), &raw_lines(new)) {
        if hunk.old.len() == hunk.new.len() {
            hunk.old.zip(hunk.new).for_each(|(a, b)| narrow(a..a + 1, b..b + 1));
        } else {
            narrow(hunk.old, hunk.new);
        }
    }
    edits
}

/// Applies edits that do not overlap. Insertions at one place keep their order.
pub fn apply_edits(text: &str, mut edits: Vec<TextEdit>) -> String {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let mut out = String::with_capacity(text.len());
    let mut next = 0;
    for edit in edits {
        out.push_str(&text[next..edit.range.start.max(next)]);
        out.push_str(&edit.text);
        next = next.max(edit.range.end);
    }
    out + &text[next..]
}

const CONTEXT: usize = 3;

/// The hunks of a unified diff, without its file headers.
pub(crate) fn unified(old: &str, new: &str) -> String {
    let (start, changed, _) = differing_lines(old, new);
    let size_of_context = |lines: &mut dyn Iterator<Item = &str>| lines.take(CONTEXT).map(str::len).sum::<usize>();
    let (above, below) = (&old[..start], &old[start + changed.len()..]);
    let head = start - size_of_context(&mut above.split_inclusive('\n').rev());
    let tail = below.len() - size_of_context(&mut below.split_inclusive('\n'));
    let skipped = line_count(&old[..head]);
    let [old, new] = [old, new].map(|text| raw_lines(&text[head..text.len() - tail]));
    let mut out = String::new();
    for group in hunks(&old, &new).chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let (before, after) = (first.old.start.min(CONTEXT), (old.len() - last.old.end).min(CONTEXT));
        let side = |start: usize, end: usize| {
            let count = end + after - (start - before);
            format!("{},{count}", skipped + start - before + usize::from(count > 0))
        };
        let _ =
            writeln!(out, "@@ -{} +{} @@", side(first.old.start, last.old.end), side(first.new.start, last.new.end));
        let mut next = first.old.start - before;
        for hunk in group {
            write_lines(&mut out, ' ', &old[next..hunk.old.start]);
            write_lines(&mut out, '-', &old[hunk.old.clone()]);
            write_lines(&mut out, '+', &new[hunk.new.clone()]);
            next = hunk.old.end;
        }
        write_lines(&mut out, ' ', &old[next..next + after]);
    }
    out
}

fn write_lines(out: &mut String, sign: char, lines: &[&str]) {
    for line in lines {
        out.push(sign);
        out.push_str(line);
        if !line.ends_with('\n') {
            out.push_str("\n\\ No newline at end of file\n");
        }
    }
}
