//! What the names in one file are bound to, for code that reasons about that file alone.

use std::ops::Range;

use seed_edit::Source;
use seed_grammars::{Import, Node, NodeExt, Parsed, Part, Role};
use seed_workspace::Snapshot;
use typed_arena::Arena;

use super::resolver::{Resolver, Site};
use super::table::Origin;
use super::uses::references;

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
    /// It is left out where the name takes only a part of it.
    pub value: Option<Node<'a>>,
    pub import: Option<Import>,
}

impl<'a> Names<'a> {
    /// Gives nothing for a file with no grammar. The file need not be the snapshot's version of it.
    pub fn of<T>(snapshot: &Snapshot, file: &Source, work: impl FnOnce(&Names<'_>) -> T) -> Option<T> {
        // Parsed first, so that the copy shares its tree.
        file.parsed()?;
        let arena = Arena::new();
        let root = Site::root_of(arena.alloc(file.clone().into()))?;
        Some(work(&Names { resolver: Resolver::new(snapshot, &arena), root }))
    }

    pub fn parsed(&self) -> Parsed<'a> {
        self.root.parsed
    }

    /// The bindings in this file that `name` has at a place.
    pub fn bindings(&self, at: Node<'a>, name: &str) -> Vec<Bound<'a>> {
        self.resolver.refuel();
        let symbols = self.resolver.declarations(self.root.at(at), name);
        let own = symbols
            .iter()
            .filter_map(|symbol| symbol.binding())
            .filter(|binding| binding.site.parsed.root == self.root.node);
        own.map(|binding| {
            let is_whole = binding.part(Part::Pattern).is_none_or(|pattern| pattern.node == binding.name);
            let part = |part: Part| binding.part(part).filter(|_| is_whole).map(|site| site.node);
            let import = if let Origin::Import(import) = &binding.origin { Some(import.clone()) } else { None };
            Bound {
                name: binding.name,
                declaration: binding.site.node,
                role: binding.role(),
                annotation: part(Part::Annotation),
                value: part(Part::Value),
                import,
            }
        })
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
