//! Keeps what a model is shown within `max_context_tokens`.

use std::ops::Range;

use seed_grammars::{Node, NodeExt, Role};

use crate::{Related, Scope};

/// Backends tokenize differently. Code runs at three to four bytes a token, so this errs on the safe side.
pub fn estimate_tokens(text: &str) -> usize {
    text.len().div_ceil(3)
}

/// The tokens that are left.
#[derive(Debug, Clone, Copy)]
pub struct Budget(pub usize);

/// The tokens in a definition's heading, not counting the names of the definition and its file.
const HEADING_TOKENS: usize = 12;

impl Budget {
    /// Spends `tokens` if that many are left, and returns whether it did.
    pub fn take(&mut self, tokens: usize) -> bool {
        let Some(left) = self.0.checked_sub(tokens) else { return false };
        self.0 = left;
        true
    }

    /// The text to show for each piece, or `None` if there is no room. `pieces` come most important first.
    /// Every outline is paid for before any piece is shown in full.
    pub fn fit<'r>(
        &mut self,
        pieces: impl Iterator<Item = &'r Related>,
        mask: &dyn Fn(&Related, &str) -> String,
    ) -> Vec<Option<String>> {
        let mut fitted = Vec::new();
        for piece in pieces {
            let outline = mask(piece, &piece.outline());
            let heading = HEADING_TOKENS + estimate_tokens(&piece.name) + estimate_tokens(&piece.file.name);
            let is_shown = !outline.trim().is_empty() && self.take(heading + estimate_tokens(&outline));
            fitted.push((piece, is_shown.then_some(outline)));
        }
        for (piece, shown) in &mut fitted {
            let Some(shown) = shown else { continue };
            let whole = mask(piece, &piece.text());
            if self.take(estimate_tokens(&whole).saturating_sub(estimate_tokens(shown))) {
                *shown = whole;
            }
        }
        fitted.into_iter().map(|(_, shown)| shown).collect()
    }
}

/// Adjacent statements or definitions that are sent together.
struct Chunk<'t> {
    range: Range<usize>,
    parent: Node<'t>,
    /// Set while the chunk is a single definition.
    name: Option<&'t str>,
}

/// Splits a scope between definitions, into parts of at most `tokens`. Returns `None` if one function is too large.
pub fn split(scope: &Scope, tokens: usize) -> Option<Vec<Scope>> {
    let parsed = scope.file.parsed()?;
    let lines = scope.file.lines();
    let size = |range: &Range<usize>| estimate_tokens(&scope.file.text[range.clone()]);
    let mut chunks: Vec<Chunk<'_>> = Vec::new();
    let mut pending: Vec<_> = parsed.root.named().into_iter().rev().map(|node| (node, parsed.root)).collect();
    while let Some((node, parent)) = pending.pop() {
        let definition = parsed.language.definition_in(node);
        let own = definition.as_ref().map_or(node.byte_range(), |definition| definition.range.clone());
        let range = lines.bytes_of(lines.span_of(&own));
        if range.end <= scope.range.start
            || range.start >= scope.range.end
            || parsed.language.traits.attributes.contains(&node.kind())
        {
            continue;
        }
        if size(&range) > tokens || range.start < scope.range.start || range.end > scope.range.end {
            let body = definition.filter(|definition| definition.fact.role != Role::Function)?.body?;
            pending.extend(body.named().into_iter().rev().map(|member| (member, body)));
            continue;
        }
        match chunks.last_mut() {
            Some(last) if last.parent == parent && size(&(last.range.start..range.end)) <= tokens => {
                last.range.end = range.end;
                last.name = None;
            }
            Some(last) if last.range.end > range.start => return None,
            _ => chunks.push(Chunk { range, parent, name: definition.map(|found| parsed.text_of(found.name)) }),
        }
    }
    Some(chunks.into_iter().map(|chunk| Scope::of(&scope.file, chunk.range, chunk.name)).collect())
}
