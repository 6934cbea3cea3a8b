//! A Python loop that only appends, as a list comprehension.

use seed_edit::TextEdit;
use seed_edit::words::{mentions, positions, words};
use seed_grammars::Node;

use super::Rewriter;
use crate::syntax::{
    Chain, ancestors, children, enclosing_function, field, find, has_kind, is_function, line_end, statements,
};

/// Names that depend on the scope they are used in. A comprehension has a scope of its own.
const SCOPE_READERS: [&str; 8] = ["locals", "vars", "eval", "exec", "dir", "super", "global", "nonlocal"];

impl<'a> Rewriter<'_, 'a> {
    pub(super) fn comprehension(&self, for_loop: Node<'a>) -> Option<TextEdit> {
        let start = for_loop.prev_named_sibling()?;
        let assignment = start.named_child(0)?;
        let (list, empty) = (self.text(field(assignment, "left")?), field(assignment, "right")?);
        let (target, source) = (field(for_loop, "left")?, field(for_loop, "right")?);
        let [mut step] = statements(field(for_loop, "body")?)[..] else { return None };
        let mut filter = None;
        if let Some(chain) = Chain::of(step) {
            let ([(test, branch)], None) = (&chain.branches[..], chain.otherwise) else { return None };
            let [inner] = statements(*branch)[..] else { return None };
            (step, filter) = (inner, Some(*test));
        }
        let call = step.named_child(0).filter(|call| {
            step.kind() == "expression_statement" && step.named_child_count() == 1 && call.kind() == "call"
        })?;
        let arguments = field(call, "arguments").filter(|arguments| arguments.kind() == "argument_list")?;
        let [item] = children(arguments)[..] else { return None };

        let function = enclosing_function(&self.file, for_loop)?;
        let uses_outside_loop = |name: &str| {
            positions(self.text(function), name)
                .filter(|at| !for_loop.byte_range().contains(&(function.start_byte() + at)))
                .count()
        };
        let is_safe = self.text(field(call, "function")?) == format!("{list}.append")
            && !has_kind(&self.file, target, &["attribute", "subscript"])
            && words(self.text(target)).all(|name| uses_outside_loop(name) == 0 && !mentions(self.text(source), name))
            && !matches!(item.kind(), "list_splat" | "dictionary_splat" | "keyword_argument")
            && self.can_build_at_once(list, for_loop, function);
        if !is_safe {
            return None;
        }

        let enclosed = |node: Node<'a>| match node.kind() {
            "conditional_expression" | "expression_list" => format!("({})", self.text(node)),
            _ => self.text(node).to_owned(),
        };
        let clauses = [
            Some(self.text(item).to_owned()),
            Some(format!("for {} in {}", self.text(target), enclosed(source))),
            filter.map(|test| format!("if {}", enclosed(test))),
        ];
        let clauses: Vec<String> = clauses.into_iter().flatten().collect();
        let is_only_returned = |next: &Node<'a>| {
            self.text(*next) == format!("return {list}")
                && uses_outside_loop(list) == 2
                && field(assignment, "type").is_none()
        };
        let returned = for_loop.next_named_sibling().filter(is_only_returned);
        let head = if returned.is_some() { "return " } else { &self.file.text[start.start_byte()..empty.start_byte()] };
        let (indent, inner) = (self.indent(for_loop), self.indent(statements(field(for_loop, "body")?)[0]));
        let mut written = format!("{head}[{}]", clauses.join(" "));
        if !self.fits(for_loop, &written) {
            if !clauses.iter().all(|clause| self.fits(step, clause)) {
                return None;
            }
            let lines: String = clauses.iter().map(|clause| format!("{inner}{clause}\n")).collect();
            written = format!("{head}[\n{lines}{indent}]");
        }
        let end = line_end(self.file.text, returned.unwrap_or(for_loop).end_byte());
        Some(TextEdit::replace(start.start_byte()..end, written))
    }

    /// Whether nothing can see the list while the loop fills it, or tell that the loop has moved to a new scope.
    fn can_build_at_once(&self, list: &str, for_loop: Node<'a>, function: Node<'a>) -> bool {
        // After an exception, a handler could see the list half filled.
        let is_guarded = ancestors(for_loop)
            .take_while(|around| *around != function)
            .any(|around| matches!(around.kind(), "try_statement" | "with_statement"));
        let is_captured = !find(&self.file, function, false, |node| {
            node != function && is_function(&self.file, node) && mentions(self.text(node), list)
        })
        .is_empty();
        positions(self.text(for_loop), list).count() == 1
            && self.text(for_loop).starts_with("for")
            && !has_kind(&self.file, for_loop, &["named_expression", "yield", "await", "lambda"])
            && !SCOPE_READERS.iter().any(|name| mentions(self.text(function), name))
            && !is_guarded
            && !is_captured
    }
}
