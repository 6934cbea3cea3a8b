//! The ways through a function, and inputs that take each one.

use seed_grammars::{Node, NodeExt, Parsed};

use super::dialect::Dialect;
use super::syntax::{Chain, Parameter, always_exits, children, field, find, is_exit, statements, unparenthesized};

#[derive(Debug, Clone, PartialEq, PartialOrd)]
pub(super) enum Input {
    Number(f64),
    Text(String),
    Flag(bool),
    Nothing,
    /// A list of this many numbers.
    List(usize),
}

#[derive(Clone, Default)]
pub(super) struct Path<'t> {
    /// Each test on the way, and how it came out.
    pub(super) tests: Vec<(Node<'t>, bool)>,
    /// The `return` or `raise` that ends the path.
    pub(super) exit: Option<Node<'t>>,
    /// Something else happens on the way, which might fail or change a parameter.
    pub(super) has_other_steps: bool,
}

const MAX_PATHS: usize = 12;
const MAX_TRIES: usize = 5000;

pub(super) fn paths<'t>(file: &Parsed<'t>, body: Node<'t>) -> Vec<Path<'t>> {
    let mut ended = Vec::new();
    let open = follow(file, body, vec![Path::default()], &mut ended);
    ended.extend(open);
    ended.truncate(MAX_PATHS);
    ended
}

/// Extends the `open` paths through a branch, and returns the paths that reach its end.
fn follow<'t>(
    file: &Parsed<'t>,
    branch: Node<'t>,
    mut open: Vec<Path<'t>>,
    ended: &mut Vec<Path<'t>>,
) -> Vec<Path<'t>> {
    for statement in statements(branch) {
        if is_exit(statement) {
            ended.extend(open.drain(..).map(|path| Path { exit: Some(statement), ..path }));
        } else if let Some(chain) = Chain::of(statement)
            && ended.len() < MAX_PATHS
            && !open.is_empty()
        {
            let mut after = Vec::new();
            for (test, branch) in chain.branches {
                // One way in is enough to reach a branch.
                let mut taken = Vec::new();
                if let Some(mut path) = open.first().cloned() {
                    path.tests.push((test, true));
                    taken.push(path);
                }
                let survivors = follow(file, branch, taken, ended);
                if !always_exits(branch) {
                    after.extend(survivors);
                }
                open.iter_mut().for_each(|path| path.tests.push((test, false)));
            }
            if let Some((_, branch)) = chain.otherwise {
                open = follow(file, branch, open, ended);
            }
            open.extend(after);
        } else if !statement
            .named_child(0)
            .is_some_and(|docs| docs.is_string() && statement.kind() == "expression_statement")
        {
            open.iter_mut().for_each(|path| path.has_other_steps = true);
            let nested_raises =
                find(file, statement, true, |node| matches!(node.kind(), "raise_statement" | "throw_statement"));
            ended.extend(
                nested_raises
                    .into_iter()
                    .flat_map(|exit| open.first().map(|path| Path { exit: Some(exit), ..path.clone() })),
            );
        }
    }
    open
}

pub(super) fn literal(file: &Parsed<'_>, node: Node<'_>) -> Option<Input> {
    let text = file.text_of(node);
    match node.kind() {
        "true" | "false" => Some(Input::Flag(node.kind() == "true")),
        "none" | "null" => Some(Input::Nothing),
        "string"
            if text.starts_with(['"', '\''])
                && !text.contains('\\')
                && !text[1..text.len() - 1].contains(['"', '\'']) =>
        {
            Some(Input::Text(text[1..text.len() - 1].to_owned()))
        }
        "integer" | "float" | "number" | "unary_operator" | "unary_expression" => {
            text.parse().ok().filter(|number: &f64| number.abs() < 1e15).map(Input::Number)
        }
        _ => None,
    }
}

/// Values to try for a parameter: its default, typical values of its type, then values near what it is compared with.
pub(super) fn candidates(file: &Parsed<'_>, function: Node<'_>, parameter: &Parameter<'_>) -> Vec<Input> {
    let mut found: Vec<Input> = parameter.default.and_then(|default| literal(file, default)).into_iter().collect();
    let kind = parameter.annotation.unwrap_or_default().to_lowercase();
    let is = |names: &[&str]| {
        names.iter().any(|name| seed_edit::words::words(&kind).find(|word| *word != "optional") == Some(name))
    };
    if kind.ends_with("[]") || is(&["list", "sequence", "iterable", "array"]) {
        let holds_numbers = !kind.contains(['[', '<'])
            || ["int", "float", "number"].iter().any(|number| seed_edit::words::mentions(&kind, number));
        found.extend([Input::List(1), Input::List(0)].into_iter().skip(usize::from(!holds_numbers)));
    } else if is(&["int", "float", "number"]) {
        found.extend([Input::Number(1.0), Input::Number(0.0)]);
    } else if is(&["str", "string"]) {
        found.extend([Input::Text("text".into()), Input::Text(String::new())]);
    } else if is(&["bool", "boolean"]) || matches!(found[..], [Input::Flag(_)]) {
        found.extend([Input::Flag(false), Input::Flag(true)]);
    }
    let mentions = find(file, function, true, |node| node.is_reference() && file.text_of(node) == parameter.name);
    // `if not items` says nothing of the type, where `items` is also looped over or looked into.
    let is_container = mentions.iter().filter_map(Node::parent).any(|around| {
        ["for_", "subscript", "attribute", "member_", "argument"].iter().any(|kind| around.kind().starts_with(kind))
    });
    let is_flag_like = kind.is_empty() && !is_container;
    for mention in mentions {
        let Some(around) = mention.parent() else { continue };
        let is_compared = matches!(around.kind(), "comparison_operator" | "binary_expression");
        let compared_with =
            if is_compared { children(around).into_iter().find_map(|side| literal(file, side)) } else { None };
        match compared_with {
            Some(Input::Number(number)) => found.extend([number + 1.0, number, number - 1.0].map(Input::Number)),
            Some(Input::Text(text)) => found.extend([Input::Text(text), Input::Text("other".into())]),
            Some(other) => found.push(other),
            None if is_flag_like
                && (field(around, "condition") == Some(mention)
                    || matches!(around.kind(), "not_operator" | "unary_expression" | "parenthesized_expression")) =>
            {
                found.extend([Input::Flag(false), Input::Flag(true)]);
            }
            None => {}
        }
    }
    found
}

/// Finds arguments that make a call take `path`. Returns `None` if no choice does, or a test cannot be evaluated.
pub(super) fn solve(file: &Parsed<'_>, path: &Path<'_>, choices: &[(&str, Vec<Input>)]) -> Option<Vec<Option<Input>>> {
    let count = choices.iter().fold(1usize, |count, (_, values)| count.saturating_mul(values.len().max(1)));
    let pick = |mut number: usize| {
        let next = |(_, values): &(&str, Vec<Input>)| {
            let index = number % values.len().max(1);
            number /= values.len().max(1);
            values.get(index).cloned()
        };
        choices.iter().map(next).collect::<Vec<_>>()
    };
    (0..count.min(MAX_TRIES)).map(pick).find(|inputs| {
        let lookup = |name: &str| inputs[choices.iter().position(|(other, _)| *other == name)?].clone();
        path.tests
            .iter()
            .all(|(test, outcome)| evaluate(file, *test, &lookup).map(|value| is_true(file, &value)) == Some(*outcome))
    })
}

fn is_true(file: &Parsed<'_>, value: &Input) -> bool {
    match value {
        Input::Number(number) => *number != 0.0,
        Input::Text(text) => !text.is_empty(),
        Input::Flag(flag) => *flag,
        Input::Nothing => false,
        Input::List(length) => *length > 0 || Dialect::of(file).empty_list_is_true,
    }
}

fn evaluate(file: &Parsed<'_>, node: Node<'_>, lookup: &dyn Fn(&str) -> Option<Input>) -> Option<Input> {
    let node = unparenthesized(node);
    let (text, value) = (file.text_of(node), |node: Node<'_>| evaluate(file, node, lookup));
    if let Some(known) = literal(file, node).or_else(|| lookup(text)) {
        return Some(known);
    }
    if let Some(name) = text.strip_suffix(".length").or_else(|| text.strip_prefix("len(")?.strip_suffix(')')) {
        return match lookup(name)? {
            Input::List(length) => Some(Input::Number(length as f64)),
            Input::Text(text) if text.is_ascii() => Some(Input::Number(text.len() as f64)),
            _ => None,
        };
    }
    match children(node)[..] {
        [inner] if node.kind() == "not_operator" || text.starts_with('!') => {
            Some(Input::Flag(!is_true(file, &value(inner)?)))
        }
        [left, right] => {
            let (operator, left) = (file.text[left.end_byte()..right.start_byte()].trim(), value(left)?);
            if matches!(operator, "and" | "&&" | "or" | "||") {
                return if is_true(file, &left) == matches!(operator, "and" | "&&") {
                    value(right)
                } else {
                    Some(left)
                };
            }
            let right = value(right)?;
            let are_alike =
                std::mem::discriminant(&left) == std::mem::discriminant(&right) && !matches!(left, Input::List(_));
            let with_nothing = left == Input::Nothing || right == Input::Nothing;
            let are_numbers = are_alike && matches!(left, Input::Number(_));
            Some(Input::Flag(match operator {
                "is" | "is not" if with_nothing => (left == right) == (operator == "is"),
                "==" | "===" | "!=" | "!==" if are_alike || with_nothing => {
                    (left == right) == operator.starts_with('=')
                }
                "<" if are_numbers => left < right,
                "<=" if are_numbers => left <= right,
                ">" if are_numbers => left > right,
                ">=" if are_numbers => left >= right,
                _ => return None,
            }))
        }
        _ => None,
    }
}
