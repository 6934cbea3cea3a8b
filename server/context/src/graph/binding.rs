//! One declaration of one name.

use seed_grammars::{Fact, Import, Node, Part, Role};

use super::site::Site;

pub(super) struct Binding<'a> {
    /// The node that declares the name.
    pub(super) site: Site<'a>,
    pub(super) name: Node<'a>,
    pub(super) origin: Origin<'a>,
}

pub(super) enum Origin<'a> {
    Fact(Fact<'a>),
    Import(Import),
}

impl<'a> Binding<'a> {
    pub(super) fn fact(&self) -> Option<&Fact<'a>> {
        if let Origin::Fact(fact) = &self.origin { Some(fact) } else { None }
    }

    pub(super) fn import(&self) -> Option<&Import> {
        if let Origin::Import(import) = &self.origin { Some(import) } else { None }
    }

    /// A declaration with parameters is a function, even where the query captures it as a variable, as in C.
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
