//! Finds a member of a value: in its class, in the blocks that extend the class, and in the base classes.

use std::rc::Rc;

use seed_edit::words::mentions;
use seed_grammars::{NodeExt, Part, Role};

use super::binding::Binding;
use super::resolver::{Question, Resolver};
use super::site::Site;
use super::value::{Env, Symbol, Value, Values};

const MAX_BASE_CLASSES: usize = 64;

/// A class, with the arguments of its type parameters.
type Class<'a> = (Site<'a>, Env<'a>);

impl<'a> Resolver<'a> {
    /// The members called `name` of any of `values`. `at` is the place that refers to the member.
    pub(super) fn members(&self, values: &[Value<'a>], name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let mut symbols: Vec<Symbol<'a>> = Vec::new();
        for symbol in values.iter().flat_map(|value| self.member(value, name, at)) {
            let is_same =
                |other: &Symbol<'a>| other.binding().zip(symbol.binding()).is_some_and(|(a, b)| Rc::ptr_eq(a, b));
            if !symbols.iter().any(is_same) {
                symbols.push(symbol);
            }
        }
        symbols
    }

    pub(super) fn member_values(&self, values: &[Value<'a>], name: &str, at: Site<'a>, env: &Env<'a>) -> Values<'a> {
        self.values_of(&self.members(values, name, at), env)
    }

    fn member(&self, value: &Value<'a>, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        match value {
            Value::Class(class, env) | Value::Instance(class, env) => {
                // Finding a method here avoids parsing the files of the base classes.
                let own = self.declared_members(*class, name, at);
                if own.iter().any(|binding| binding.role() == Role::Function) {
                    return with_env(&own, env);
                }
                self.inherited_member(&self.lineage(*class, env), name, at)
            }
            Value::Super(class) => self.inherited_member(&self.lineage(*class, &Env::default())[1..], name, at),
            Value::Record(record, env) => {
                let shorthand = record.node.named().into_iter().find(|node| record.at(*node).text() == name);
                match shorthand {
                    Some(node) => self.lookup(record.at(node), name),
                    None => with_env(self.table(*record).get(name), env),
                }
            }
            Value::Module(module) => self.module_member(*module, name, at),
            Value::Package(package) => package.semantics().package_member(self, package, name, at),
            Value::Owner(file, owner) => self.table(*file).methods_of(owner, name).iter().map(Symbol::of).collect(),
            Value::Function(..) | Value::List(_) | Value::Map(_) | Value::TypeOf(_) => Vec::new(),
        }
    }

    fn inherited_member(&self, lineage: &[Class<'a>], name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let mut found = first_in_lineage(lineage, |class| self.declared_members(class, name, at));
        let is_untyped = |symbol: &Symbol<'a>| {
            symbol.binding().is_some_and(|binding| binding.is_value() && binding.part(Part::Annotation).is_none())
        };
        // If no declaration gives a type, the assignments in methods may show one.
        if found.iter().all(is_untyped) {
            found.extend(first_in_lineage(lineage, |class| {
                if mentions(class.text(), name) { self.fields(class).get(name).to_vec() } else { Vec::new() }
            }));
        }
        found
    }

    /// The members that a class declares itself, and does not inherit.
    fn declared_members(&self, class: Site<'a>, name: &str, at: Site<'a>) -> Vec<Rc<Binding<'a>>> {
        let mut in_body = self.table(class).get(name).to_vec();
        in_body.retain(|binding| binding.role() != Role::TypeVariable);
        class.semantics().drop_overwritten(&mut in_body);
        class.semantics().class_members(self, class, name, at, in_body)
    }

    /// A class and its bases, in member lookup order. A shared base comes after all of its subclasses.
    pub(super) fn lineage(&self, class: Site<'a>, env: &Env<'a>) -> Vec<Class<'a>> {
        let mut lineage = vec![(class, env.clone())];
        for (base, env) in self.guarded(class.node, Question::BaseClasses, || self.base_classes(class, env)) {
            if base.node != class.node {
                lineage.retain(|(earlier, _)| earlier.node != base.node);
                lineage.push((base, env));
            }
        }
        lineage
    }

    /// The direct and indirect bases of a class, depth first, with repeats.
    fn base_classes(&self, class: Site<'a>, env: &Env<'a>) -> Vec<Class<'a>> {
        let mut base_nodes = Vec::new();
        for block in std::iter::once(class).chain(class.semantics().extension_blocks(self, class)) {
            if let Some(fact) = block.fact(&[Role::Class, Role::Extension]) {
                base_nodes.extend(fact.all(Part::Base));
            }
        }
        let direct = base_nodes.into_iter().flat_map(|base| self.eval(class.at(base), env));
        let lineage_of = |base| match base {
            Value::Class(base, env) => self.lineage(base, &env),
            _ => Vec::new(),
        };
        direct.flat_map(lineage_of).take(MAX_BASE_CLASSES).collect()
    }
}

/// The members that `members_of` finds in the first class that has any.
fn first_in_lineage<'a>(
    lineage: &[Class<'a>],
    members_of: impl Fn(Site<'a>) -> Vec<Rc<Binding<'a>>>,
) -> Vec<Symbol<'a>> {
    for (class, env) in lineage {
        let members = members_of(*class);
        if !members.is_empty() {
            return with_env(&members, env);
        }
    }
    Vec::new()
}

fn with_env<'a>(bindings: &[Rc<Binding<'a>>], env: &Env<'a>) -> Vec<Symbol<'a>> {
    bindings.iter().map(|binding| Symbol::Bound(binding.clone(), env.clone())).collect()
}
