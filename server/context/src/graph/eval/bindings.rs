//! The value of a declared name.

use seed_edit::words::words;
use seed_grammars::{NodeExt, Part, Role};

use crate::graph::binding::Binding;
use crate::graph::resolver::{Question, Resolver};
use crate::graph::site::Site;
use crate::graph::value::{Env, MAX_VALUES, Symbol, Value, Values, instances, items};

impl<'a> Resolver<'a> {
    /// The values of `symbols`. If an annotation gives a value, the symbols without annotations are ignored.
    pub(in crate::graph) fn values_of(&self, symbols: &[Symbol<'a>], env: &Env<'a>) -> Values<'a> {
        let is_annotated =
            |symbol: &&Symbol<'a>| symbol.binding().is_some_and(|binding| binding.part(Part::Annotation).is_some());
        let values = |symbol: &Symbol<'a>| match symbol {
            Symbol::Bound(binding, own_env) => self.value_of(binding, if own_env.is_empty() { env } else { own_env }),
            Symbol::Anonymous(value) => vec![value.clone()],
        };
        let declared: Values<'a> = symbols.iter().filter(is_annotated).take(MAX_VALUES).flat_map(values).collect();
        if !declared.is_empty() {
            return declared;
        }
        symbols.iter().filter(|symbol| !is_annotated(symbol)).take(MAX_VALUES).flat_map(values).collect()
    }

    pub(super) fn value_of(&self, binding: &Binding<'a>, env: &Env<'a>) -> Values<'a> {
        let site = binding.site;
        let semantics = site.semantics();
        let mut values = self.guarded(binding.name, Question::BindingValue, || match binding.role() {
            Role::Class => vec![Value::Class(site, env.clone())],
            Role::Function if semantics.is_getter(site) => self.returned_by(site, env),
            Role::Function | Role::Lambda => self.function_value(binding, env),
            Role::Namespace if binding.part(Part::Body).is_some() => vec![Value::Module(site)],
            Role::Namespace => semantics.out_of_line_module(self, binding).into_iter().collect(),
            Role::TypeVariable => match env.iter().find(|(variable, _)| *variable == binding.name.id()) {
                Some((_, argument)) => argument.clone(),
                None => self.assigned_value(binding, env),
            },
            Role::Alias => self.assigned_value(binding, env),
            _ => self.destructured(binding, self.variable_value(binding, env), env),
        });
        if semantics.methods_can_be_assigned()
            && self.table(site.root()).detached_methods.iter().any(|(owner, _)| *owner == binding.name())
        {
            values.push(Value::Owner(site.root(), binding.name()));
        }
        values
    }

    fn assigned_value(&self, binding: &Binding<'a>, env: &Env<'a>) -> Values<'a> {
        binding.part(Part::Value).map(|value| self.eval(value, env)).unwrap_or_default()
    }

    fn function_value(&self, binding: &Binding<'a>, env: &Env<'a>) -> Values<'a> {
        let Some(value) = binding.part(Part::Value) else { return vec![Value::Function(binding.site, env.clone())] };
        // In `const f: Handler = () => …`, the annotation says more than the function does.
        if let Some(annotation) = binding.site.field("type") {
            let declared = instances(self.eval(annotation, env));
            if !declared.is_empty() {
                return declared;
            }
        }
        self.eval(value, env)
    }

    /// The value of a variable or a parameter, before any destructuring.
    fn variable_value(&self, binding: &Binding<'a>, env: &Env<'a>) -> Values<'a> {
        if let Some(annotation) = binding.part(Part::Annotation)
            && !matches!(words(annotation.text()).last(), Some("var" | "auto" | "Final" | "TypeAlias"))
        {
            return instances(self.eval(annotation, env));
        }
        match binding.role() {
            Role::Element => self.iterated(self.assigned_value(binding, env)),
            Role::Parameter => {
                let implied = self.implied_parameter(binding);
                if implied.is_empty() { self.assigned_value(binding, env) } else { implied }
            }
            _ => self.assigned_value(binding, env),
        }
    }

    /// The part of `whole` that the binding's pattern gives to its name.
    fn destructured(&self, binding: &Binding<'a>, whole: Values<'a>, env: &Env<'a>) -> Values<'a> {
        let Some(pattern) = binding.part(Part::Pattern) else { return whole };
        let member = |values: &Values<'a>, key: Site<'a>| self.member_values(values, key.text(), key, env);
        let mut values = whole;
        for node in binding.name.path_from(pattern.node) {
            let site = pattern.at(node);
            values = match node.kind() {
                "shorthand_property_identifier_pattern" | "shorthand_field_identifier" => member(&values, site),
                "pair_pattern" | "field_pattern" => match site.field("key").or(site.field("name")) {
                    Some(key) if key.node != binding.name => member(&values, key),
                    _ => values,
                },
                "array_pattern" => items(values),
                "tuple_struct_pattern" if !matches!(words(site.text()).next(), Some("Some" | "Ok")) => Vec::new(),
                "pattern_list" | "tuple_pattern" | "list_pattern" | "rest_pattern" | "slice_pattern" | "tuple"
                | "list" => Vec::new(),
                _ => values,
            };
        }
        values
    }
}
