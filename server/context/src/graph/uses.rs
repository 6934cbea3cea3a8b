//! What a scope calls and names.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use seed_grammars::{Family, NodeExt, Part, Role, Visit, walk_range};

use super::related::Related;
use super::resolver::{Env, Resolver, Site, Symbol};
use super::table::{Binding, SCOPES};
use crate::Scope;

/// A minified file has far more references than any budget has room for.
const MAX_REFERENCES: usize = 3000;
const MAX_DEFINITIONS: usize = 200;

pub(super) struct Reference<'a> {
    /// An identifier, or a member access.
    pub(super) site: Site<'a>,
    pub(super) call: Option<Site<'a>>,
}

/// The references in a range, in source order. Names that are being declared are not among them.
pub(super) fn references<'a>(root: Site<'a>, range: &Range<usize>) -> Vec<Reference<'a>> {
    const NAMING: &[Role] = &[
        Role::Function,
        Role::Class,
        Role::Alias,
        Role::Namespace,
        Role::Lambda,
        Role::Label,
        Role::Parameter,
        Role::Variable,
        Role::Constant,
        Role::Element,
        Role::TypeVariable,
    ];
    let language = root.parsed.language;
    let mut found = Vec::new();
    let mut declared = FxHashSet::default();
    let mut callees: Vec<(usize, Site<'a>)> = Vec::new();
    walk_range(root.node, range, |node| {
        let site = root.at(node);
        if found.len() >= MAX_REFERENCES || site.fact(&[Role::Import]).is_some() {
            return Visit::Skip;
        }
        declared
            .extend(language.facts(node, NAMING).iter().filter_map(|fact| fact.get(Part::Name)).map(|name| name.id()));
        let access = site.fact(&[Role::Member, Role::Call, Role::New, Role::Tag]);
        let property = access.as_ref().and_then(|fact| fact.get(Part::Property));
        declared.extend(property.map(|name| name.id()));
        if let Some(call) = access.filter(|fact| fact.role != Role::Member) {
            let mut callee = call.get(Part::Callee).unwrap_or(node);
            while let Some(inner) = site
                .at(callee)
                .fact(&[Role::Generic, Role::Same])
                .filter(|_| root.family() != Family::Python)
                .and_then(|fact| fact.get(Part::Value))
            {
                callee = inner;
            }
            // A lower-case JSX tag is HTML.
            if call.role == Role::Tag && site.at(callee).text().starts_with(char::is_lowercase) {
                declared.insert(callee.id());
            }
            callees.push((callee.id(), site));
        }
        let is_reference = property.is_some() || (node.is_reference() && !declared.contains(&node.id()));
        if is_reference && node.start_byte() >= range.start {
            let call =
                callees.iter().rposition(|(callee, _)| *callee == node.id()).map(|index| callees.remove(index).1);
            found.push(Reference { site, call });
        }
        Visit::Children
    });
    found.sort_by_key(|reference| reference.site.name_end());
    found
}

impl<'a> Site<'a> {
    /// Where the name that a reference refers by ends. Java's call has its arguments after that.
    pub(super) fn name_end(self) -> usize {
        self.node.child_by_field_name("name").unwrap_or(self.node).end_byte()
    }

    /// A callee as written. Of a long chain only the last name is kept.
    fn callee_name(self) -> &'a str {
        let written = &self.parsed.text[self.node.start_byte()..self.name_end()];
        let is_plain = |c: char| seed_edit::words::is_word_char(c) || ".:?#->".contains(c);
        if written.trim_start_matches("super()").chars().all(is_plain) {
            written
        } else {
            seed_edit::words::words(written).last().unwrap_or(written)
        }
    }
}

impl<'a> Resolver<'a> {
    /// The scope's calls as written, and the project code that it uses.
    pub(super) fn uses(&self, scope: &Scope) -> (Vec<String>, Vec<Related>) {
        let Some(root) = self.root(&scope.file.path) else { return Default::default() };
        let mut calls: Vec<String> = Vec::new();
        let mut used: Vec<(bool, Rc<Binding<'a>>)> = Vec::new();
        for reference in references(root, &scope.range) {
            let name = reference.site.callee_name();
            if reference.call.is_some() && !calls.iter().any(|known| known == name) {
                calls.push(name.to_owned());
            }
            for binding in self.targets(&reference) {
                let is_in_scope =
                    binding.site.file.path == scope.file.path && scope.range.contains(&binding.name.start_byte());
                match used.iter_mut().find(|(_, known)| known.name == binding.name) {
                    Some((is_called, _)) => *is_called |= reference.call.is_some(),
                    None if !is_in_scope && is_worth_showing(&binding) => {
                        used.push((reference.call.is_some(), binding))
                    }
                    None => {}
                }
            }
        }
        used.sort_by_key(|(is_called, _)| !is_called);
        (calls, Related::of_bindings(used.iter().take(MAX_DEFINITIONS).map(|(_, binding)| &**binding), scope))
    }

    /// The declarations that a reference means.
    pub(super) fn targets(&self, reference: &Reference<'a>) -> Vec<Rc<Binding<'a>>> {
        self.refuel();
        let symbols = self.refer(reference.site, &Env::default());
        let mut bindings: Vec<_> = symbols.iter().flat_map(|symbol| self.with_destructured(symbol)).collect();
        // Of Java's and C++'s overloads, only those that take this many arguments.
        let arguments = reference
            .call
            .and_then(|call| call.fact(&[Role::Call])?.get(Part::Arguments))
            .map(|list| list.named_child_count());
        let fits = |binding: &Rc<Binding<'a>>| {
            binding.part(Part::Parameters).map(|list| list.node.named_child_count()) == arguments
        };
        if reference.site.parsed.language.traits.implicit_this && bindings.iter().any(fits) {
            bindings.retain(fits);
        }
        let defined = |binding: Rc<Binding<'a>>| {
            Some(self.definitions_of(&binding)).filter(|found| !found.is_empty()).unwrap_or(vec![binding])
        };
        bindings.into_iter().flat_map(defined).collect()
    }

    /// After `const { total } = cart`, the name means the member.
    fn with_destructured(&self, symbol: &Symbol<'a>) -> Vec<Rc<Binding<'a>>> {
        let Some(binding) = symbol.binding() else { return Vec::new() };
        let whole = binding.part(Part::Value).filter(|_| {
            binding.name.kind() == "shorthand_property_identifier_pattern" && binding.role() == Role::Variable
        });
        let members = whole
            .map(|whole| self.members(&self.eval(whole, &Env::default()), binding.name(), whole))
            .unwrap_or_default();
        if members.is_empty() {
            vec![binding.clone()]
        } else {
            members.iter().filter_map(Symbol::binding).cloned().collect()
        }
    }
}

/// Functions, classes, types, and the variables of a module or a class. Not another function's locals.
fn is_worth_showing(binding: &Binding<'_>) -> bool {
    match binding.role() {
        Role::Function | Role::Class | Role::Alias | Role::Constant | Role::Lambda => true,
        Role::Variable => {
            let scope = binding.site.ancestors().find_map(|around| around.fact(SCOPES));
            scope.is_none_or(|scope| matches!(scope.role, Role::Class | Role::Namespace))
        }
        _ => false,
    }
}
