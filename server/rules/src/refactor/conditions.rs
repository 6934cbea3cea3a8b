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

    /// Writes a test as one side of an `and`, with parentheses if it needs them.
    pub(super) fn conjunct(&self, test: Node<'a>) -> String {
        let test = unparenthesized(test);
        let is_loose = LOOSER_THAN_AND.iter().any(|kind| test.kind().starts_with(kind))
            || matches!(self.operator(test), "or" | "||" | "??");
        if is_loose { format!("({})", self.text(test)) } else { self.text(test).to_owned() }
    }

    /// Whether a value is known to have one of the built-in `types`, whose comparisons cannot be redefined.
    fn is_plain(&self, node: Node<'a>, types: &[&str]) -> bool {
        let is_builtin = |name: &str| self.names.bindings(node, name).is_empty();
        match node.kind() {
            "integer" | "string" => true,
            "call" => field(node, "function").is_some_and(|function| self.text(function) == "len" && is_builtin("len")),
            "identifier" => {
                let bindings = self.names.bindings(node, self.text(node));
                let [bound] = &bindings[..] else { return false };
                bound.role == Role::Parameter
                    && bound.annotation.is_some_and(|annotation| types.contains(&self.text(annotation)))
            }
            _ => false,
        }
    }

    /// The opposite of a test. The result is valid only as a condition, since it may not be a boolean.
    pub(super) fn negated(&self, test: Node<'a>) -> String {
        let test = unparenthesized(test);
        let (operator, sides) = (self.operator(test), children(test));
        let all_plain =
            |types: &[&str]| self.dialect.overloads_comparisons && sides.iter().all(|side| self.is_plain(*side, types));
        let has_plain_equality = || !self.dialect.overloads_comparisons || all_plain(&["int", "str", "float"]);
        // Floats are left out, because every ordering is false for NaN.
        let is_ordered = || all_plain(&["int", "str"]);
        let opposite = match operator {
            "not" | "!" => return sides.first().map_or("", |inner| self.text(unparenthesized(*inner))).to_owned(),
            "is" => "is not",
            "is not" => "is",
            "in" if self.dialect.has_not_in => "not in",
            "not in" => "in",
            "===" => "!==",
            "!==" => "===",
            "==" if has_plain_equality() => "!=",
            "!=" if has_plain_equality() => "==",
            "<" if is_ordered() => ">=",
            "<=" if is_ordered() => ">",
            ">" if is_ordered() => "<=",
            ">=" if is_ordered() => "<",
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
        let not = self.dialect.not_prefix;
        match &sides[..] {
            [left, right] if !opposite.is_empty() => {
                format!("{} {opposite} {}", self.text(*left), self.text(*right))
            }
            _ if is_atom => format!("{not}{}", self.text(test)),
            _ => format!("{not}({})", self.text(test)),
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
                !self.dialect.overloads_comparisons
                    || sides.iter().all(|side| self.is_plain(*side, &["int", "str", "float"]))
            }
            _ => field(node, "function").is_some_and(|name| {
                self.dialect.boolean_builtins.contains(&self.text(name))
                    && self.names.bindings(node, self.text(name)).is_empty()
            }),
        }
    }

    /// An expression that is exactly true when the test's truth is `when`, and exactly false otherwise.
    pub(super) fn as_value(&self, test: Node<'a>, when: bool) -> Option<String> {
        let test = unparenthesized(test);
        if matches!(test.kind(), "sequence_expression" | "named_expression") {
            return None;
        }
        if !when {
            return match children(test).first() {
                Some(inner) if matches!(self.operator(test), "not" | "!") => self.as_value(*inner, true),
                _ => Some(self.negated(test)),
            };
        }
        if self.is_boolean(test) {
            return Some(self.text(test).to_owned());
        }
        let convert = self.dialect.to_boolean;
        let is_builtin = self.names.bindings(test, convert).is_empty();
        is_builtin.then(|| format!("{convert}({})", self.text(test)))
    }
}
