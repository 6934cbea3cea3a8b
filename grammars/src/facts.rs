//! Runs a language's queries on one node at a time, so that only the code that is asked about costs anything.
//!
//! A pattern captures its root as a [`Role`] and the nodes inside as [`Part`]s. Matches of one role on one node are
//! merged.

use std::cell::RefCell;

use tree_sitter::{CaptureQuantifier, Node, Query, QueryCursor, StreamingIterator};

macro_rules! captures {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $capture:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            fn named(capture: &str) -> Option<Self> {
                match capture { $($capture => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

captures! {
    /// What a node is.
    Role {
        Function = "function",
        /// Anything with members: a class, struct, interface, trait or enum.
        Class = "class",
        /// Another name for the type in `@value`.
        Alias = "alias",
        Namespace = "namespace",
        /// Adds members to the class in `@owner`, as Rust's `impl` does.
        Extension = "extension",
        Import = "import",
        /// A function with no name, or the type of one.
        Lambda = "lambda",
        /// Any other scope.
        Block = "block",
        /// An object literal, or the type of one.
        Record = "record",
        Parameter = "parameter",
        Variable = "variable",
        /// A variable that is visible before its line.
        Constant = "constant",
        /// A variable that is bound to each item of `@value`.
        Element = "element",
        /// A member of the enclosing class, bound inside a method.
        Field = "field",
        /// A type parameter, bounded by `@value`.
        TypeVariable = "typevar",
        /// A node whose `@name` refers to nothing, such as a keyword argument.
        Label = "label",
        Call = "call",
        New = "new",
        /// A JSX element.
        Tag = "tag",
        Member = "member",
        /// `@value` with type `@argument`s.
        Generic = "generic",
        /// An item of `@value`.
        Index = "index",
        /// A list of `@value`, or the type of one.
        List = "list",
        /// An expression with the type in `@annotation`.
        Cast = "cast",
        /// An expression that evaluates to one of its `@value`s.
        Same = "same",
        /// A string, which may hold a type's name.
        Quoted = "quoted",
        This = "this",
        Super = "super",
    }
}

captures! {
    /// What a node is to the node that contains it.
    Part {
        Name = "name",
        /// A pattern that binds every name inside it.
        Pattern = "pattern",
        /// A C declarator, which has the name somewhere inside it.
        Declarator = "declarator",
        Body = "body",
        Parameters = "parameters",
        Returns = "returns",
        Base = "base",
        Owner = "owner",
        Annotation = "annotation",
        Value = "value",
        Object = "object",
        Property = "property",
        Callee = "callee",
        Arguments = "arguments",
        Argument = "argument",
    }
}

impl Role {
    pub(crate) const DEFINITIONS: &[Self] =
        &[Self::Function, Self::Class, Self::Alias, Self::Namespace, Self::Extension];
    pub const BINDINGS: &[Self] =
        &[Self::Parameter, Self::Variable, Self::Constant, Self::Element, Self::Field, Self::TypeVariable];

    fn mask(roles: &[Self]) -> u32 {
        roles.iter().fold(0, |mask, &role| mask | 1 << role as u32)
    }
}

#[derive(Debug, Clone)]
pub struct Fact<'t> {
    pub role: Role,
    pub node: Node<'t>,
    parts: Vec<(Part, Node<'t>)>,
}

impl<'t> Fact<'t> {
    pub fn get(&self, part: Part) -> Option<Node<'t>> {
        self.all(part).next()
    }

    pub fn all(&self, part: Part) -> impl Iterator<Item = Node<'t>> + '_ {
        self.parts.iter().filter(move |(other, _)| *other == part).map(|(_, node)| *node)
    }

    /// Matches with the same identity are merged. A node that binds several names gives one fact for each name.
    fn identity(&self) -> (Role, Option<Node<'t>>) {
        let bound = || self.get(Part::Name).or(self.get(Part::Pattern)).or(self.get(Part::Declarator));
        (self.role, Role::BINDINGS.contains(&self.role).then(bound).flatten())
    }

    /// Follows a C declarator down to its name, noting parameters, an owner and a value on the way.
    fn open_declarator(&mut self) {
        let Some(mut node) = self.get(Part::Declarator) else { return };
        loop {
            let inner = match node.kind() {
                "qualified_identifier" | "template_function" => node.child_by_field_name("name"),
                "reference_declarator" | "parenthesized_declarator" => node.named_child(0),
                _ => node.child_by_field_name("declarator"),
            };
            for (part, field) in [(Part::Parameters, "parameters"), (Part::Owner, "scope"), (Part::Value, "value")] {
                self.parts.extend(node.child_by_field_name(field).map(|child| (part, child)));
            }
            match inner {
                Some(inner) => node = inner,
                None => break,
            }
        }
        self.parts.push((Part::Name, node));
    }
}

pub(crate) struct Patterns {
    query: Query,
    roles: Vec<Role>,
    parts: Vec<Option<Part>>,
    /// For each kind of node, a bit mask of the roles that it can have.
    candidates: Vec<u32>,
}

impl Patterns {
    pub(crate) fn compile(language: &str, grammar: &tree_sitter::Language, source: &str) -> Self {
        let query = Query::new(grammar, source).unwrap_or_else(|error| panic!("{language}'s queries: {error}"));
        let names = query.capture_names();
        let mut candidates = vec![0; grammar.node_kind_count()];
        let mut roles = Vec::new();
        for pattern in 0..query.pattern_count() {
            let role = names
                .iter()
                .zip(query.capture_quantifiers(pattern))
                .filter(|(_, count)| **count != CaptureQuantifier::Zero)
                .find_map(|(name, _)| Role::named(name))
                .expect("every pattern captures its root as a role");
            for kind in root_kinds(&source[query.start_byte_for_pattern(pattern)..]) {
                candidates[usize::from(grammar.id_for_node_kind(kind, true))] |= Role::mask(&[role]);
            }
            roles.push(role);
        }
        Self { parts: names.iter().map(|name| Part::named(name)).collect(), roles, candidates, query }
    }

    pub(crate) fn may_be(&self, node: Node<'_>, roles: &[Role]) -> bool {
        let candidates = self.candidates.get(usize::from(node.kind_id()));
        candidates.is_some_and(|candidates| candidates & Role::mask(roles) != 0)
    }

    pub(crate) fn facts<'t>(&self, node: Node<'t>, roles: &[Role]) -> Vec<Fact<'t>> {
        let mut facts: Vec<Fact<'t>> = Vec::new();
        if !self.may_be(node, roles) {
            return facts;
        }
        CURSOR.with_borrow_mut(|cursor| {
            cursor.set_max_start_depth(Some(0));
            let mut matches = cursor.matches(&self.query, node, &[][..]);
            while let Some(found) = matches.next() {
                let role = self.roles[found.pattern_index];
                if !roles.contains(&role) {
                    continue;
                }
                let captures = found.captures().iter().filter(|capture| !capture.node.is_extra());
                let parts = captures.filter_map(|capture| Some((self.parts[capture.index as usize]?, capture.node)));
                let fact = Fact { role, node, parts: parts.collect() };
                match facts.iter_mut().rev().take(8).find(|earlier| earlier.identity() == fact.identity()) {
                    Some(earlier) => {
                        let fresh: Vec<_> = fact.parts.into_iter().filter(|p| !earlier.parts.contains(p)).collect();
                        earlier.parts.extend(fresh);
                    }
                    None => facts.push(fact),
                }
            }
        });
        facts.iter_mut().for_each(Fact::open_declarator);
        facts
    }
}

/// A pattern starts with `(kind …` or with `[(kind) (kind)]`.
fn root_kinds(pattern: &str) -> impl Iterator<Item = &str> {
    let end = if pattern.starts_with('[') { pattern.find(']') } else { pattern.find([' ', ')']) };
    pattern[..end.unwrap_or(0)].split(['[', '(', ')', ' ']).filter(|kind| !kind.is_empty())
}

thread_local! {
    static CURSOR: RefCell<QueryCursor> = RefCell::new(QueryCursor::new());
}
