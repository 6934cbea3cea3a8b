//! The type of a parameter that has no annotation, worked out from where its function is used.

use seed_grammars::{NodeExt, Part, Role};

use crate::graph::binding::Binding;
use crate::graph::resolver::{Question, Resolver};
use crate::graph::site::Site;
use crate::graph::value::{Env, MAX_VALUES, Values, instances, items};

/// Library methods that pass each item of a list to a callback.
const ITEM_CALLBACKS: [&str; 12] = [
    "forEach",
    "map",
    "filter",
    "find",
    "findIndex",
    "some",
    "every",
    "flatMap",
    "for_each",
    "filter_map",
    "any",
    "all",
];

impl<'a> Resolver<'a> {
    pub(super) fn implied_parameter(&self, parameter: &Binding<'a>) -> Values<'a> {
        let Some(function) = enclosing_function(parameter.site.at(parameter.name)) else { return Vec::new() };
        let start = parameter.name.start_byte();
        let table = self.table(function);
        let Some(index) = table.parameters.iter().rposition(|other| other.name.start_byte() <= start) else {
            return Vec::new();
        };
        function.semantics().implied_parameter(self, function, index, parameter.name())
    }

    /// The value that a callback receives as its parameter number `index`.
    pub(in crate::graph) fn callback_parameter(&self, callback: Site<'a>, index: usize) -> Values<'a> {
        for (signature, env) in self.signatures(&self.expected_type(callback)) {
            let declared = self.parameter_type(signature, index, &env);
            if !declared.is_empty() {
                return declared;
            }
        }
        match self.list_items_passed_to(callback) {
            Some(items) if index == 0 => items,
            _ => Vec::new(),
        }
    }

    fn parameter_type(&self, function: Site<'a>, index: usize, env: &Env<'a>) -> Values<'a> {
        let annotation =
            self.table(function).parameters.get(index).and_then(|parameter| parameter.part(Part::Annotation));
        annotation.map_or(Vec::new(), |annotation| instances(self.eval(annotation, env)))
    }

    /// The items of `carts`, for the callback in `carts.forEach(cart => …)`.
    fn list_items_passed_to(&self, callback: Site<'a>) -> Option<Values<'a>> {
        let call = callback.ancestors().nth(1)?;
        let (list, method) = call.method_call(&call.fact(&[Role::Call])?)?;
        ITEM_CALLBACKS.contains(&method).then(|| items(self.eval(list, &Env::default())))
    }

    /// The type that the surrounding code expects an expression to have.
    fn expected_type(&self, at: Site<'a>) -> Values<'a> {
        let Some(parent) = at.ancestors().next() else { return Vec::new() };
        let eval_field = |name| parent.field(name).map(|field| self.eval(field, &Env::default())).unwrap_or_default();
        self.guarded(at.node, Question::ExpectedType, || match parent.node.kind() {
            "arguments" | "argument_list" => self.expected_argument(at, parent),
            "return_statement" | "arrow_function" => self.expected_result(at),
            "pair" | "object" => self.expected_property(at, parent),
            "parenthesized_expression" | "ternary_expression" | "binary_expression" => self.expected_type(parent),
            "assignment_expression" => eval_field("left"),
            _ => instances(eval_field("type")),
        })
    }

    fn expected_argument(&self, argument: Site<'a>, list: Site<'a>) -> Values<'a> {
        let Some(call) = list.ancestors().next() else { return Vec::new() };
        let Some(fact) = call.fact(&[Role::Call, Role::New]) else { return Vec::new() };
        let mut arguments = list.node.named().into_iter().filter(|node| !node.is_comment());
        let index = arguments.position(|node| node == argument.node).unwrap_or(0);
        self.signatures(&self.callees(call, &fact, &Env::default()))
            .into_iter()
            .flat_map(|(function, env)| self.parameter_type(function, index, &env))
            .take(MAX_VALUES)
            .collect()
    }

    fn expected_result(&self, result: Site<'a>) -> Values<'a> {
        let Some(function) = enclosing_function(result) else { return Vec::new() };
        if let Some(declared) = self.declared_result(function, &Env::default()) {
            return declared;
        }
        let signatures = self.signatures(&self.expected_type(function));
        signatures.iter().filter_map(|(signature, env)| self.declared_result(*signature, env)).flatten().collect()
    }

    /// `parent` is the `key: value` pair around `value`, or the object literal if `value` is a method.
    fn expected_property(&self, value: Site<'a>, parent: Site<'a>) -> Values<'a> {
        let (record, key) = match parent.field("key") {
            Some(key) => (parent.ancestors().next(), Some(key)),
            None => (Some(parent), value.field("name")),
        };
        let (Some(record), Some(key)) = (record, key) else { return Vec::new() };
        self.member_values(&self.expected_type(record), key.text(), value, &Env::default())
    }
}

fn enclosing_function(site: Site<'_>) -> Option<Site<'_>> {
    site.ancestors().find(|ancestor| ancestor.has_role(&[Role::Function, Role::Lambda]))
}
