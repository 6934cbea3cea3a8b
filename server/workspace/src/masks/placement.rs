//! Checks that an edit does not use a mask to put a secret somewhere new.

use seed_edit::{Change, FileChange, Source};
use seed_grammars::NodeExt as _;
use seed_protocol::{Error, Result};

/// The kind of syntax that a mask appears in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// The mask is a whole string literal.
    Literal,
    /// In a comment or a docstring.
    Prose,
    Other,
}

fn places_of(mask: &str, file: &Source) -> Vec<Place> {
    let place_at = |at: usize| {
        let ancestors = file.parsed().and_then(|parsed| {
            Some(parsed.root.descendant_for_byte_range(at, at + mask.len())?.path_from(parsed.root))
        });
        let ancestors = ancestors.unwrap_or_default();
        let is_docstring =
            ancestors.windows(2).any(|pair| pair[0].kind() == "expression_statement" && pair[1].is_string());
        let quotes = ['"', '\'', '`'];
        if is_docstring || ancestors.iter().any(|node| node.is_comment()) {
            Place::Prose
        } else if file.text[..at].ends_with(quotes) && file.text[at + mask.len()..].starts_with(quotes) {
            Place::Literal
        } else {
            Place::Other
        }
    };
    file.text.match_indices(mask).map(|(at, _)| place_at(at)).collect()
}

/// A secret may move with its code. It may not be copied, or put into a comment or a longer text.
pub(super) fn check(change: &Change, mask: &str) -> Result<()> {
    let mut unmatched: Vec<_> =
        change.files.iter().filter_map(FileChange::before).flat_map(|old| places_of(mask, old)).collect();
    for new in change.files.iter().filter_map(FileChange::after) {
        for place in places_of(mask, new) {
            // A password may be taken out of a URL, into a string of its own.
            let taken_out = || unmatched.iter().position(|old| place == Place::Literal && *old == Place::Other);
            let Some(index) = unmatched.iter().position(|old| *old == place).or_else(taken_out) else {
                return Err(Error::malformed(format!(
                    "The reply puts a masked secret where it was not, in {}. Masks must stay where they are.",
                    new.name
                )));
            };
            unmatched.swap_remove(index);
        }
    }
    Ok(())
}
