//! The `seed:` comment, which is the one way to give free text that works in every editor.

use std::ops::Range;

use seed_edit::{Lines, TextEdit, apply_edits};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SeedComment {
    pub instruction: String,
    /// What to take out: the whole line, or only its end where code comes first.
    pub range: Range<usize>,
}

const OPENERS: [&str; 7] = ["#", "//", "/*", "--", ";", "%", "<!--"];

impl SeedComment {
    pub fn all_in(text: &str) -> Vec<Self> {
        if !text.contains("seed:") {
            return Vec::new();
        }
        let lines = Lines::new(text);
        let in_line = |line: usize| {
            let (before, after) = lines.get(line).split_once("seed:")?;
            let opener = OPENERS.iter().rfind(|opener| before.trim_end().ends_with(**opener))?;
            let code = before.trim_end().trim_end_matches(|c| opener.contains(c));
            let is_in_string = ['"', '\'', '`'].iter().any(|&quote| code.matches(quote).count() % 2 == 1);
            let code = if after.trim_end().ends_with("*/}") { code.trim_end_matches('{') } else { code }.trim_end();
            // These end a statement or are operators, so only at the start of a line do they open a comment.
            let is_code = !code.is_empty() && matches!(*opener, ";" | "%");
            let instruction =
                after.trim().trim_end_matches("*/}").trim_end_matches("*/").trim_end_matches("-->").trim();
            let start = lines.start(line);
            let range = if code.is_empty() {
                start..lines.start(line + 1)
            } else {
                start + code.len()..start + lines.get(line).len()
            };
            (!instruction.is_empty() && !is_in_string && !is_code)
                .then(|| Self { instruction: instruction.to_owned(), range })
        };
        (0..lines.len()).filter_map(in_line).collect()
    }

    /// Where the comments and decorators right above `offset` start.
    pub(crate) fn start_of_preamble(text: &str, offset: usize) -> usize {
        let is_preamble =
            |line: &&str| OPENERS.iter().chain(&["*", "@"]).any(|opener| line.trim_start().starts_with(opener));
        let line_start = seed_edit::line_start(text, offset);
        line_start - text[..line_start].split_inclusive('\n').rev().take_while(is_preamble).map(str::len).sum::<usize>()
    }

    /// `new` without the comment that gave this instruction in or above `scope`, which is a range of `old`.
    pub fn removed(instruction: &str, old: &str, scope: &Range<usize>, new: &str) -> Option<String> {
        let matching = |text: &str| {
            Self::all_in(text)
                .into_iter()
                .filter(|comment| instruction.lines().any(|line| line == comment.instruction))
                .collect::<Vec<_>>()
        };
        let (before, after) = (matching(old), matching(new));
        let reach = Self::start_of_preamble(old, scope.start)..scope.end;
        let index = before.iter().position(|comment| reach.contains(&comment.range.start))?;
        (after.len() >= before.len()).then(|| apply_edits(new, vec![TextEdit::replace(after[index].range.clone(), "")]))
    }
}
