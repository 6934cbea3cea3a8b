//! Rewrites of an `if`.

use std::ops::Range;

use seed_edit::TextEdit;
use seed_edit::words::{positions, words};
use seed_grammars::Node;

use super::Rewriter;
use crate::syntax::{
    Chain, always_exits, children, enclosing_function, field, find, is_block, is_exit, is_function, line_end,
    line_start, reindented, starts_line, statements,
};

/// A branch with nested control flow gets a guard clause only if it has more lines than this.
const LONG_BRANCH: usize = 4;

impl<'a> Rewriter<'_, 'a> {
    /// The whole lines inside a block, comments included.
    fn inside(&self, block: Node<'a>) -> Option<Range<usize>> {
        let text = self.file.text;
        if !is_block(block) {
            return None;
        }
        let (opener, end) = if self.dialect.has_braces {
            if !starts_line(text, block.child(block.child_count().checked_sub(1)?)?) {
                return None;
            }
            (block.child(0)?, text[..block.end_byte() - 1].trim_end().len())
        } else {
            let is_colon = |child: &Node<'a>| child.kind() == ":" && child.end_byte() <= block.start_byte();
            (block.parent()?.children(&mut block.walk()).filter(is_colon).last()?, block.end_byte())
        };
        let start = opener.end_byte() + text[opener.end_byte()..].find('\n')? + 1;
        let first = *statements(block).first()?;
        (starts_line(text, first) && start <= first.start_byte()).then(|| start..line_end(text, end))
    }

    fn moved(&self, block: Node<'a>, to: &str) -> Option<String> {
        reindented(&self.file, self.inside(block)?, self.indent(*statements(block).first()?), to)
    }

    /// A block's lines at the depth of `statement`. Returns `None` if moving them out could change their meaning.
    fn lifted(&self, block: Node<'a>, statement: Node<'a>) -> Option<String> {
        if self.dialect.declares_variables {
            let function = enclosing_function(&self.file, statement)?;
            for inner in statements(block)
                .into_iter()
                .filter(|inner| inner.kind().ends_with("declaration") || self.text(*inner).starts_with("using "))
            {
                let names = children(inner)
                    .into_iter()
                    .filter_map(|declarator| field(declarator, "name"))
                    .flat_map(|name| words(self.text(name)));
                let is_used_outside = |name: &str| {
                    positions(self.text(function), name)
                        .any(|at| !block.byte_range().contains(&(function.start_byte() + at)))
                };
                if !matches!(inner.kind(), "lexical_declaration" | "variable_declaration")
                    || names.into_iter().any(is_used_outside)
                {
                    return None;
                }
            }
            // With no semicolon, the next line could continue the last one.
            if statement
                .next_named_sibling()
                .is_some_and(|next| self.text(next).starts_with(['(', '[', '`', '+', '-', '/', '<']))
            {
                return None;
            }
        }
        self.moved(block, self.indent(statement))
    }

    fn whole(&self, statement: Node<'a>) -> Range<usize> {
        let end = statement.end_byte();
        statement.start_byte()..if self.dialect.has_braces { end } else { line_end(self.file.text, end) }
    }

    fn written_if(&self, statement: Node<'a>, test: &str, body: &str) -> Option<String> {
        let (head, tail) = if self.dialect.has_braces {
            (format!("if ({test}) {{"), format!("\n{}}}", self.indent(statement)))
        } else {
            (format!("if {test}:"), String::new())
        };
        self.fits(statement, &head).then(|| format!("{head}\n{body}{tail}"))
    }

    fn semicolon(&self, example: Node<'a>) -> &'static str {
        if self.dialect.has_braces && self.text(example).ends_with(';') { ";" } else { "" }
    }

    pub(super) fn boolean_return(&self, statement: Node<'a>) -> Option<TextEdit> {
        let chain = Chain::of(statement)?;
        let [(test, branch)] = chain.branches[..] else { return None };
        let other = chain.otherwise.map(|(_, branch)| branch).or_else(|| statement.next_named_sibling())?;
        let returned = |branch: Node<'a>| match statements(branch)[..] {
            [only] if only.kind() == "return_statement" => {
                only.named_child(0)?.kind().parse::<bool>().ok().map(|value| (value, only))
            }
            _ => None,
        };
        let ((when, _), (otherwise, last)) = returned(branch).zip(returned(other))?;
        // The last of several guards reads best as it is.
        let follows_guard = chain.otherwise.is_none()
            && statement
                .prev_named_sibling()
                .and_then(Chain::of)
                .is_some_and(|earlier| always_exits(earlier.branches[0].1));
        let line = format!("return {}{}", self.as_value(test, when)?, self.semicolon(last));
        let end = self.whole(if chain.otherwise.is_some() { statement } else { other }).end;
        (when != otherwise && !follows_guard && self.fits(statement, &line))
            .then(|| TextEdit::replace(statement.start_byte()..end, line))
    }

    pub(super) fn merge_ifs(&self, statement: Node<'a>) -> Option<TextEdit> {
        let single = |statement: Node<'a>| {
            Chain::of(statement)
                .filter(|chain| chain.otherwise.is_none() && chain.branches.len() == 1)
                .map(|chain| chain.branches[0])
        };
        let (outer_test, outer) = single(statement)?;
        let [inner] = statements(outer)[..] else { return None };
        let (inner_test, body) = single(inner)?;
        if !starts_line(self.file.text, inner) {
            return None;
        }
        let test = format!("{} {} {}", self.conjunct(outer_test), self.dialect.and_operator, self.conjunct(inner_test));
        let lines = self.moved(body, self.indent(inner)).or_else(|| {
            (!self.text(body).contains('\n') && !is_block(body))
                .then(|| format!("{}{}", self.indent(inner), self.text(body)))
        })?;
        Some(TextEdit::replace(self.whole(statement), self.written_if(statement, &test, &lines)?))
    }

    pub(super) fn drop_else(&self, statement: Node<'a>) -> Option<TextEdit> {
        let chain = Chain::of(statement)?;
        let (clause, block) = chain.otherwise?;
        let (_, last) = *chain.branches.last()?;
        if !chain.branches.iter().all(|(_, branch)| always_exits(*branch))
            || !is_block(last)
            || self.guard_clause(statement).is_some()
        {
            return None;
        }
        let lines = self.lifted(block, statement)?;
        if self.dialect.has_braces {
            return Some(TextEdit::replace(last.end_byte()..statement.end_byte(), format!("\n{lines}")));
        }
        Some(TextEdit::replace(line_start(self.file.text, clause.start_byte())..self.whole(statement).end, lines))
    }

    pub(super) fn guard_clause(&self, statement: Node<'a>) -> Option<TextEdit> {
        let chain = Chain::of(statement)?;
        let [(test, branch)] = chain.branches[..] else { return None };
        let first = *statements(branch).first()?;
        let is_nested = statements(branch)
            .iter()
            .any(|inner| ["if_", "for_", "while_", "try_", "with_"].iter().any(|kind| inner.kind().starts_with(kind)));
        let guard = match chain.otherwise {
            Some((_, other))
                if matches!(statements(other)[..], [only] if is_exit(only))
                    && (is_nested || statements(branch).len() > 2) =>
            {
                self.moved(other, self.indent(first))?
            }
            None if is_nested && statements(branch).len() > 1 && self.text(branch).lines().count() > LONG_BRANCH => {
                let has_semicolons = self.text(branch).contains(";\n") || self.text(branch).contains(";\r");
                let end = if self.dialect.has_braces && has_semicolons { ";" } else { "" };
                format!("{}{}{end}", self.indent(first), self.early_exit(statement)?)
            }
            _ => return None,
        };
        let written = self.written_if(statement, &self.negated(test), &guard)?;
        Some(TextEdit::replace(self.whole(statement), format!("{written}\n{}", self.lifted(branch, statement)?)))
    }

    /// The keyword that skips an `if` which is the whole body of a function or a loop.
    fn early_exit(&self, statement: Node<'a>) -> Option<&'static str> {
        let block = statement.parent()?;
        let owner = block.parent().filter(|owner| field(*owner, "body") == Some(block))?;
        let is_docs = |node: &Node<'a>| node.named_child(0).is_some_and(|inner| inner.kind() == "string");
        if children(block)
            .iter()
            .any(|other| *other != statement && (!is_docs(other) || other.start_byte() > statement.start_byte()))
        {
            return None;
        }
        if matches!(owner.kind(), "for_statement" | "for_in_statement" | "while_statement") {
            return Some("continue");
        }
        let returns_value =
            !find(&self.file, owner, true, |node| node.kind() == "return_statement" && !children(node).is_empty())
                .is_empty();
        (is_function(&self.file, owner) && !returns_value).then_some("return")
    }
}
