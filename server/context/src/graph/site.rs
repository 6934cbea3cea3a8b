//! A syntax node together with its file.

use std::path::Path;
use std::sync::Arc;

use seed_edit::Source;
use seed_grammars::{Fact, Family, Node, NodeExt, Parsed, Part, Role};

#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) file: &'a Arc<Source>,
    pub(super) parsed: Parsed<'a>,
    pub(super) node: Node<'a>,
}

impl<'a> Site<'a> {
    /// Parses `file`. Returns `None` if the file has no grammar.
    pub(super) fn root_of(file: &'a Arc<Source>) -> Option<Self> {
        file.parsed().map(|parsed| Self { file, parsed, node: parsed.root })
    }

    /// Another node of the same file.
    pub(super) fn at(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }

    pub(super) fn root(self) -> Self {
        self.at(self.parsed.root)
    }

    pub(super) fn is_root(self) -> bool {
        self.node == self.parsed.root
    }

    pub(super) fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| self.at(node))
    }

    pub(super) fn text(self) -> &'a str {
        self.parsed.text_of(self.node)
    }

    pub(super) fn text_before(self) -> &'a str {
        &self.parsed.text[..self.node.start_byte()]
    }

    pub(super) fn text_after(self) -> &'a str {
        &self.parsed.text[self.node.end_byte()..]
    }

    pub(super) fn family(self) -> Family {
        self.parsed.language.family()
    }

    pub(super) fn folder(self) -> &'a Path {
        self.file.path.parent().unwrap_or(&self.file.path)
    }

    pub(super) fn fact(self, roles: &[Role]) -> Option<Fact<'a>> {
        self.parsed.language.fact(self.node, roles)
    }

    pub(super) fn has_role(self, roles: &[Role]) -> bool {
        self.fact(roles).is_some()
    }

    /// The name that this node declares, if the node has the given role.
    pub(super) fn declared_name(self, role: Role) -> Option<&'a str> {
        Some(self.at(self.fact(&[role])?.get(Part::Name)?).text())
    }

    /// The enclosing nodes, innermost first.
    pub(super) fn ancestors(self) -> impl Iterator<Item = Self> {
        self.node.path_from(self.parsed.root).into_iter().rev().skip(1).map(move |node| self.at(node))
    }

    /// A definition's text up to its name, which includes its decorators and modifiers.
    pub(super) fn head(self) -> &'a str {
        let Some(definition) = self.parsed.language.definition(self.node) else { return "" };
        self.parsed.text.get(definition.range.start..definition.name.start_byte()).unwrap_or_default()
    }
}
