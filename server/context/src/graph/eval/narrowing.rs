//! The type that a condition gives a variable, as in `if isinstance(item, Cart):`.

use seed_grammars::{NodeExt, Part, Role};

use crate::graph::resolver::{Question, Resolver};
use crate::graph::site::Site;
use crate::graph::value::{Env, Value, Values, instances};

impl<'a> Resolver<'a> {
    /// The type from the nearest enclosing condition that tests `name`. An `else` branch is not narrowed.
    pub(super) fn narrowed_type(&self, name: Site<'a>) -> Values<'a> {
        let language = name.parsed.language;
        for ancestor in name.ancestors().take_while(|ancestor| !language.may_be(ancestor.node, &[Role::Class])) {
            if let Some((condition, branch)) = condition_and_branch(ancestor)
                && branch.node.byte_range().contains(&name.node.start_byte())
            {
                let types = self.type_if_true(condition, name.text());
                if !types.is_empty() {
                    return types;
                }
            }
        }
        Vec::new()
    }

    /// The type that `name` has when `condition` is true.
    fn type_if_true(&self, condition: Site<'a>, name: &str) -> Values<'a> {
        self.guarded(condition.node, Question::NarrowedType, || {
            if condition.node.kind() == "parenthesized_expression"
                && let Some(inner) = condition.node.named_child(0)
            {
                return self.type_if_true(condition.at(inner), name);
            }
            if let Some((left, right)) = conjunction(condition) {
                return [left, right].into_iter().flat_map(|side| self.type_if_true(side, name)).collect();
            }
            if condition.field("operator").is_some_and(|operator| operator.text() == "instanceof") {
                return match (condition.field("left"), condition.field("right")) {
                    (Some(left), Some(class)) if left.text() == name => instances(self.eval(class, &Env::default())),
                    _ => Vec::new(),
                };
            }
            let Some(call) = condition.fact(&[Role::Call]) else { return Vec::new() };
            match call.get(Part::Arguments).map(|list| list.named()).unwrap_or_default()[..] {
                [subject, ..] if condition.at(subject).text() != name => Vec::new(),
                [_, class] if condition.text().starts_with("isinstance") => {
                    instances(self.eval(condition.at(class), &Env::default()))
                }
                [_] => {
                    let callees = self.callees(condition, &call, &Env::default());
                    callees.into_iter().filter_map(|callee| self.predicate_type(callee)).flatten().collect()
                }
                _ => Vec::new(),
            }
        })
    }

    /// The type that a TypeScript type guard asserts, such as `Cart` in `value is Cart`.
    fn predicate_type(&self, callee: Value<'a>) -> Option<Values<'a>> {
        let Value::Function(function, env) = callee else { return None };
        let mut predicate = function.field("return_type")?;
        if predicate.node.kind() != "type_predicate" {
            predicate = function.at(predicate.node.named_child(0).filter(|node| node.kind() == "type_predicate")?);
        }
        Some(instances(self.eval(predicate.field("type")?, &env)))
    }
}

/// A node's condition, and the code that runs only if the condition is true.
fn condition_and_branch(site: Site<'_>) -> Option<(Site<'_>, Site<'_>)> {
    match site.node.kind() {
        "if_statement" | "elif_clause" | "ternary_expression" => site.field("condition").zip(site.field("consequence")),
        "conditional_expression" => Some((site.at(site.node.named_child(1)?), site.at(site.node.named_child(0)?))),
        _ => conjunction(site),
    }
}

/// The two operands of an `and`.
fn conjunction(site: Site<'_>) -> Option<(Site<'_>, Site<'_>)> {
    match site.field("operator")?.node.kind() {
        "and" | "&&" => site.field("left").zip(site.field("right")),
        _ => None,
    }
}
