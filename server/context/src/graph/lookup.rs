//! Finds the declaration of a bare name: first in the enclosing scopes, then through the imports.

use std::rc::Rc;

use seed_grammars::{Fact, Part, Role};

use super::binding::Binding;
use super::resolver::{Question, Resolver};
use super::site::Site;
use super::table::SCOPES;
use super::value::{Env, Symbol, Value, Values, instances};

impl<'a> Resolver<'a> {
    /// What `name` refers to at `at`, after following imports.
    pub(super) fn lookup(&self, at: Site<'a>, name: &str) -> Vec<Symbol<'a>> {
        self.follow_imports(self.declarations(at, name))
    }

    /// The innermost declarations of `name`. An import counts as a declaration, and is not followed.
    pub(super) fn declarations(&self, at: Site<'a>, name: &str) -> Vec<Symbol<'a>> {
        let traits = at.parsed.language.traits;
        let mut is_innermost = true;
        for scope in at.ancestors().filter(|scope| !scope.is_root()) {
            let Some(fact) = scope.fact(SCOPES) else { continue };
            let in_body = fact.get(Part::Body).is_none_or(|body| body.start_byte() <= at.node.start_byte());
            let hides_names = hides_names(scope, &fact, is_innermost, in_body);
            is_innermost &= hides_names;
            let in_order = !traits.hoists_locals && fact.role != Role::Namespace;
            let mut bindings = candidates(self.table(scope).get(name), at, in_order);
            bindings.retain(|binding| !hides_names || binding.role() == Role::TypeVariable);
            let mut symbols: Vec<_> = bindings.iter().map(Symbol::of).collect();
            if symbols.is_empty() && !hides_names {
                symbols = self.through_stars(scope, name, at);
            }
            let has_members = fact.role == Role::Class || fact.get(Part::Owner).is_some();
            if symbols.is_empty() && traits.implicit_this && has_members && in_body {
                symbols = self.implicit_members(scope, name, at);
            }
            if !symbols.is_empty() {
                return symbols;
            }
        }
        let in_file = self.top_level(at.root(), name, at);
        if in_file.is_empty() { at.semantics().implicit_import(self, at, name) } else { in_file }
    }

    /// The members of `this` that a bare name refers to.
    fn implicit_members(&self, scope: Site<'a>, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let mut members =
            self.guarded(scope.node, Question::ImplicitMember, || self.members(&self.enclosing_instance(at), name, at));
        // A constructor has the name of its class, and the bare name means the class.
        members.retain(|symbol| symbol.binding().is_none_or(|binding| !is_constructor(binding)));
        members
    }

    /// The declarations of `name` in a file or a namespace, or else in its star imports.
    pub(super) fn top_level(&self, scope: Site<'a>, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let mut own = candidates(self.table(scope).get(name), at, false);
        scope.semantics().drop_overwritten(&mut own);
        own.retain(|binding| self.is_visible(binding, at));
        if own.is_empty() { self.through_stars(scope, name, at) } else { own.iter().map(Symbol::of).collect() }
    }

    /// The value of `this` at `at`.
    pub(super) fn enclosing_instance(&self, at: Site<'a>) -> Values<'a> {
        // An object literal is `this` only in its own methods. An arrow function is not a method.
        let mut is_in_method = false;
        for scope in at.ancestors() {
            let Some(fact) = scope.fact(SCOPES) else { continue };
            if let Some(annotation) = this_annotation(scope) {
                return instances(self.eval(annotation, &Env::default()));
            }
            is_in_method |= matches!(scope.node.kind(), "method_definition" | "function_expression");
            match (fact.role, fact.all(Part::Owner).last()) {
                (Role::Class, _) => return vec![Value::Instance(scope, Env::default())],
                (Role::Record, _) if is_in_method => return vec![Value::Record(scope, Env::default())],
                (_, Some(owner)) => return at.semantics().receiver_of_detached_method(self, scope.at(owner)),
                _ if caller_supplies_this(scope) => break,
                _ => {}
            }
        }
        Vec::new()
    }
}

/// Whether a bare name inside `scope` skips the scope's own bindings. Type parameters are never skipped.
fn hides_names(scope: Site<'_>, fact: &Fact<'_>, is_innermost: bool, in_body: bool) -> bool {
    let semantics = scope.semantics();
    match fact.role {
        Role::Class => !(semantics.class_body_sees_members() && is_innermost && in_body),
        Role::Record | Role::Extension => true,
        Role::Function => semantics.evaluates_signature_outside_function() && !in_body,
        // The enclosing scope's table has these names too, and checks their visibility.
        Role::Namespace => semantics.is_transparent_scope(Role::Namespace),
        _ => false,
    }
}

fn is_constructor(binding: &Binding<'_>) -> bool {
    binding.role() == Role::Function
        && binding.part(Part::Returns).is_none()
        && binding.part(Part::Annotation).is_none()
}

/// The type in TypeScript's `function (this: Cart)`.
fn this_annotation(function: Site<'_>) -> Option<Site<'_>> {
    let first = function.at(function.field("parameters")?.node.named_child(0)?);
    if first.text().starts_with("this:") { first.field("type") } else { None }
}

/// In a plain `function` or a callback, `this` depends on the caller and is unknown.
fn caller_supplies_this(function: Site<'_>) -> bool {
    match function.node.kind() {
        "function_declaration" => true,
        "function_expression" => function.node.parent().is_some_and(|parent| parent.kind() == "arguments"),
        _ => false,
    }
}

/// The bindings of one scope that `at` can refer to. With `in_order`, a variable is bound only after its declaration.
fn candidates<'a>(bindings: &[Rc<Binding<'a>>], at: Site<'a>, in_order: bool) -> Vec<Rc<Binding<'a>>> {
    let is_type = at.node.kind() == "type_identifier";
    let mut found: Vec<_> = bindings.iter().filter(|binding| !(is_type && binding.is_value())).cloned().collect();
    if in_order {
        found.retain(|binding| {
            let end = binding.part(Part::Value).map_or(0, |value| value.node.end_byte()).max(binding.name.end_byte());
            !binding.is_value() || binding.name == at.node || end <= at.node.start_byte()
        });
        if let Some(last) = found.iter().rposition(|binding| binding.is_value()) {
            found = vec![found.swap_remove(last)];
        }
    }
    found
}
