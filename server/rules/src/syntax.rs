//! Questions about Python and JavaScript trees that several rules ask.

use std::ops::Range;

pub(super) use seed_edit::{indent_at, line_end, line_start};
use seed_grammars::{Node, NodeExt, Parsed, Role, Visit, walk};

pub(super) const FUNCTIONS: &[Role] = &[Role::Function, Role::Lambda];

pub(super) fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

pub(super) fn is_block(node: Node<'_>) -> bool {
    matches!(node.kind(), "block" | "statement_block")
}

/// The named children that are not comments.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named().into_iter().filter(|child| !child.is_comment()).collect()
}

/// A branch's statements, with or without braces.
pub(super) fn statements(branch: Node<'_>) -> Vec<Node<'_>> {
    if is_block(branch) { children(branch) } else { vec![branch] }
}

pub(super) fn unparenthesized(mut node: Node<'_>) -> Node<'_> {
    while node.kind() == "parenthesized_expression" {
        let [inner] = children(node)[..] else { break };
        node = inner;
    }
    node
}

pub(super) fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// Whether this very node has parameters and a body of its own.
pub(super) fn is_function(file: &Parsed<'_>, node: Node<'_>) -> bool {
    file.language.may_be(node, FUNCTIONS) && field(node, "body").is_some()
}

pub(super) fn enclosing_function<'t>(file: &Parsed<'t>, node: Node<'t>) -> Option<Node<'t>> {
    ancestors(node)
        .find(|around| is_function(file, *around) || file.language.may_be(*around, &[Role::Class]))
        .filter(|around| is_function(file, *around))
}

/// The nodes under `root` that pass a test. With `skip_nested`, nested functions and classes are not entered.
pub(super) fn find<'t>(
    file: &Parsed<'t>,
    root: Node<'t>,
    skip_nested: bool,
    test: impl Fn(Node<'t>) -> bool,
) -> Vec<Node<'t>> {
    let mut found = Vec::new();
    walk(root, |node| {
        if test(node) {
            found.push(node);
        }
        let is_nested = node != root && (is_function(file, node) || file.language.may_be(node, &[Role::Class]));
        if skip_nested && is_nested { Visit::Skip } else { Visit::Children }
    });
    found
}

pub(super) fn has_kind(file: &Parsed<'_>, root: Node<'_>, kinds: &[&str]) -> bool {
    !find(file, root, false, |node| kinds.contains(&node.kind())).is_empty()
}

/// An `if` statement with its `elif` and `else if` clauses flattened.
pub(super) struct Chain<'t> {
    /// Each condition, with its body.
    pub(super) branches: Vec<(Node<'t>, Node<'t>)>,
    /// The final `else` clause, with its body.
    pub(super) otherwise: Option<(Node<'t>, Node<'t>)>,
}

impl<'t> Chain<'t> {
    pub(super) fn of(statement: Node<'t>) -> Option<Self> {
        let mut chain = Self { branches: Vec::new(), otherwise: None };
        let mut pending = vec![statement];
        while let Some(node) = pending.pop() {
            match (node.kind(), children(node).pop()?) {
                ("else_clause", inner) if inner.kind() == "if_statement" => pending.push(inner),
                ("else_clause", branch) => chain.otherwise = Some((node, branch)),
                ("if_statement" | "elif_clause", _) => {
                    chain.branches.push((field(node, "condition")?, field(node, "consequence")?));
                    let alternatives: Vec<_> = node.children_by_field_name("alternative", &mut node.walk()).collect();
                    pending.extend(alternatives.into_iter().rev());
                }
                _ => return None,
            }
        }
        Some(chain)
    }
}

pub(super) fn is_exit(statement: Node<'_>) -> bool {
    matches!(
        statement.kind(),
        "return_statement" | "raise_statement" | "throw_statement" | "continue_statement" | "break_statement"
    )
}

/// Whether control can never run off the end of a branch.
pub(super) fn always_exits(branch: Node<'_>) -> bool {
    let all_exit = |chain: Chain<'_>| {
        chain.otherwise.is_some_and(|(_, last)| always_exits(last))
            && chain.branches.iter().all(|(_, branch)| always_exits(*branch))
    };
    statements(branch).last().is_some_and(|last| is_exit(*last) || Chain::of(*last).is_some_and(all_exit))
}

pub(super) fn starts_line(text: &str, node: Node<'_>) -> bool {
    text[line_start(text, node.start_byte())..node.start_byte()].trim().is_empty()
}

/// Replaces the indent `from` with `to`. Returns `None` if a line lacks that indent, or a string would change.
pub(super) fn reindented(file: &Parsed<'_>, range: Range<usize>, from: &str, to: &str) -> Option<String> {
    let holder = file.root.descendant_for_byte_range(range.start, range.end)?;
    let spans_lines =
        |node: Node<'_>| node.is_string() && range.contains(&node.start_byte()) && file.text_of(node).contains('\n');
    if from != to && !find(file, holder, false, spans_lines).is_empty() {
        return None;
    }
    let moved = |line: &str| {
        if line.trim().is_empty() { Some(String::new()) } else { Some(format!("{to}{}", line.strip_prefix(from)?)) }
    };
    Some(file.text[range.clone()].lines().map(moved).collect::<Option<Vec<_>>>()?.join("\n"))
}

#[derive(Debug, Clone)]
pub(super) struct Parameter<'t> {
    /// Includes the `*`, `**` or `...` of a variadic parameter.
    pub(super) name: &'t str,
    pub(super) annotation: Option<&'t str>,
    pub(super) default: Option<Node<'t>>,
    pub(super) is_optional: bool,
    pub(super) is_keyword_only: bool,
}

/// A function's parameters, except for `self`, `cls` and `this`.
pub(super) fn parameters<'t>(file: &Parsed<'t>, function: Node<'t>) -> Vec<Parameter<'t>> {
    let list =
        field(function, "parameters").map_or_else(|| field(function, "parameter").into_iter().collect(), children);
    let mut is_after_star = false;
    let parameter = |node: Node<'t>| {
        let mut name = ["name", "pattern", "left"].iter().find_map(|name| field(node, name));
        if name.is_none() && node.kind() == "typed_parameter" {
            name = node.named_child(0);
        }
        let name = file.text_of(name.unwrap_or(node));
        let default = field(node, "value").or_else(|| field(node, "right"));
        let annotation = field(node, "type").map(|annotation| file.text_of(annotation).trim_start_matches(':').trim());
        let is_keyword_only = is_after_star;
        is_after_star |= name.starts_with('*');
        let is_optional = default.is_some() || node.kind() == "optional_parameter";
        (!matches!(name, "self" | "cls" | "this" | "*" | "/")).then_some(Parameter {
            name,
            annotation,
            default,
            is_optional,
            is_keyword_only,
        })
    };
    list.into_iter().filter_map(parameter).collect()
}

/// The node with a definition's parameters, which for `const f = () => …` is the arrow function.
pub(super) fn function_of<'t>(definition: &seed_grammars::Definition<'t>) -> Node<'t> {
    definition.fact.get(seed_grammars::Part::Value).unwrap_or(definition.fact.node)
}

/// The class that a `raise` or a `throw` names.
pub(super) fn raised<'t>(file: &Parsed<'t>, statement: Node<'t>) -> Option<&'t str> {
    if !matches!(statement.kind(), "raise_statement" | "throw_statement") {
        return None;
    }
    let value = *children(statement).first()?;
    let class = file.text_of(field(value, "function").or(field(value, "constructor")).unwrap_or(value));
    let is_dotted_name = class.chars().all(|c| seed_edit::words::is_word_char(c) || c == '.');
    (is_dotted_name && class.rsplit('.').next()?.starts_with(char::is_uppercase)).then_some(class)
}

pub(super) fn one_line(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}
