//! Extract Function: some statements become a function, with its parameters and results worked out.

mod control;
mod declined;
mod flow;
mod types;
mod write;

use std::ops::Range;

use seed_context::{Names, Scope};
use seed_edit::words::{is_word_char, mentions};
use seed_grammars::{Node, Parsed};

pub use self::declined::Declined;
use crate::dialect::Dialect;
use crate::syntax::{always_exits, ancestors, children, enclosing_function, find, is_block, is_function};

struct Selected<'n, 'a> {
    names: &'n Names<'a>,
    file: Parsed<'a>,
    dialect: &'static Dialect,
    statements: Vec<Node<'a>>,
    range: Range<usize>,
    function: Node<'a>,
    /// The outermost function around the statements. The new function cannot see its variables.
    outermost: Node<'a>,
}

pub fn extracted(names: &Names<'_>, scope: &Scope, wanted_name: Option<&str>) -> Result<String, Declined> {
    let selected = Selected::new(names, scope).ok_or(Declined::NotStatements)?;
    selected.check_control()?;
    let name = function_name(selected.file.text, wanted_name)?;
    selected.write(&name, &selected.flow()?).ok_or(Declined::CannotReindent)
}

fn function_name(text: &str, wanted: Option<&str>) -> Result<String, Declined> {
    if let Some(name) = wanted.map(str::trim) {
        if !name.chars().all(is_word_char) || mentions(text, name) {
            return Err(Declined::BadName);
        }
        return Ok(name.to_owned());
    }
    let mut name = "extracted".to_owned();
    let mut number = 1;
    while mentions(text, &name) {
        number += 1;
        name = format!("extracted{number}");
    }
    Ok(name)
}

impl<'n, 'a> Selected<'n, 'a> {
    /// Returns `None` unless the scope is whole statements inside a function.
    fn new(names: &'n Names<'a>, scope: &Scope) -> Option<Self> {
        if scope.name.is_some() {
            return None;
        }
        let file = names.parsed();
        let dialect = Dialect::of(&file);
        let start = scope.range.end - scope.text().trim_start().len();
        let range = start..scope.range.start + scope.text().trim_end().len();
        let inner = file.root.descendant_for_byte_range(range.start, range.end)?;
        let block = std::iter::once(inner)
            .chain(ancestors(inner))
            .find(|node| is_block(*node) && (!dialect.has_braces || node.start_byte() < range.start))?;
        let mut statements = children(block);
        statements.retain(|node| range.start <= node.start_byte() && node.end_byte() <= range.end);
        let first = *statements.first()?;
        let function = enclosing_function(&file, first)?;
        let outermost = ancestors(first).filter(|node| is_function(&file, *node)).last().unwrap_or(function);
        Some(Self { names, file, dialect, statements, range, function, outermost })
    }

    fn find(&self, skip_nested: bool, test: impl Fn(Node<'a>) -> bool + Copy) -> Vec<Node<'a>> {
        let outer = self.statements.iter().filter(|statement| !skip_nested || !is_function(&self.file, **statement));
        outer.flat_map(|statement| find(&self.file, *statement, skip_nested, test)).collect()
    }

    fn has(&self, skip_nested: bool, kinds: &[&str]) -> bool {
        !self.find(skip_nested, |node| kinds.contains(&node.kind())).is_empty()
    }

    fn always_leaves(&self) -> bool {
        self.has(true, &["return_statement"]) && self.statements.last().is_some_and(|last| always_exits(*last))
    }

    fn is_within(&self, kinds: &[&str]) -> bool {
        ancestors(self.statements[0])
            .take_while(|around| *around != self.function)
            .any(|around| kinds.iter().any(|kind| around.kind().starts_with(kind)))
    }

    /// The class method that the statements are directly in, if they use its `this`.
    fn method(&self) -> Option<Node<'a>> {
        let is_method = self.function.kind() == "method_definition"
            && self.function == self.outermost
            && self.function.parent()?.kind() == "class_body";
        (is_method && self.has(false, &["this"]) && !self.file.text_of(self.function).starts_with("static"))
            .then_some(self.function)
    }
}
