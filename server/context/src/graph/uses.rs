//! The definitions that a scope uses.

use std::rc::Rc;

use seed_grammars::{Part, Role};

use super::binding::Binding;
use super::references::{Reference, references};
use super::related::Related;
use super::resolver::Resolver;
use super::table::SCOPES;
use super::value::{Env, Symbol};
use crate::Scope;

const MAX_DEFINITIONS: usize = 200;

impl<'a> Resolver<'a> {
    /// The scope's calls as they are written, and the project's definitions that the scope uses.
    pub(super) fn uses(&self, scope: &Scope) -> (Vec<String>, Vec<Related>) {
        let Some(root) = self.root(&scope.file.path) else { return Default::default() };
        let mut calls: Vec<String> = Vec::new();
        let mut used: Vec<(bool, Rc<Binding<'a>>)> = Vec::new();
        for reference in references(root, &scope.range) {
            let name = reference.written_name();
            let is_call = reference.call.is_some();
            if is_call && !calls.iter().any(|known| known == name) {
                calls.push(name.to_owned());
            }
            for binding in self.targets(&reference) {
                let is_in_scope =
                    binding.site.file.path == scope.file.path && scope.range.contains(&binding.name.start_byte());
                match used.iter_mut().find(|(_, known)| known.name == binding.name) {
                    Some((is_called, _)) => *is_called |= is_call,
                    None if !is_in_scope && is_worth_showing(&binding) => used.push((is_call, binding)),
                    None => {}
                }
            }
        }
        used.sort_by_key(|(is_called, _)| !is_called);
        (calls, Related::of_bindings(used.iter().take(MAX_DEFINITIONS).map(|(_, binding)| &**binding), scope))
    }

    /// The declarations that a reference resolves to.
    pub(super) fn targets(&self, reference: &Reference<'a>) -> Vec<Rc<Binding<'a>>> {
        self.refuel();
        let symbols = self.resolve(reference.site, &Env::default());
        let mut bindings: Vec<_> =
            symbols.iter().filter_map(Symbol::binding).flat_map(|binding| self.follow_shorthand(binding)).collect();
        if reference.site.parsed.language.traits.implicit_this {
            keep_matching_overloads(&mut bindings, reference);
        }
        let mut targets = Vec::new();
        for binding in bindings {
            let definitions = binding.site.semantics().definitions_of(self, &binding);
            if definitions.is_empty() { targets.push(binding) } else { targets.extend(definitions) }
        }
        targets
    }

    /// Follows `total` in `const { total } = cart` to the member of `cart`. Returns any other binding unchanged.
    fn follow_shorthand(&self, binding: &Rc<Binding<'a>>) -> Vec<Rc<Binding<'a>>> {
        if binding.name.kind() == "shorthand_property_identifier_pattern"
            && binding.role() == Role::Variable
            && let Some(object) = binding.part(Part::Value)
        {
            let members = self.members(&self.eval(object, &Env::default()), binding.name(), object);
            if !members.is_empty() {
                return members.iter().filter_map(Symbol::binding).cloned().collect();
            }
        }
        vec![binding.clone()]
    }
}

/// Keeps the overloads that have as many parameters as the call has arguments, if there are any.
fn keep_matching_overloads(overloads: &mut Vec<Rc<Binding<'_>>>, reference: &Reference<'_>) {
    let arguments = reference.call.and_then(|call| call.fact(&[Role::Call])?.get(Part::Arguments));
    let count = arguments.map(|list| list.named_child_count());
    let matches =
        |overload: &Rc<Binding<'_>>| overload.part(Part::Parameters).map(|list| list.node.named_child_count()) == count;
    if overloads.iter().any(matches) {
        overloads.retain(matches);
    }
}

/// Functions, types, and the variables of a module or a class are shown. Local variables are not.
fn is_worth_showing(binding: &Binding<'_>) -> bool {
    match binding.role() {
        Role::Function | Role::Class | Role::Alias | Role::Constant | Role::Lambda => true,
        Role::Variable => {
            let scope = binding.site.ancestors().find_map(|ancestor| ancestor.fact(SCOPES));
            scope.is_none_or(|scope| matches!(scope.role, Role::Class | Role::Namespace))
        }
        _ => false,
    }
}
