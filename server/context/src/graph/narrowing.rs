//! The type that a condition has just established, as in `if isinstance(item, Cart):`.

use seed_grammars::{NodeExt, Part, Role};

use super::resolver::{Env, Resolver, Site, Value, Values, instances};

impl<'a> Resolver<'a> {
    /// What the nearest test around a name says that it is. Only the branch where the test held counts.
    pub(super) fn narrowed(&self, name: Site<'a>) -> Values<'a> {
        let holds_here = |around: Site<'a>| {
            let (test, branch) = match around.node.kind() {
                "if_statement" | "elif_clause" | "ternary_expression" => {
                    (around.node.child_by_field_name("condition")?, around.node.child_by_field_name("consequence")?)
                }
                "conditional_expression" => (around.node.named_child(1)?, around.node.named_child(0)?),
                _ => conjunction(around)?,
            };
            branch
                .byte_range()
                .contains(&name.node.start_byte())
                .then(|| self.established(around.at(test), name.text()))
        };
        let within_function =
            name.ancestors().take_while(|around| !around.parsed.language.may_be(around.node, &[Role::Class]));
        within_function.filter_map(holds_here).find(|types| !types.is_empty()).unwrap_or_default()
    }

    fn established(&self, test: Site<'a>, name: &str) -> Values<'a> {
        let none = Env::default();
        let field = |field: &str| test.node.child_by_field_name(field).map(|node| test.at(node));
        self.guarded(test.node, 6, || {
            if let Some(inner) = test.node.named_child(0).filter(|_| test.node.kind() == "parenthesized_expression") {
                return self.established(test.at(inner), name);
            }
            if let Some(sides) = conjunction(test) {
                return [sides.0, sides.1].into_iter().flat_map(|side| self.established(test.at(side), name)).collect();
            }
            if field("operator").is_some_and(|operator| operator.text() == "instanceof") {
                let class = field("right").filter(|_| field("left").is_some_and(|left| left.text() == name));
                return class.map_or(Vec::new(), |class| instances(self.eval(class, &none)));
            }
            let Some(call) = test.fact(&[Role::Call]) else { return Vec::new() };
            match call.get(Part::Arguments).map(|list| list.named()).unwrap_or_default()[..] {
                [subject, ..] if test.at(subject).text() != name => Vec::new(),
                [_, class] if test.text().starts_with("isinstance") => instances(self.eval(test.at(class), &none)),
                // TypeScript's `value is Cart`.
                [_] => {
                    let asserted = |callee: Value<'a>| {
                        let Value::Function(function, env) = callee else { return None };
                        let predicate = function.node.child_by_field_name("return_type")?;
                        let predicate = [Some(predicate), predicate.named_child(0)]
                            .into_iter()
                            .flatten()
                            .find(|node| node.kind() == "type_predicate")?;
                        Some(instances(self.eval(function.at(predicate.child_by_field_name("type")?), &env)))
                    };
                    self.callees(test, &call, &none).into_iter().filter_map(asserted).flatten().collect()
                }
                _ => Vec::new(),
            }
        })
    }
}

/// The two sides of an `and`.
fn conjunction<'a>(site: Site<'a>) -> Option<(seed_grammars::Node<'a>, seed_grammars::Node<'a>)> {
    let field = |field: &str| site.node.child_by_field_name(field);
    field("operator").filter(|operator| matches!(operator.kind(), "and" | "&&"))?;
    field("left").zip(field("right"))
}
