//! Checks that the selected statements would run the same way in another function.

use seed_edit::words::{mentions, words};
use seed_grammars::Node;

use super::{Declined, Selected};
use crate::syntax::{ancestors, children, field, find};

impl<'a> Selected<'_, 'a> {
    pub(super) fn check_control(&self) -> Result<(), Declined> {
        if self.outermost.has_error() {
            return Err(Declined::SyntaxError);
        }
        if self.has(true, &["return_statement"]) && !self.always_leaves() {
            return Err(Declined::PartialReturn);
        }
        let jumps = self.find(true, |node| matches!(node.kind(), "break_statement" | "continue_statement"));
        if jumps.into_iter().any(|jump| self.jumps_out(jump)) {
            return Err(Declined::LeavesLoop);
        }
        if self.has(true, &["yield", "yield_expression"]) {
            return Err(Declined::Yields);
        }
        if self.needs_class() {
            return Err(Declined::NeedsClass);
        }
        if self.has_dynamic_scope() {
            return Err(Declined::DynamicScope);
        }
        Ok(())
    }

    /// Whether a `break` or a `continue` may land outside the selection.
    fn jumps_out(&self, jump: Node<'a>) -> bool {
        let catches = |around: Node<'a>| {
            ["for_", "while_", "do_"].iter().any(|kind| around.kind().starts_with(kind))
                && field(around, "body").is_some_and(|body| body.byte_range().contains(&jump.start_byte()))
                || (jump.kind() == "break_statement" && around.kind() == "switch_statement")
        };
        let has_label = !children(jump).is_empty();
        has_label || !ancestors(jump).take_while(|around| around.start_byte() >= self.range.start).any(catches)
    }

    fn needs_class(&self) -> bool {
        let text = &self.file.text[self.range.clone()];
        let loses_this = self.has(false, &["this", "meta_property"]) && self.method().is_none();
        let has_mangled_name = self.dialect.mangles_private_names
            && words(text).any(|word| word.starts_with("__") && !word.ends_with("__"));
        mentions(text, "super") || loses_this || has_mangled_name
    }

    fn has_dynamic_scope(&self) -> bool {
        let uses_scope = |node: Node<'a>| {
            let word = self.file.text_of(node);
            if node.child_count() > 0 || !self.dialect.dynamic_scope_words.contains(&word) {
                return false;
            }
            // `vars` and `dir` read the scope only when they have no argument.
            !matches!(word, "vars" | "dir") || self.file.text[node.end_byte()..].starts_with("()")
        };
        !find(&self.file, self.outermost, false, uses_scope).is_empty()
    }
}
