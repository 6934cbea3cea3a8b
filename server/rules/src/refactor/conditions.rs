//! Writing conditions: joined, negated, or as a value.

use seed_grammars::{Node, Role};

use super::Rewriter;
use crate::syntax::{children, field, unparenthesized};

const LOOSER_THAN_AND: [&str; 9] = [
    "conditional_expression",
    "lambda",
    "named_expression",
    "ternary_expression",
    "assignment_expression",
    "augmented_assignment_expression",
    "sequence_expression",
    "arrow_function",
    "yield",
];

impl<'a> Rewriter<'_, 'a> {
    /// The operator of a comparison with two sides, or of another binary or unary expression.
    fn operator(&self, node: Node<'a>) -> &'a str {
        match (node.kind(), &children(node)[..]) {
            ("comparison_operator", [left, right]) => self.file.text[left.end_byte()..right.start_byte()].trim(),
            ("not_operator", _) => "not",
            _ => field(node, "operator").map_or("", |operator| self.text(operator)),
        }
    }

    /// As one side of an `and`.
    pub(super) fn conjunct(&self, test: Node<'a>) -> String {
        let test = unparenthesized(test);
        let is_loose = LOOSER_THAN_AND.iter().any(|kind| test.kind().starts_with(kind))
            || matches!(self.operator(test), "or" | "||" | "??");
        if is_loose { format!("({})", self.text(test)) } else { self.text(test).to_owned() }
    }

    /// Of a type whose comparisons are the built-in ones. A float may be NaN, which no ordering holds for.
    fn is_plain(&self, node: Node<'a>, types: &[&str]) -> bool {
        let is_builtin = |name: &str| self.names.bindings(node, name).is_empty();
        match node.kind() {
            "integer" | "string" => true,
            "call" => field(node, "function").is_some_and(|function| self.text(function) == "len" && is_builtin("len")),
            "identifier" => {
                matches!(&self.names.bindings(node, self.text(node))[..], [bound] if bound.role == Role::Parameter && bound.annotation.is_some_and(|annotation| types.contains(&self.text(annotation))))
            }
            _ => false,
        }
    }

    /// For use as a test, where only its truth counts.
    pub(super) fn negated(&self, test: Node<'a>) -> String {
        let test = unparenthesized(test);
        let (operator, sides) = (self.operator(test), children(test));
        let all_plain = |types: &[&str]| self.is_python && sides.iter().all(|side| self.is_plain(*side, types));
        let opposite = match operator {
            "not" | "!" => return sides.first().map_or("", |inner| self.text(unparenthesized(*inner))).to_owned(),
            "is" => "is not",
            "is not" => "is",
            "in" if self.is_python => "not in",
            "not in" => "in",
            "===" => "!==",
            "!==" => "===",
            "==" | "!=" if !self.is_python || all_plain(&["int", "str", "float"]) => {
                if operator == "==" {
                    "!="
                } else {
                    "=="
                }
            }
            "<" | "<=" | ">" | ">=" if all_plain(&["int", "str"]) => {
                [("<", ">="), ("<=", ">"), (">", "<="), (">=", "<")]
                    .into_iter()
                    .find(|pair| pair.0 == operator)
                    .map_or("", |pair| pair.1)
            }
            _ => "",
        };
        let is_atom = matches!(
            test.kind(),
            "identifier"
                | "attribute"
                | "call"
                | "subscript"
                | "member_expression"
                | "call_expression"
                | "subscript_expression"
        );
        match (&sides[..], if self.is_python { "not " } else { "!" }) {
            ([left, right], _) if !opposite.is_empty() => {
                format!("{} {opposite} {}", self.text(*left), self.text(*right))
            }
            (_, not) if is_atom => format!("{not}{}", self.text(test)),
            (_, not) => format!("{not}({})", self.text(test)),
        }
    }

    fn is_boolean(&self, node: Node<'a>) -> bool {
        let node = unparenthesized(node);
        let sides = children(node);
        match self.operator(node) {
            "not" | "!" | "is" | "is not" | "in" | "not in" | "instanceof" | "===" | "!==" => true,
            "and" | "or" | "&&" | "||" => sides.iter().all(|side| self.is_boolean(*side)),
            // Python's comparisons give whatever a class makes them give, such as an array.
            "==" | "!=" | "<" | "<=" | ">" | ">=" => {
                !self.is_python || sides.iter().all(|side| self.is_plain(*side, &["int", "str", "float"]))
            }
            _ => {
                self.is_python
                    && field(node, "function").is_some_and(|name| {
                        matches!(self.text(name), "isinstance" | "hasattr" | "callable" | "any" | "all")
                            && self.names.bindings(node, self.text(name)).is_empty()
                    })
            }
        }
    }

    /// An expression that is exactly true when the test's truth is `when`, and exactly false otherwise.
    pub(super) fn as_value(&self, test: Node<'a>, when: bool) -> Option<String> {
        let test = unparenthesized(test);
        let convert = if self.is_python { "bool" } else { "Boolean" };
        let converted =
            |inner: &str| self.names.bindings(test, convert).is_empty().then(|| format!("{convert}({inner})"));
        match (when, children(test).first()) {
            _ if matches!(test.kind(), "sequence_expression" | "named_expression") => None,
            (true, _) if self.is_boolean(test) => Some(self.text(test).to_owned()),
            (true, _) => converted(self.text(test)),
            (false, Some(inner)) if matches!(self.operator(test), "not" | "!") => self.as_value(*inner, true),
            (false, _) => Some(self.negated(test)),
        }
    }
}
