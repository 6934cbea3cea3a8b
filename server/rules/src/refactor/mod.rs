//! Rewrites that provably keep behaviour, applied until none is left.

mod branches;
mod comprehension;
mod conditions;

use std::ops::Range;

use seed_context::{Names, Scope};
use seed_edit::{TextEdit, apply_edits};
use seed_grammars::{Node, NodeExt, Parsed, RuleSet};
use seed_workspace::Snapshot;

use super::syntax::{ancestors, find, indent_at, is_python, starts_line};

const MAX_PASSES: usize = 30;
const ORDER: [&str; 5] = ["boolean-return", "merge-ifs", "drop-else", "guard-clause", "comprehension"];

struct Rewriter<'n, 'a> {
    names: &'n Names<'a>,
    file: Parsed<'a>,
    is_python: bool,
    /// No rewrite makes a line longer than this.
    width: usize,
}

pub fn simplified(snapshot: &Snapshot, scope: &Scope) -> String {
    let (mut file, mut range) = ((*scope.file).clone(), scope.range.clone());
    for _ in 0..MAX_PASSES {
        let edits = Names::of(snapshot, &file, |names| pass(names, &range)).unwrap_or_default();
        if edits.is_empty() {
            break;
        }
        let text = apply_edits(&file.text, edits);
        range.end = range.end + text.len() - file.text.len();
        file = file.with_text(&text);
    }
    file.text.to_string()
}

/// At most one rewrite for each function, since each is proved on the text as it stands.
fn pass(names: &Names<'_>, range: &Range<usize>) -> Vec<TextEdit> {
    let file = names.parsed();
    let rewriter =
        Rewriter { names, file, is_python: is_python(&file), width: if is_python(&file) { 88 } else { 100 } };
    let found = file.rule_matches(RuleSet::Rewrites, range, &mut |_| true);
    let mut candidates: Vec<_> =
        found.iter().filter_map(|found| Some((found.node("statement")?, found.rule()))).collect();
    candidates.sort_by_key(|(node, rule)| (node.start_byte(), ORDER.iter().position(|known| known == rule)));
    let mut edits: Vec<TextEdit> = Vec::new();
    let mut taken_until = 0;
    for (statement, rule) in candidates {
        let Some(function) = ancestors(statement).filter(|around| super::syntax::is_function(&file, *around)).last()
        else {
            continue;
        };
        let is_listed = statement.parent().is_some_and(super::syntax::is_block) && starts_line(file.text, statement);
        if statement.start_byte() < taken_until || function.has_error() || !is_listed {
            continue;
        }
        let edit = match rule {
            "boolean-return" => rewriter.boolean_return(statement),
            "merge-ifs" => rewriter.merge_ifs(statement),
            "drop-else" => rewriter.drop_else(statement),
            "guard-clause" => rewriter.guard_clause(statement),
            _ => rewriter.comprehension(statement),
        };
        if let Some(edit) = edit.filter(|edit| {
            range.start <= edit.range.start && edit.range.end <= range.end && rewriter.keeps_comments(function, edit)
        }) {
            taken_until = function.end_byte();
            edits.push(edit);
        }
    }
    edits
}

impl<'a> Rewriter<'_, 'a> {
    fn text(&self, node: Node<'a>) -> &'a str {
        self.file.text_of(node)
    }

    fn indent(&self, node: Node<'a>) -> &'a str {
        indent_at(self.file.text, node.start_byte())
    }

    fn fits(&self, at: Node<'a>, line: &str) -> bool {
        !line.contains('\n') && self.indent(at).len() + line.chars().count() <= self.width
    }

    fn keeps_comments(&self, function: Node<'a>, edit: &TextEdit) -> bool {
        let comments =
            find(&self.file, function, false, |node| node.is_comment() && edit.range.contains(&node.start_byte()));
        comments.into_iter().all(|comment| self.text(comment).lines().all(|line| edit.text.contains(line.trim())))
    }
}
