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

/// What a prompt spends on introducing one definition, beside its name and its file's.
const HEADING_TOKENS: usize = 12;

impl Budget {
    pub fn take(&mut self, tokens: usize) -> bool {
        self.0.checked_sub(tokens).map(|left| self.0 = left).is_some()
    }

    /// The text to show for each piece, which come nearest first. All are cut down to outlines before any is dropped.
    pub fn fit<'r>(
        &mut self,
        pieces: impl Iterator<Item = &'r Related>,
        mask: &dyn Fn(&Related, &str) -> String,
    ) -> Vec<Option<String>> {
        let mut fitted: Vec<_> = pieces
            .map(|piece| {
                let outline = Some(mask(piece, &piece.outline())).filter(|outline| !outline.trim().is_empty());
                let heading = HEADING_TOKENS + estimate_tokens(&piece.name) + estimate_tokens(&piece.file.name);
                (piece, outline.filter(|outline| self.take(heading + estimate_tokens(outline))))
            })
            .collect();
        for (piece, shown) in fitted.iter_mut().filter_map(|(piece, shown)| Some((piece, shown.as_mut()?))) {
            let whole = mask(piece, &piece.text());
            if self.take(estimate_tokens(&whole).saturating_sub(estimate_tokens(shown))) {
                *shown = whole;
            }
        }
        fitted.into_iter().map(|(_, shown)| shown).collect()
    }
}

/// Parts of a scope, each of at most `tokens`, that end between definitions. There are none if a function alone is larger.
pub fn split(scope: &Scope, tokens: usize) -> Option<Vec<Scope>> {
    let parsed = scope.file.parsed()?;
    let lines = scope.file.lines();
    let size = |range: &Range<usize>| estimate_tokens(&scope.file.text[range.clone()]);
    let mut parts: Vec<(Range<usize>, Node<'_>, Option<&str>)> = Vec::new();
    let mut pending: Vec<_> = parsed.root.named().into_iter().rev().map(|node| (node, parsed.root)).collect();
    while let Some((node, list)) = pending.pop() {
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
        match parts.last_mut() {
            Some((last, last_list, name)) if *last_list == list && size(&(last.start..range.end)) <= tokens => {
                (last.end, *name) = (range.end, None)
            }
            Some((last, ..)) if last.end > range.start => return None,
            _ => parts.push((range, list, definition.map(|definition| parsed.text_of(definition.name)))),
        }
    }
    Some(parts.into_iter().map(|(range, _, name)| Scope::of(&scope.file, range, name)).collect())
}
