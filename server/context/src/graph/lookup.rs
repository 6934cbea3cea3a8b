//! From a bare name to its declaration: outwards through the scopes, then through the imports.

use std::rc::Rc;

use seed_edit::words::mentions;
use seed_grammars::{Family, NodeExt, Part, Role};

use super::resolver::{Env, Resolver, Site, Symbol, Value};
use super::table::{Binding, Origin, SCOPES};

impl<'a> Resolver<'a> {
    /// What a name means at a place, with imports followed to their end.
    pub(super) fn lookup(&self, at: Site<'a>, name: &str) -> Vec<Symbol<'a>> {
        self.declarations(at, name).into_iter().flat_map(|symbol| self.followed(symbol)).collect()
    }

    /// The innermost declarations of a name, which shadow all others. An import is one, wherever it leads.
    pub(super) fn declarations(&self, at: Site<'a>, name: &str) -> Vec<Symbol<'a>> {
        let traits = at.parsed.language.traits;
        let mut is_innermost = true;
        for scope in at.ancestors().filter(|scope| scope.node != at.parsed.root) {
            let Some(fact) = scope.fact(SCOPES) else { continue };
            let in_body = fact.get(Part::Body).is_none_or(|body| body.start_byte() <= at.node.start_byte());
            let hides_names = match fact.role {
                Role::Class => !(at.family() == Family::Python && is_innermost && in_body),
                Role::Record | Role::Extension => true,
                // Python works out defaults and annotations outside the function.
                Role::Function => at.family() == Family::Python && !in_body,
                Role::Namespace => at.family() == Family::C,
                _ => false,
            };
            is_innermost &= hides_names;
            let table = self.table(scope);
            let mut found = visible(table.get(name), at, !traits.hoists_locals && fact.role != Role::Namespace);
            found.retain(|binding| !hides_names || binding.role() == Role::TypeVariable);
            let mut symbols: Vec<_> = found.iter().map(Symbol::of).collect();
            if symbols.is_empty() && !hides_names {
                symbols = self.through_stars(scope, name, at);
            }
            let has_members = fact.role == Role::Class && in_body || fact.get(Part::Owner).is_some();
            if symbols.is_empty() && traits.implicit_this && has_members && in_body {
                symbols = self.guarded(scope.node, 0, || self.members(&self.enclosing_instance(at), name, at));
                symbols.retain(|symbol| symbol.binding().is_none_or(|binding| !self.is_constructor(binding)));
            }
            if !symbols.is_empty() {
                return symbols;
            }
        }
        let own = self.top_level(at.root(), name, at);
        if own.is_empty() { self.ambient(at, name) } else { own }
    }

    fn is_constructor(&self, binding: &Binding<'a>) -> bool {
        binding.role() == Role::Function
            && binding.part(Part::Returns).is_none()
            && binding.part(Part::Annotation).is_none()
    }

    /// A file's or a namespace's own declarations of a name, or else those that its star imports bring.
    pub(super) fn top_level(&self, scope: Site<'a>, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let mut own = visible(self.table(scope).get(name), at, false);
        if scope.family() == Family::Python {
            drop_overwritten(&mut own);
        }
        own.retain(|binding| self.is_in_reach(binding, at));
        if own.is_empty() { self.through_stars(scope, name, at) } else { own.iter().map(Symbol::of).collect() }
    }

    pub(super) fn followed(&self, symbol: Symbol<'a>) -> Vec<Symbol<'a>> {
        let Some(binding) = symbol.binding() else { return vec![symbol] };
        match &binding.origin {
            Origin::Import(import) => {
                // One statement binds several names, and one of them may lead through another.
                let question =
                    100 + import.local.bytes().fold(0u8, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte)) % 150;
                self.guarded(binding.site.node, question, || self.imported(binding.site, import))
            }
            Origin::Fact(_) => vec![symbol],
        }
    }

    /// What `this` is at a place.
    pub(super) fn enclosing_instance(&self, at: Site<'a>) -> Vec<Value<'a>> {
        // An object literal is `this` only to its own methods, and an arrow function has no `this` of its own.
        let mut is_in_method = false;
        for scope in at.ancestors() {
            let Some(fact) = scope.fact(SCOPES) else { continue };
            let first_parameter = scope.node.child_by_field_name("parameters").and_then(|list| list.named_child(0));
            let declared = first_parameter
                .filter(|first| scope.at(*first).text().starts_with("this:"))
                .and_then(|first| first.child_by_field_name("type"));
            if let Some(annotation) = declared {
                return super::resolver::instances(self.eval(scope.at(annotation), &Env::default()));
            }
            is_in_method |= matches!(scope.node.kind(), "method_definition" | "function_expression");
            let owner = fact.all(Part::Owner).last().map(|owner| scope.at(owner));
            match (fact.role, owner) {
                (Role::Class, _) => return vec![Value::Instance(scope, Env::default())],
                (Role::Record, _) if is_in_method => return vec![Value::Record(scope, Env::default())],
                (_, Some(owner)) if at.family() == Family::Ecma => {
                    return vec![Value::Owner(at.root(), owner.text().split('.').next().unwrap_or_default())];
                }
                (_, Some(owner)) => return super::resolver::instances(self.eval(owner, &Env::default())),
                // A plain `function` has a `this` of its own, which the code does not show.
                _ if scope.node.kind() == "function_declaration" => break,
                _ if scope.node.kind() == "function_expression"
                    && scope.node.parent().is_some_and(|parent| parent.kind() == "arguments") =>
                {
                    break;
                }
                _ => {}
            }
        }
        Vec::new()
    }
}

/// Those of one scope's bindings that a reference can mean.
fn visible<'a>(bindings: &[Rc<Binding<'a>>], at: Site<'a>, in_order: bool) -> Vec<Rc<Binding<'a>>> {
    let is_type = at.node.kind() == "type_identifier";
    let mut found: Vec<_> = bindings.iter().filter(|binding| !(is_type && binding.is_value())).cloned().collect();
    if in_order {
        let is_bound_here = |binding: &Rc<Binding<'a>>| {
            let end = binding.part(Part::Value).map_or(0, |value| value.node.end_byte()).max(binding.name.end_byte());
            !binding.is_value() || binding.name == at.node || end <= at.node.start_byte()
        };
        found.retain(is_bound_here);
        if let Some(last) = found.iter().rposition(|binding| binding.is_value()) {
            found = vec![found.swap_remove(last)];
        }
    }
    found
}

/// In Python a later definition replaces an earlier one, unless it is conditional, an overload, or wraps the earlier.
pub(super) fn drop_overwritten(bindings: &mut Vec<Rc<Binding<'_>>>) {
    let replaces = |binding: &Rc<Binding<'_>>| {
        let is_conditional = binding
            .site
            .node
            .path_from(binding.site.parsed.root)
            .iter()
            .any(|node| matches!(node.kind(), "if_statement" | "try_statement"));
        let wraps =
            binding.is_value() && binding.part(Part::Value).is_none_or(|value| mentions(value.text(), binding.name()));
        !is_conditional && !wraps && !binding.site.head().contains('@')
    };
    if bindings.len() > 1
        && !bindings.iter().any(|binding| binding.site.head().contains("overload"))
        && let Some(last) = bindings.iter().rposition(replaces)
    {
        bindings.drain(..last);
    }
}
