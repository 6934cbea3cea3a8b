//! What an expression is, as far as one file shows: which library function, and whether it is constant.

use std::cell::RefCell;
use std::collections::HashMap;

use seed_context::Names;
use seed_edit::words::{mentions, positions};
use seed_grammars::{Item, Node, NodeExt, Parsed, Part, Role};

use crate::syntax::{children, field, find, unparenthesized};

pub(super) struct Values<'n, 'a> {
    names: &'n Names<'a>,
    pub(super) file: Parsed<'a>,
    /// A cache by node id, because every rule asks for the name of every call.
    qualified: RefCell<HashMap<usize, Option<String>>>,
}

/// How many assignments and operators a value is followed through.
const MAX_DEPTH: usize = 12;
/// Functions whose results cannot carry an injection.
const HARMLESS: [&str; 8] = ["int", "float", "len", "bool", "Number", "parseInt", "parseFloat", "encodeURIComponent"];
const QUOTING: [&str; 4] = ["*quote*", "*escape*", "*sanitize*", "*placeholder*"];

/// A `*` at either end of a pattern matches anything there.
pub(super) fn fits(pattern: &str, name: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(inner) if pattern.starts_with('*') => name.to_lowercase().contains(&inner[1..]),
        Some(start) => name.starts_with(start),
        None => pattern == name,
    }
}

impl<'n, 'a> Values<'n, 'a> {
    pub(super) fn new(names: &'n Names<'a>) -> Self {
        Self { names, file: names.parsed(), qualified: RefCell::default() }
    }

    pub(super) fn text(&self, node: Node<'a>) -> &'a str {
        self.file.text_of(node)
    }

    /// A dotted name with its imports and aliases undone, such as `os.system` or `flask.Flask().run`.
    pub(super) fn qualified(&self, node: Node<'a>) -> Option<String> {
        let known = self.qualified.borrow().get(&node.id()).cloned();
        known.unwrap_or_else(|| {
            let name = self.qualify(node, 0).map(|name| name.replace("node:", "").replace(".default", ""));
            self.qualified.borrow_mut().insert(node.id(), name.clone());
            name
        })
    }

    fn qualify(&self, node: Node<'a>, depth: usize) -> Option<String> {
        let inner = |node: Node<'a>| (depth < MAX_DEPTH).then(|| self.qualify(node, depth + 1)).flatten();
        if let Some(module) = self.file.required_module(node) {
            return Some(module.to_owned());
        }
        if let Some(fact) = self.file.language.fact(node, &[Role::Member, Role::Call, Role::New]) {
            return match fact.get(Part::Callee) {
                Some(callee) if self.text(callee).ends_with("promisify") => {
                    inner(fact.get(Part::Arguments)?.named_child(0)?)
                }
                Some(callee) => Some(format!("{}()", inner(callee)?)),
                None => Some(format!("{}.{}", inner(fact.get(Part::Object)?)?, self.text(fact.get(Part::Property)?))),
            };
        }
        if !node.is_reference() {
            return None;
        }
        let name = self.text(node);
        let bound = self.names.bindings(node, name);
        match (bound.iter().find_map(|bound| bound.import.as_ref()), &bound[..]) {
            (Some(import), _) => Some(match &import.item {
                Item::Named(item) => format!("{}.{item}", import.module),
                Item::Package => import.local.clone(),
                _ => import.module.clone(),
            }),
            (None, []) => Some(name.to_owned()),
            (None, [only]) if only.role == Role::Variable => inner(only.value?),
            _ => None,
        }
    }

    /// Every value that is assigned to a variable. Returns `None` if any of them is unknown.
    fn assigned(&self, name: Node<'a>) -> Option<Vec<Node<'a>>> {
        let text = self.text(name);
        let bound = self.names.bindings(name, text);
        let mut values = Vec::new();
        for binding in &bound {
            if !matches!(binding.role, Role::Variable | Role::Element) {
                return None;
            }
            values.push(binding.value?);
        }
        for at in positions(self.file.text, text)
            .take(500)
            .filter(|at| self.file.text[at + text.len()..].trim_start().starts_with(['+', '=', '%']))
        {
            let target = self.file.root.named_descendant_for_byte_range(at, at + text.len())?;
            let assignment = target.parent().filter(|parent| {
                parent.kind().contains("assignment")
                    && parent.kind() != "assignment"
                    && field(*parent, "left") == Some(target)
            });
            let is_same_variable = || {
                self.names.bindings(target, text).first().map(|other| other.name) == bound.first().map(|own| own.name)
            };
            if let Some(assignment) = assignment
                && is_same_variable()
            {
                values.extend(field(assignment, "right"));
            }
        }
        Some(values).filter(|values| !values.is_empty())
    }

    pub(super) fn is_dynamic(&self, node: Node<'a>, sanitisers: &[&str], depth: usize) -> bool {
        let any = |nodes: Vec<Node<'a>>| {
            depth >= MAX_DEPTH || nodes.into_iter().any(|inner| self.is_dynamic(inner, sanitisers, depth + 1))
        };
        let is_constant_name =
            |name: &str| name.len() > 2 && name == name.to_uppercase() && name.starts_with(char::is_alphabetic);
        match node.kind() {
            _ if node.is_reference() => self.assigned(node).map_or(!is_constant_name(self.text(node)), any),
            "attribute" | "member_expression" => {
                !self.text(node).rsplit('.').next().is_some_and(is_constant_name)
                    || self.text(node).contains("env")
                    || self.is_from_request(node, 0)
            }
            "call" | "call_expression" => {
                let callee = field(node, "function").unwrap_or(node);
                let name = self.qualified(callee).unwrap_or_else(|| self.text(callee).to_owned());
                let is_string_method =
                    [".format", ".join", ".encode", ".repeat"].iter().any(|method| self.text(callee).ends_with(method));
                let parts = || field(callee, "object").into_iter().chain(field(node, "arguments")).collect();
                !HARMLESS.iter().chain(sanitisers).any(|pattern| fits(pattern, &name))
                    && (!is_string_method || any(parts()))
            }
            "keyword_argument" | "pair" => any(field(node, "value").into_iter().collect()),
            "conditional_expression" => any(children(node).into_iter().step_by(2).collect()),
            "ternary_expression" => any(children(node).split_off(1)),
            "list_comprehension" | "generator_expression" => any(field(node, "body").into_iter().collect()),
            // Repeating a string adds no new text, so only the left side matters.
            "binary_operator" if field(node, "operator").is_some_and(|operator| operator.kind() == "*") => {
                any(field(node, "left").into_iter().collect())
            }
            "this" => true,
            _ => any(children(node)),
        }
    }

    /// A string of SQL or HTML that is put together from something dynamic.
    pub(super) fn is_built(&self, node: Node<'a>, is_sql: bool) -> bool {
        let node = unparenthesized(node);
        let pieces = if node.is_reference() { self.assigned(node).unwrap_or_default() } else { vec![node] };
        let is_joined = |piece: &Node<'a>| {
            piece.is_string()
                || matches!(piece.kind(), "binary_operator" | "binary_expression" | "concatenated_string")
                || field(*piece, "function").is_some_and(|callee| self.text(callee).ends_with(".format"))
        };
        let joined: Vec<_> = pieces.iter().copied().map(unparenthesized).filter(is_joined).collect();
        let fixed: String = joined
            .iter()
            .flat_map(|piece| find(&self.file, *piece, false, |node| node.is_string()))
            .map(|string| self.text(string).to_lowercase())
            .collect();
        let has = |word: &str| mentions(&fixed, word);
        let looks_like_code = if is_sql {
            (has("select") || has("delete")) && has("from")
                || has("insert") && has("into")
                || has("update") && has("set")
                || has("drop") && has("table")
        } else {
            fixed.contains("</") || fixed.contains("/>")
        };
        // SQL cannot take a table or column name as a parameter, so inserting one is fine unless a caller chose it.
        let is_injectable = !is_sql || has_hole_for_value(&fixed) || self.is_from_caller(node, 0);
        looks_like_code
            && is_injectable
            && (joined.into_iter().any(|piece| self.is_dynamic(piece, &QUOTING, 0))
                || pieces.len() > 1 && self.is_dynamic(node, &QUOTING, 0))
    }

    /// Whether a function's parameter, a request or the user's input goes into a value as it is.
    fn is_from_caller(&self, node: Node<'a>, depth: usize) -> bool {
        let any = |nodes: Vec<Node<'a>>| {
            depth < MAX_DEPTH && nodes.into_iter().any(|inner| self.is_from_caller(inner, depth + 1))
        };
        match field(node, "function").map(|callee| self.text(callee)) {
            _ if self.is_from_request(node, 0) => true,
            _ if node.is_reference() => {
                let bound = self.names.bindings(node, self.text(node));
                bound.iter().any(|bound| bound.role == Role::Parameter)
                    || (bound.iter().all(|bound| bound.role != Role::Element) && self.assigned(node).is_some_and(any))
            }
            Some("input") => true,
            Some(name) => {
                (name == "str" || name.ends_with(".format")) && any(field(node, "arguments").into_iter().collect())
            }
            None => !matches!(node.kind(), "attribute" | "member_expression") && any(children(node)),
        }
    }

    /// Whether a web request's own data is in a value, with no function in between that may have checked it.
    pub(super) fn is_from_request(&self, node: Node<'a>, depth: usize) -> bool {
        const SOURCES: [&str; 12] = [
            "req.query",
            "req.params",
            "req.body",
            "request.query",
            "request.params",
            "request.body",
            "request.args",
            "request.form",
            "request.values",
            "request.json",
            "request.GET",
            "request.POST",
        ];
        let any = |nodes: Vec<Node<'a>>| {
            depth < MAX_DEPTH && nodes.into_iter().any(|inner| self.is_from_request(inner, depth + 1))
        };
        match (node.kind(), field(node, "function").map(|callee| self.text(callee))) {
            ("attribute" | "member_expression" | "subscript" | "subscript_expression" | "call", _)
                if SOURCES.iter().any(|source| self.text(node).starts_with(source)) =>
            {
                true
            }
            _ if node.is_reference() => self.assigned(node).is_some_and(any),
            (_, Some(callee)) => {
                [".join", ".resolve", ".format"].iter().any(|joins| callee.ends_with(joins))
                    && any(field(node, "arguments").into_iter().collect())
            }
            ("attribute" | "member_expression" | "subscript" | "subscript_expression", _) => false,
            _ => any(children(node)),
        }
    }
}

/// Whether SQL has an interpolation, or its string ends, at a place where a value belongs.
fn has_hole_for_value(sql: &str) -> bool {
    ["=", "<", ">", " like", " in (", "values (", "values("].iter().flat_map(|before| sql.match_indices(before)).any(
        |(at, before)| {
            let rest = sql[at + before.len()..].trim_start();
            let unquoted = rest.trim_start_matches(['\'', '"', '\\']);
            unquoted.starts_with(['%', '{', '$'])
                || (unquoted.len() < rest.len() && !unquoted.starts_with(char::is_alphanumeric))
        },
    )
}
