//! Runs a language's queries on one node at a time, so that only the code that is asked about costs anything.
//!
//! A pattern captures its root as a [`Role`] and the nodes inside as [`Part`]s. Matches of one role on one node add up.

use std::cell::RefCell;

use tree_sitter::{CaptureQuantifier, Node, Query, QueryCursor, StreamingIterator};

use crate::Language;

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
        /// Bound to each item of `@value`.
        Element = "element",
        /// A member of the enclosing class, bound inside a method.
        Field = "field",
        /// A type parameter, bounded by `@value`.
        TypeVariable = "typevar",
        /// Its `@name` refers to nothing, as in a keyword argument.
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
        /// Has the type in `@annotation`.
        Cast = "cast",
        /// Is whatever one of its `@value`s is.
        Same = "same",
        /// A string, which may hold a type's name.
        Quoted = "quoted",
        This = "this",
        Super = "super",
    }
}

captures! {
    /// What a node is to the one around it.
    Part {
        Name = "name",
        /// Binds every name inside it.
        Pattern = "pattern",
        /// C's way to write a name.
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

    /// One node may bind several names, and each is a fact of its own.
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
    /// By kind of node, the roles that it can have.
    candidates: Vec<u32>,
}

impl Patterns {
    fn compile(language: &Language) -> Self {
        let grammar = (language.grammar)();
        let source = language.queries.concat();
        let query = Query::new(&grammar, &source).unwrap_or_else(|error| panic!("{language:?}'s queries: {error}"));
        let names = query.capture_names();
        let mut candidates = vec![0; grammar.node_kind_count()];
        let mut roles = Vec::new();
        for pattern in 0..query.pattern_count() {
            let mut used = names.iter().zip(query.capture_quantifiers(pattern));
            let role = used
                .find_map(|(name, &count)| Role::named(name).filter(|_| count != CaptureQuantifier::Zero))
                .expect("every pattern captures its root as a role");
            for kind in root_kinds(&source[query.start_byte_for_pattern(pattern)..]) {
                candidates[usize::from(grammar.id_for_node_kind(kind, true))] |= Role::mask(&[role]);
            }
            roles.push(role);
        }
        Self { parts: names.iter().map(|name| Part::named(name)).collect(), roles, candidates, query }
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

impl Language {
    fn patterns(&self) -> &Patterns {
        self.patterns.get_or_init(|| Patterns::compile(self))
    }

    /// Compiles the queries now, so that a later use does not wait.
    pub fn warm_up(&self) {
        self.patterns();
    }

    /// Whether a node of this kind can have one of `roles`. It runs no query.
    pub fn may_be(&self, node: Node<'_>, roles: &[Role]) -> bool {
        let candidates = self.patterns().candidates.get(usize::from(node.kind_id()));
        candidates.is_some_and(|candidates| candidates & Role::mask(roles) != 0)
    }

    pub fn facts<'t>(&self, node: Node<'t>, roles: &[Role]) -> Vec<Fact<'t>> {
        let mut facts: Vec<Fact<'t>> = Vec::new();
        if !self.may_be(node, roles) {
            return facts;
        }
        let patterns = self.patterns();
        CURSOR.with_borrow_mut(|cursor| {
            cursor.set_max_start_depth(Some(0));
            let mut matches = cursor.matches(&patterns.query, node, &[][..]);
            while let Some(found) = matches.next() {
                let role = patterns.roles[found.pattern_index];
                if !roles.contains(&role) {
                    continue;
                }
                let captures = found.captures().iter().filter(|capture| !capture.node.is_extra());
                let parts =
                    captures.filter_map(|capture| Some((patterns.parts[capture.index as usize]?, capture.node)));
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

    pub fn fact<'t>(&self, node: Node<'t>, roles: &[Role]) -> Option<Fact<'t>> {
        self.facts(node, roles).into_iter().next()
    }
}
