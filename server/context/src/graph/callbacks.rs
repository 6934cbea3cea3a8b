//! The type of a parameter that declares none: `self`, or one of a callback whose place says what it is given.

use seed_grammars::{Family, NodeExt, Part, Role};

use super::resolver::{Env, Resolver, Site, Value, Values, instances, items};
use super::table::Binding;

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
        let mut around = parameter.site.at(parameter.name).ancestors();
        let Some(function) = around.find(|site| site.fact(&[Role::Function, Role::Lambda]).is_some()) else {
            return Vec::new();
        };
        let own = self.table(function);
        let Some(index) =
            own.parameters.iter().rposition(|other| other.name.start_byte() <= parameter.name.start_byte())
        else {
            return Vec::new();
        };
        if function.family() == Family::Python {
            let outer = around.find_map(|site| site.fact(&[Role::Function, Role::Class]).map(|fact| (fact.role, site)));
            let is_receiver =
                index == 0 && function.node.kind() != "lambda" && !function.head().contains("staticmethod");
            return match outer {
                Some((Role::Class, class)) if is_receiver && parameter.name() == "cls" => {
                    vec![Value::Class(class, Env::default())]
                }
                Some((Role::Class, class)) if is_receiver => vec![Value::Instance(class, Env::default())],
                _ => Vec::new(),
            };
        }
        let expected = self.signatures(&self.expected(function));
        let declared = expected
            .iter()
            .map(|(signature, env)| self.parameter_type(*signature, index, env))
            .find(|found| !found.is_empty());
        declared.or_else(|| self.list_item_for(function).filter(|_| index == 0)).unwrap_or_default()
    }

    fn parameter_type(&self, function: Site<'a>, index: usize, env: &Env<'a>) -> Values<'a> {
        let annotation =
            self.table(function).parameters.get(index).and_then(|parameter| parameter.part(Part::Annotation));
        annotation.map_or(Vec::new(), |annotation| instances(self.eval(annotation, env)))
    }

    /// As in `carts.forEach(cart => …)`.
    fn list_item_for(&self, callback: Site<'a>) -> Option<Values<'a>> {
        let call = callback.ancestors().nth(1)?;
        let fact = call.fact(&[Role::Call])?;
        let method = fact.get(Part::Callee).map_or(Some(fact), |callee| call.at(callee).fact(&[Role::Member]))?;
        let list = call.at(method.get(Part::Object)?);
        ITEM_CALLBACKS
            .contains(&call.at(method.get(Part::Property)?).text())
            .then(|| items(self.eval(list, &Env::default())))
    }

    /// The type that its place demands of an expression.
    fn expected(&self, at: Site<'a>) -> Values<'a> {
        let Some(parent) = at.ancestors().next() else { return Vec::new() };
        let none = Env::default();
        self.guarded(at.node, 3, || match parent.node.kind() {
            "arguments" | "argument_list" => {
                let index =
                    parent.node.named().iter().filter(|node| !node.is_comment()).position(|node| *node == at.node);
                let call =
                    parent.ancestors().next().and_then(|call| Some((call, call.fact(&[Role::Call, Role::New])?)));
                let callees = call.map(|(call, fact)| self.callees(call, &fact, &none)).unwrap_or_default();
                let types = self
                    .signatures(&callees)
                    .into_iter()
                    .flat_map(|(function, env)| self.parameter_type(function, index.unwrap_or(0), &env));
                types.take(super::resolver::MAX_VALUES).collect()
            }
            "return_statement" | "arrow_function" => {
                let function = at.ancestors().find(|site| site.fact(&[Role::Function, Role::Lambda]).is_some());
                let implied = |function| {
                    self.signatures(&self.expected(function))
                        .iter()
                        .flat_map(|(f, env)| self.declared_result(*f, env))
                        .flatten()
                        .collect()
                };
                function.map_or(Vec::new(), |function| {
                    self.declared_result(function, &none).unwrap_or_else(|| implied(function))
                })
            }
            "pair" | "object" => {
                let (record, key) = match parent.node.child_by_field_name("key") {
                    Some(key) => (parent.ancestors().next(), Some(key)),
                    None => (Some(parent), at.node.child_by_field_name("name")),
                };
                let member = |(record, key)| self.members(&self.expected(record), at.at(key).text(), at);
                self.values_of(&record.zip(key).map(member).unwrap_or_default(), &none)
            }
            "parenthesized_expression" | "ternary_expression" | "binary_expression" => self.expected(parent),
            "assignment_expression" => {
                parent.node.child_by_field_name("left").map_or(Vec::new(), |left| self.eval(at.at(left), &none))
            }
            _ => parent
                .node
                .child_by_field_name("type")
                .map_or(Vec::new(), |annotation| instances(self.eval(at.at(annotation), &none))),
        })
    }

    /// The functions that run when these values are called.
    pub(super) fn signatures(&self, values: &[Value<'a>]) -> Vec<(Site<'a>, Env<'a>)> {
        let named = |value: &Value<'a>, name: Option<&str>, at: Site<'a>| {
            let found = name.map(|name| self.members(std::slice::from_ref(value), name, at)).unwrap_or_default();
            self.values_of(&found, &Env::default())
        };
        let of = |value: &Value<'a>| match value {
            Value::Class(class, _) => named(value, class.parsed.language.traits.constructor, *class),
            Value::Instance(class, _) if class.family() == Family::Python => named(value, Some("__call__"), *class),
            Value::Instance(class, env) | Value::Record(class, env) => {
                let declared = self.lineage(*class, env).into_iter().flat_map(|(class, env)| {
                    let members = class.node.child_by_field_name("body").unwrap_or(class.node).named();
                    members
                        .into_iter()
                        .filter(|member| member.kind() == "call_signature")
                        .map(move |member| Value::Function(class.at(member), env.clone()))
                });
                declared.collect()
            }
            Value::Module(file) => named(value, Some("default"), *file),
            other => vec![other.clone()],
        };
        values
            .iter()
            .flat_map(of)
            .filter_map(|value| if let Value::Function(site, env) = value { Some((site, env)) } else { None })
            .collect()
    }
}
