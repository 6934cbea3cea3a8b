//! A Python loop that only appends, as a list comprehension.

use seed_edit::TextEdit;
use seed_edit::words::{mentions, positions, words};
use seed_grammars::Node;

use super::Rewriter;
use crate::syntax::{
    Chain, ancestors, children, enclosing_function, field, find, has_kind, is_function, line_end, statements,
};

/// These see the scope that they are called in, and a comprehension has its own.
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
        let elsewhere = |name: &str| {
            positions(self.text(function), name)
                .filter(|at| !for_loop.byte_range().contains(&(function.start_byte() + at)))
                .count()
        };
        // After an exception, a handler could see the list half filled.
        let is_guarded = ancestors(for_loop)
            .take_while(|around| *around != function)
            .any(|around| matches!(around.kind(), "try_statement" | "with_statement"));
        let is_captured = !find(&self.file, function, false, |node| {
            node != function && is_function(&self.file, node) && mentions(self.text(node), list)
        })
        .is_empty();
        let is_safe = self.text(field(call, "function")?) == format!("{list}.append")
            && positions(self.text(for_loop), list).count() == 1
            && self.text(for_loop).starts_with("for")
            && !has_kind(&self.file, target, &["attribute", "subscript"])
            && words(self.text(target)).all(|name| elsewhere(name) == 0 && !mentions(self.text(source), name))
            && !has_kind(&self.file, for_loop, &["named_expression", "yield", "await", "lambda"])
            && !matches!(item.kind(), "list_splat" | "dictionary_splat" | "keyword_argument")
            && !SCOPE_READERS.iter().any(|name| mentions(self.text(function), name))
            && !is_guarded
            && !is_captured;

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
            self.text(*next) == format!("return {list}") && elsewhere(list) == 2 && field(assignment, "type").is_none()
        };
        let returned = for_loop.next_named_sibling().filter(is_only_returned);
        let head = if returned.is_some() { "return " } else { &self.file.text[start.start_byte()..empty.start_byte()] };
        let (indent, inner) = (self.indent(for_loop), self.indent(statements(field(for_loop, "body")?)[0]));
        let written =
            Some(format!("{head}[{}]", clauses.join(" "))).filter(|line| self.fits(for_loop, line)).or_else(|| {
                let lines: String = clauses.iter().map(|clause| format!("{inner}{clause}\n")).collect();
                clauses.iter().all(|clause| self.fits(step, clause)).then(|| format!("{head}[\n{lines}{indent}]"))
            })?;
        is_safe.then(|| {
            TextEdit::replace(
                start.start_byte()..line_end(self.file.text, returned.unwrap_or(for_loop).end_byte()),
                written,
            )
        })
    }
}
