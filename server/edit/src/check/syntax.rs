use std::ops::Range;

use seed_grammars::{Family, SyntaxError};

use crate::diff::{differing_lines, hunks, raw_lines};
use crate::source::BOM;
use crate::{Lines, Source};

/// Whether the statements that changed parse by themselves, which spares a long file a whole parse.
pub(super) fn is_clean_where_changed(old: &Source, new: &Source) -> bool {
    let (start, removed, _) = differing_lines(&old.text, &new.text);
    let parsed = old.known_tree().and_then(|_| old.parsed()).filter(|_| old.language == new.language);
    let Some(part) = parsed.and_then(|parsed| parsed.replaceable_around(&(start..start + removed.len()))) else {
        return false;
    };
    let text = &new.text[part.start..new.text.len() - (old.text.len() - part.end)];
    // A byte order mark is allowed only at the start of a file.
    let is_closed = text.ends_with('\n') && !text.trim_end().ends_with('\\') && !text.starts_with(BOM);
    is_closed && new.language.is_some_and(|language| language.syntax_errors(text).is_empty())
}

/// The line, from 1, and the message of a syntax error that `old` did not have.
pub(super) fn added_error(old: &str, new: &Source) -> Option<(usize, String)> {
    let language = new.language?;
    let after = language.syntax_errors(&new.text);
    let first = after.first()?;
    let before = language.syntax_errors(old);
    let (old_lines, new_lines) = (Lines::new(old), new.lines());
    let added = if before.is_empty() {
        first.clone()
    } else {
        let changes = hunks(&raw_lines(old), &raw_lines(&new.text));
        let among = |before: &[SyntaxError], after: &[SyntaxError]| {
            let is_near = |error: &SyntaxError, lines: &Lines<'_>, range: &Range<usize>| {
                (range.start.saturating_sub(1)..=range.end).contains(&lines.line_at(error.offset))
            };
            let mut clean =
                changes.iter().filter(|hunk| !before.iter().any(|error| is_near(error, &old_lines, &hunk.old)));
            let in_clean_code = clean.find_map(|hunk| after.iter().find(|error| is_near(error, &new_lines, &hunk.new)));
            in_clean_code.or(after.last().filter(|_| after.len() > before.len())).cloned()
        };
        // oxc stops at an error that was there before, and would not see one further down.
        let further_down = || among(&language.tree_errors(old), &language.tree_errors(&new.text));
        among(&before, &after).or_else(|| (language.family() == Family::Ecma).then(further_down).flatten())?
    };
    Some((new_lines.line_at(added.offset) + 1, added.message.trim_end_matches('.').to_owned()))
}
