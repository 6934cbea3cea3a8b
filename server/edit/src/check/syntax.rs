use std::ops::Range;

use seed_grammars::SyntaxError;

use crate::diff::{Hunk, differing_lines, hunks, raw_lines};
use crate::source::starts_with_bom;
use crate::{Lines, Source};

/// Whether the statements that changed parse by themselves, which spares a long file a whole parse.
pub(super) fn is_clean_where_changed(old: &Source, new: &Source) -> bool {
    if old.known_tree().is_none() || old.language != new.language {
        return false;
    }
    let (start, removed, _) = differing_lines(&old.text, &new.text);
    let Some(part) = old.parsed().and_then(|parsed| parsed.replaceable_around(&(start..start + removed.len()))) else {
        return false;
    };
    let text = &new.text[part.start..new.text.len() - (old.text.len() - part.end)];
    // A byte order mark is allowed only at the start of a file.
    let is_self_contained = text.ends_with('\n') && !text.trim_end().ends_with('\\') && !starts_with_bom(text);
    is_self_contained && new.language.is_some_and(|language| language.syntax_errors(text).is_empty())
}

/// The line, from 1, and the message of a syntax error that `old` did not have.
pub(super) fn added_error(old: &str, new: &Source) -> Option<(usize, String)> {
    let language = new.language?;
    let after = language.syntax_errors(&new.text);
    let first = after.first()?;
    let before = language.syntax_errors(old);
    let added = if before.is_empty() {
        first.clone()
    } else {
        let diff =
            LineDiff { old: Lines::new(old), new: new.lines(), hunks: hunks(&raw_lines(old), &raw_lines(&new.text)) };
        match diff.added_error(&before, &after) {
            Some(error) => error,
            // The parser may have stopped at an old error, and tree-sitter sees the errors further down.
            None if language.traits.parser_stops_at_first_error => {
                diff.added_error(&language.tree_errors(old), &language.tree_errors(&new.text))?
            }
            None => return None,
        }
    };
    Some((new.lines().line_at(added.offset) + 1, added.message.trim_end_matches('.').to_owned()))
}

struct LineDiff<'a> {
    old: Lines<'a>,
    new: Lines<'a>,
    hunks: Vec<Hunk>,
}

impl LineDiff<'_> {
    /// An error near changed lines that had no error before. Failing that, the last error if there are now more.
    fn added_error(&self, before: &[SyntaxError], after: &[SyntaxError]) -> Option<SyntaxError> {
        let is_near = |error: &SyntaxError, lines: &Lines<'_>, range: &Range<usize>| {
            (range.start.saturating_sub(1)..=range.end).contains(&lines.line_at(error.offset))
        };
        for hunk in &self.hunks {
            let was_clean = !before.iter().any(|error| is_near(error, &self.old, &hunk.old));
            if was_clean && let Some(error) = after.iter().find(|error| is_near(error, &self.new, &hunk.new)) {
                return Some(error.clone());
            }
        }
        if after.len() > before.len() { after.last().cloned() } else { None }
    }
}
