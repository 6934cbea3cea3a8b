//! The names that one scope binds.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use seed_grammars::{Fact, Family, Import, Item, Node, Part, Role, Visit, walk};

use super::resolver::{Resolver, Site};

pub(super) const SCOPES: &[Role] = &[
    Role::Function,
    Role::Class,
    Role::Alias,
    Role::Namespace,
    Role::Extension,
    Role::Lambda,
    Role::Block,
    Role::Record,
];

pub(super) struct Binding<'a> {
    /// The node that declares it.
    pub(super) site: Site<'a>,
    pub(super) name: Node<'a>,
    pub(super) origin: Origin<'a>,
}

pub(super) enum Origin<'a> {
    Fact(Fact<'a>),
    Import(Import),
}

#[derive(Default)]
pub(super) struct Table<'a> {
    names: FxHashMap<String, Vec<Rc<Binding<'a>>>>,
    /// In order. One that destructures is here once.
    pub(super) parameters: Vec<Rc<Binding<'a>>>,
    pub(super) type_variables: Vec<Rc<Binding<'a>>>,
    /// Imports of every name, and those that only pass names on.
    pub(super) stars: Vec<(Site<'a>, Import)>,
    pub(super) reexports: Vec<Rc<Binding<'a>>>,
    /// Functions written outside their class, each with its name.
    pub(super) owned: Vec<(&'a str, Rc<Binding<'a>>)>,
    pub(super) extensions: Vec<Site<'a>>,
}

impl<'a> Binding<'a> {
    pub(super) fn fact(&self) -> Option<&Fact<'a>> {
        if let Origin::Fact(fact) = &self.origin { Some(fact) } else { None }
    }

    /// A C declaration with parameters is a function, though its pattern says variable.
    pub(super) fn role(&self) -> Role {
        match self.fact() {
            Some(fact) if fact.role == Role::Variable && fact.get(Part::Parameters).is_some() => Role::Function,
            Some(fact) => fact.role,
            None => Role::Import,
        }
    }

    pub(super) fn part(&self, part: Part) -> Option<Site<'a>> {
        self.fact()?.get(part).map(|node| self.site.at(node))
    }

    pub(super) fn name(&self) -> &'a str {
        self.site.parsed.text_of(self.name)
    }

    pub(super) fn is_value(&self) -> bool {
        matches!(self.role(), Role::Parameter | Role::Variable | Role::Element)
    }
}

impl<'a> Table<'a> {
    pub(super) fn get(&self, name: &str) -> &[Rc<Binding<'a>>] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    fn bind(&mut self, site: Site<'a>, fact: Fact<'a>) {
        let pattern = fact.get(Part::Pattern);
        let names = fact
            .get(Part::Name)
            .map_or_else(|| pattern.map(|pattern| names_in(site.at(pattern))).unwrap_or_default(), |name| vec![name]);
        for (index, name) in names.into_iter().enumerate() {
            let binding = Rc::new(Binding { site, name, origin: Origin::Fact(fact.clone()) });
            match fact.role {
                Role::Parameter if index == 0 => self.parameters.push(binding.clone()),
                Role::TypeVariable => self.type_variables.push(binding.clone()),
                _ => {}
            }
            let owner = fact
                .get(Part::Owner)
                .and_then(|_| site.parsed.owner_name(&site.parsed.language.definition(site.node)?));
            match owner {
                Some(owner) => self.owned.push((owner, binding)),
                None => self.names.entry(binding.name().to_owned()).or_default().push(binding),
            }
        }
    }

    fn import(&mut self, site: Site<'a>, import: Import) {
        if import.item == Item::Star {
            return self.stars.push((site, import));
        }
        let (local, is_reexport) = (import.local.clone(), import.is_reexport);
        let binding = Rc::new(Binding { site, name: site.node, origin: Origin::Import(import) });
        if is_reexport { self.reexports.push(binding) } else { self.names.entry(local).or_default().push(binding) }
    }

    fn of_scope(scope: Site<'a>) -> Self {
        let mut table = Self::default();
        let language = scope.parsed.language;
        // A function expression's own name is visible inside it.
        if let Some(lambda) = scope.fact(&[Role::Lambda]).filter(|lambda| lambda.get(Part::Name).is_some()) {
            table.bind(scope, lambda);
        }
        let binds_inside = |fact: &Fact<'_>| matches!(fact.role, Role::Parameter | Role::Element);
        walk(scope.node, |node| {
            let site = scope.at(node);
            if node.child_count() == 0 {
                return Visit::Skip;
            }
            if node == scope.node {
                let own = language.facts(node, Role::BINDINGS).into_iter().filter(binds_inside);
                own.for_each(|fact| table.bind(site, fact));
                return Visit::Children;
            }
            let imports = scope.parsed.imports_of(node);
            if !imports.is_empty() {
                imports.into_iter().for_each(|import| table.import(site, import));
                return Visit::Skip;
            }
            if let Some(inner) = language.fact(node, SCOPES) {
                // C keeps no scope for what a typedef or a namespace holds, as far as finding it goes.
                let is_open = scope.family() == Family::C && matches!(inner.role, Role::Alias | Role::Namespace);
                match inner.role {
                    Role::Extension => table.extensions.push(site),
                    Role::Lambda | Role::Block | Role::Record => {}
                    _ => table.bind(site, inner),
                }
                return if is_open { Visit::Children } else { Visit::Skip };
            }
            let facts = language.facts(node, Role::BINDINGS);
            let is_prototype = facts.iter().any(|fact| fact.get(Part::Parameters).is_some());
            facts.into_iter().filter(|fact| fact.role != Role::Field).for_each(|fact| table.bind(site, fact));
            if is_prototype { Visit::Skip } else { Visit::Children }
        });
        table.parameters.sort_by_key(|parameter| parameter.name.start_byte());
        table
    }

    fn of_fields(class: Site<'a>) -> Self {
        let mut table = Self::default();
        let language = class.parsed.language;
        walk(class.node, |node| {
            let is_own = |fact: &Fact<'a>| {
                fact.get(Part::Object).is_none_or(|object| matches!(class.parsed.text_of(object), "self" | "this"))
            };
            language
                .facts(node, &[Role::Field])
                .into_iter()
                .filter(is_own)
                .for_each(|fact| table.bind(class.at(node), fact));
            if node != class.node && language.may_be(node, &[Role::Class]) { Visit::Skip } else { Visit::Children }
        });
        table
    }
}

/// The names that a destructuring pattern binds.
fn names_in(pattern: Site<'_>) -> Vec<Node<'_>> {
    let mut names = Vec::new();
    let mut skipped = Vec::new();
    walk(pattern.node, |node| {
        if skipped.contains(&node) || pattern.parsed.language.may_be(node, &[Role::Member, Role::Generic, Role::Index])
        {
            return Visit::Skip;
        }
        skipped.extend(["right", "type", "key"].into_iter().filter_map(|field| node.child_by_field_name(field)));
        // In Rust, a capital letter means a variant or a constant that is matched against.
        let is_variant =
            pattern.family() == Family::Rust && pattern.parsed.text_of(node).starts_with(char::is_uppercase);
        if matches!(node.kind(), "identifier" | "shorthand_property_identifier_pattern" | "shorthand_field_identifier")
            && !is_variant
        {
            names.push(node);
        }
        Visit::Children
    });
    names
}

impl<'a> Resolver<'a> {
    pub(super) fn table(&self, scope: Site<'a>) -> Rc<Table<'a>> {
        self.tables
            .borrow_mut()
            .entry((scope.node.id(), false))
            .or_insert_with(|| Rc::new(Table::of_scope(scope)))
            .clone()
    }

    /// The members that a class's methods assign.
    pub(super) fn fields(&self, class: Site<'a>) -> Rc<Table<'a>> {
        self.tables
            .borrow_mut()
            .entry((class.node.id(), true))
            .or_insert_with(|| Rc::new(Table::of_fields(class)))
            .clone()
    }
}
