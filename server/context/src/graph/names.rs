//! What the names in one file are bound to, for code that reasons about that file alone.

use std::ops::Range;

use seed_edit::Source;
use seed_grammars::{Import, Node, NodeExt, Parsed, Part, Role};
use seed_workspace::Snapshot;
use typed_arena::Arena;

use super::binding::Binding;
use super::references::references;
use super::resolver::Resolver;
use super::site::Site;

pub struct Names<'a> {
    resolver: Resolver<'a>,
    root: Site<'a>,
}

/// One place that binds a name.
#[derive(Debug, Clone)]
pub struct Bound<'a> {
    pub name: Node<'a>,
    pub declaration: Node<'a>,
    pub role: Role,
    pub annotation: Option<Node<'a>>,
    /// The assigned value. This is `None` for a destructured name, which gets only a part of the value.
    pub value: Option<Node<'a>>,
    pub import: Option<Import>,
}

impl<'a> Bound<'a> {
    fn of(binding: &Binding<'a>) -> Self {
        let is_destructured = binding.part(Part::Pattern).is_some_and(|pattern| pattern.node != binding.name);
        let part = |part: Part| if is_destructured { None } else { binding.part(part).map(|site| site.node) };
        Self {
            name: binding.name,
            declaration: binding.site.node,
            role: binding.role(),
            annotation: part(Part::Annotation),
            value: part(Part::Value),
            import: binding.import().cloned(),
        }
    }
}

impl<'a> Names<'a> {
    /// Runs `work` on the names of `file`, which may differ from the snapshot's version. Returns `None` if the file
    /// has no grammar.
    pub fn of<T>(snapshot: &Snapshot, file: &Source, work: impl FnOnce(&Names<'_>) -> T) -> Option<T> {
        // Parse before cloning, so that the clone shares the tree.
        file.parsed()?;
        let arena = Arena::new();
        let root = Site::root_of(arena.alloc(file.clone().into()))?;
        Some(work(&Names { resolver: Resolver::new(snapshot, &arena), root }))
    }

    pub fn parsed(&self) -> Parsed<'a> {
        self.root.parsed
    }

    /// The declarations in this file that `name` refers to at `at`.
    pub fn bindings(&self, at: Node<'a>, name: &str) -> Vec<Bound<'a>> {
        self.resolver.refuel();
        let symbols = self.resolver.declarations(self.root.at(at), name);
        symbols
            .iter()
            .filter_map(|symbol| symbol.binding())
            .filter(|binding| binding.site.parsed.root == self.root.node)
            .map(|binding| Bound::of(binding))
            .collect()
    }

    /// The identifiers in a range that read or assign a name, in order.
    pub fn references(&self, range: &Range<usize>) -> Vec<Node<'a>> {
        references(self.root, range)
            .into_iter()
            .map(|reference| reference.site.node)
            .filter(Node::is_reference)
            .collect()
    }
}
