//! What the menu needs to know about a place. It never waits for a parse, and reads only the lines nearby.

use std::ops::Range;

use seed_protocol::Intent;
use seed_workspace::Document;

use crate::SeedComment;
use crate::scope::{Found, InTree, on_code, trimmed};

#[derive(Debug, Default)]
pub struct Glance {
    /// The name of the scope, and of the definition that docs and tests would widen it to.
    name: Option<String>,
    documented: Option<String>,
    tested: Option<String>,
    /// The selection is some statements inside a definition, or there is no tree to say otherwise.
    pub is_statements: bool,
    pub comment: Option<SeedComment>,
}

/// How far to each side a `seed:` comment is looked for.
const REACH: usize = 16 << 10;

impl Glance {
    pub fn at(document: &Document, selected: &Range<usize>) -> Self {
        let rope = document.rope();
        let snap = |offset: usize| {
            let (chunk, start, ..) = rope.chunk_at_byte(offset.min(rope.len_bytes()));
            start + chunk.floor_char_boundary(offset - start)
        };
        let text = |range: Range<usize>| document.text_in(range);
        let is_cursor = selected.is_empty();
        let range = if is_cursor {
            let start =
                snap(rope.line_to_byte(rope.byte_to_line(selected.start)).max(selected.start.saturating_sub(REACH)));
            on_code(text(start..selected.start + 200).lines().next().unwrap_or_default(), start, selected.start)
        } else if selected.len() < REACH {
            let inner = trimmed(&text(selected.clone()), 0..selected.len());
            selected.start + inner.start..selected.start + inner.end
        } else {
            selected.clone()
        };
        let tree = document.language().zip(document.tree());
        let place = tree.and_then(|(language, tree)| InTree::at(language, tree.root_node(), &range, is_cursor));
        let find = |intent: Intent| place.as_ref().map(|place| place.scope_for(intent));
        // A tree that is behind may have a name that is no longer whole.
        let name_of = |found: Option<&Found<'_>>| {
            let name = text(found?.definition.as_ref()?.name.byte_range());
            (!name.is_empty() && name.len() < 200 && !name.contains(char::is_whitespace)).then_some(name)
        };
        let found = find(Intent::CodeRefactor);
        let name = name_of(found.as_ref());
        let documented = name.clone().or_else(|| name_of(find(Intent::DocGeneration).as_ref()));
        let scope = found.map_or(range.clone(), |found| found.range);
        let start = snap(scope.start.min(range.start).saturating_sub(1000).max(range.start.saturating_sub(REACH)));
        let line_end = rope.line_to_byte(rope.byte_to_line(snap(scope.end.max(range.end).saturating_sub(1))) + 1);
        let nearby = text(start..line_end.min(range.end + REACH));
        let top = SeedComment::start_of_preamble(
            &nearby,
            nearby.floor_char_boundary(scope.start.min(range.start).saturating_sub(start)),
        );
        let comments = SeedComment::all_in(&nearby).into_iter().filter(|comment| comment.range.start >= top);
        Self {
            is_statements: !is_cursor && name.is_none() && (document.tree().is_none() || documented.is_some()),
            name,
            documented,
            tested: name_of(find(Intent::TestGeneration).as_ref()),
            comment: comments.min_by_key(|comment| (start + comment.range.start).abs_diff(range.start)),
        }
    }

    pub fn name_for(&self, intent: Intent) -> Option<&str> {
        match intent {
            Intent::DocGeneration => self.documented.as_deref(),
            Intent::TestGeneration => self.tested.as_deref(),
            _ => self.name.as_deref(),
        }
    }
}
