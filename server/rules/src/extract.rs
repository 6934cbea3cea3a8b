//! Extract Function: some statements become a function, with its parameters and results worked out.

use std::ops::Range;

use seed_context::{Bound, Names, Scope};
use seed_edit::words::{is_word_char, mentions, positions, words};
use seed_edit::{TextEdit, apply_edits};
use seed_grammars::{Node, NodeExt, Parsed, Role};

use super::syntax::{
    always_exits, ancestors, children, enclosing_function, field, find, indent_at, is_block, is_function, is_python,
    line_end, line_start, reindented,
};

/// Why it declines, as the end of a sentence.
type Declined = String;

struct Selected<'n, 'a> {
    names: &'n Names<'a>,
    file: Parsed<'a>,
    statements: Vec<Node<'a>>,
    range: Range<usize>,
    function: Node<'a>,
    /// The outermost function around it. Whatever that binds cannot be seen from the top level.
    outermost: Node<'a>,
}

#[derive(Default)]
struct Flow<'a> {
    /// Each with its type, where one is known.
    parameters: Vec<(&'a str, Option<String>)>,
    results: Vec<&'a str>,
    /// How JavaScript declares the results, if they are new.
    keyword: Option<&'a str>,
}

pub fn extracted(names: &Names<'_>, scope: &Scope, wanted_name: Option<&str>) -> Result<String, Declined> {
    let file = names.parsed();
    let start = scope.range.end - scope.text().trim_start().len();
    let range = start..scope.range.start + scope.text().trim_end().len();
    let inner = file.root.descendant_for_byte_range(range.start, range.end);
    let block = inner
        .into_iter()
        .flat_map(|node| std::iter::once(node).chain(ancestors(node)))
        .find(|node| is_block(*node) && (is_python(&file) || node.start_byte() < range.start));
    let statements: Vec<_> = block
        .map(children)
        .unwrap_or_default()
        .into_iter()
        .filter(|node| range.start <= node.start_byte() && node.end_byte() <= range.end)
        .collect();
    let not_inside = || "they are not whole statements inside a function".to_owned();
    let first = *statements.first().filter(|_| scope.name.is_none()).ok_or_else(not_inside)?;
    let function = enclosing_function(&file, first).ok_or_else(not_inside)?;
    let outermost = ancestors(first).filter(|node| is_function(&file, *node)).last().unwrap_or(function);
    let selected = Selected { names, file, statements, range, function, outermost };
    selected.check_control()?;
    let name = match wanted_name.map(str::trim) {
        Some(name) if name.chars().all(is_word_char) && !mentions(file.text, name) => name.to_owned(),
        Some(_) => return Err("the instruction must be a name that the file does not use".into()),
        None => std::iter::once("extracted".to_owned())
            .chain((2..).map(|number| format!("extracted{number}")))
            .find(|name| !mentions(file.text, name))
            .unwrap_or_default(),
    };
    selected.write(&name, &selected.flow()?).ok_or_else(|| "a string or a comment in them cannot be moved".into())
}

impl<'a> Selected<'_, 'a> {
    fn find(&self, own: bool, test: impl Fn(Node<'a>) -> bool + Copy) -> Vec<Node<'a>> {
        let outer = self.statements.iter().filter(|statement| !own || !is_function(&self.file, **statement));
        outer.flat_map(|statement| find(&self.file, *statement, own, test)).collect()
    }

    fn has(&self, own: bool, kinds: &[&str]) -> bool {
        !self.find(own, |node| kinds.contains(&node.kind())).is_empty()
    }

    fn always_leaves(&self) -> bool {
        self.has(true, &["return_statement"]) && self.statements.last().is_some_and(|last| always_exits(*last))
    }

    fn is_within(&self, kinds: &[&str]) -> bool {
        ancestors(self.statements[0])
            .take_while(|around| *around != self.function)
            .any(|around| kinds.iter().any(|kind| around.kind().starts_with(kind)))
    }

    fn check_control(&self) -> Result<(), Declined> {
        let text = &self.file.text[self.range.clone()];
        let leaves_loop = |jump: &Node<'a>| {
            let catches = |around: Node<'a>| {
                ["for_", "while_", "do_"].iter().any(|kind| around.kind().starts_with(kind))
                    && field(around, "body").is_some_and(|body| body.byte_range().contains(&jump.start_byte()))
                    || (jump.kind() == "break_statement" && around.kind() == "switch_statement")
            };
            !children(*jump).is_empty()
                || !ancestors(*jump).take_while(|around| around.start_byte() >= self.range.start).any(catches)
        };
        let sees_scope: &[&str] = if is_python(&self.file) {
            &["global", "nonlocal", "locals", "vars", "dir", "eval", "exec", "del"]
        } else {
            &["eval", "arguments", "var", "using"]
        };
        let reason = if self.outermost.has_error() {
            "the function has a syntax error"
        } else if self.has(true, &["return_statement"]) && !self.always_leaves() {
            "only some paths through them return"
        } else if self
            .find(true, |node| matches!(node.kind(), "break_statement" | "continue_statement"))
            .iter()
            .any(leaves_loop)
        {
            "they break out of a loop that is around them"
        } else if self.has(true, &["yield", "yield_expression"]) {
            "they yield"
        } else if mentions(text, "super")
            || self.has(false, &["this", "meta_property"]) && self.method().is_none()
            || is_python(&self.file) && words(text).any(|word| word.starts_with("__") && !word.ends_with("__"))
        {
            "they depend on the class or the object around them"
        } else if sees_scope.iter().any(|word| {
            !find(&self.file, self.outermost, false, |node| {
                // With an argument, these two look at that and not at the scope.
                let sees_all = !matches!(*word, "vars" | "dir") || self.file.text[node.end_byte()..].starts_with("()");
                node.child_count() == 0 && self.file.text_of(node) == *word && sees_all
            })
            .is_empty()
        }) {
            "the function's variables can change in ways that the code does not show"
        } else {
            return Ok(());
        };
        Err(reason.into())
    }

    /// The class method that the statements are directly in, if they use its `this`.
    fn method(&self) -> Option<Node<'a>> {
        let is_method = self.function.kind() == "method_definition"
            && self.function == self.outermost
            && self.function.parent()?.kind() == "class_body";
        (is_method && self.has(false, &["this"]) && !self.file.text_of(self.function).starts_with("static"))
            .then_some(self.function)
    }

    fn flow(&self) -> Result<Flow<'a>, Declined> {
        let mut flow = Flow::default();
        let is_name = |node: Node<'a>| node.is_reference() || node.kind() == "shorthand_property_identifier_pattern";
        let references = self.names.references(&self.range);
        let mut seen: Vec<Node<'a>> = Vec::new();
        for node in self.find(false, is_name) {
            let name = self.file.text_of(node);
            let bound = self.names.bindings(node, name);
            let Some(first) = bound.first().filter(|first| {
                self.outermost.byte_range().contains(&first.name.start_byte()) && first.declaration != self.outermost
            }) else {
                continue;
            };
            let is_use = references.contains(&node) || bound.iter().any(|other| other.name == node);
            if !is_use || seen.contains(&first.name) {
                continue;
            }
            seen.push(first.name);
            self.trace(name, &bound, &mut flow)?;
        }
        Ok(flow)
    }

    /// Decides whether one local variable goes in, comes out, both, or neither.
    fn trace(&self, name: &'a str, bound: &[Bound<'a>], flow: &mut Flow<'a>) -> Result<(), Declined> {
        let unsure = |why: &str| Err(format!("`{name}` {why}"));
        let inside = |node: &Node<'a>| self.range.contains(&node.start_byte());
        let same_variable = |node: &Node<'a>| {
            bound.iter().any(|own| own.name == *node)
                || self.names.bindings(*node, name).first().is_some_and(|other| other.name == bound[0].name)
        };
        let offset = self.outermost.start_byte();
        let places = positions(self.file.text_of(self.outermost), name)
            .filter_map(|at| self.file.root.named_descendant_for_byte_range(offset + at, offset + at + name.len()));
        let is_member = |node: &Node<'a>| {
            node.parent().is_some_and(|parent| {
                field(parent, "attribute") == Some(*node)
                    || parent.kind() == "keyword_argument" && field(parent, "name") == Some(*node)
            })
        };
        let (here, elsewhere): (Vec<_>, Vec<_>) = places
            .filter(|node| {
                node.kind().contains("identifier") && node.kind() != "property_identifier" && !is_member(node)
            })
            .filter(same_variable)
            .partition(inside);
        let is_binding = |node: &Node<'a>| bound.iter().any(|other| other.name == *node);
        let is_write = |node: &Node<'a>| is_binding(node) || is_assigned(*node);
        let in_closure = |node: &Node<'a>| {
            enclosing_function(&self.file, *node) != Some(self.function)
                || ancestors(*node).any(|around| {
                    around.kind() == "generator_expression"
                        && around.parent().is_none_or(|parent| parent.kind() != "call")
                })
        };
        let is_written = here.iter().any(is_write);
        if elsewhere.is_empty()
            && (!is_python(&self.file) || !self.is_within(&["for_", "while_"]) || self.sets_first(name, &here, false))
        {
            return Ok(());
        }
        if !bound.iter().all(|other| {
            matches!(other.role, Role::Parameter | Role::Variable | Role::Element | Role::Function | Role::Import)
        }) {
            return if bound[0].role == Role::TypeVariable {
                Ok(())
            } else {
                unsure("is a type that only this function can see")
            };
        }
        let changes = here.iter().chain(&elsewhere).filter(|node| is_write(node)).count() > 1;
        if changes && here.iter().chain(&elsewhere).any(in_closure) {
            return unsure("is shared with a nested function");
        }
        let is_read_later = elsewhere.iter().any(|node| node.start_byte() >= self.range.end || in_closure(node))
            || self.is_within(&["for_", "while_", "do_"]);
        if is_written && is_read_later && self.is_within(&["try_", "with_"]) {
            return Err("a handler could see their variables half set".into());
        }
        let is_result = is_written && is_read_later && !self.always_leaves();
        let is_declared_here = !is_python(&self.file) && inside(&bound[0].name);
        if is_declared_here && !is_result && !elsewhere.is_empty() {
            return unsure("is declared in them, and used outside");
        }
        let is_set_here = is_declared_here || (is_python(&self.file) && self.sets_first(name, &here, is_result));
        if !is_set_here {
            let known = bound
                .iter()
                .find(|other| self.is_surely_set(other))
                .ok_or_else(|| format!("`{name}` may not be set yet"))?;
            let is_tested = elsewhere.iter().any(|node| node.start_byte() < self.range.start && !is_binding(node));
            flow.parameters.push((name, self.type_of(known, is_tested)?));
        }
        if is_result {
            let keyword = is_declared_here
                .then(|| bound[0].declaration.parent().and_then(|statement| words(self.file.text_of(statement)).next()))
                .flatten();
            if !flow.results.is_empty() && flow.keyword.is_some() != keyword.is_some()
                || is_declared_here && !matches!(keyword, Some("const" | "let"))
            {
                return unsure("cannot come back together with the other results");
            }
            flow.keyword = flow.keyword.max(keyword);
            flow.results.push(name);
        }
        Ok(())
    }

    /// Whether the statements set a Python variable before they read it. `always` asks that they do so on every path.
    fn sets_first(&self, name: &str, here: &[Node<'a>], always: bool) -> bool {
        let Some(first) = here.first() else { return false };
        let Some(setter) = ancestors(*first).find(|around| !around.kind().contains("pattern")) else { return false };
        let is_target = field(setter, "left").is_some_and(|left| left.byte_range().contains(&first.start_byte()))
            && field(setter, "right").is_some_and(|right| !mentions(self.file.text_of(right), name));
        match setter.kind() {
            "assignment" if is_target => setter.parent().is_some_and(|statement| {
                self.statements.contains(&statement)
                    || !always
                        && statement
                            .parent()
                            .is_some_and(|block| here.iter().all(|node| node.end_byte() <= block.end_byte()))
            }),
            "for_statement" => is_target && !always && here.iter().all(|node| node.end_byte() <= setter.end_byte()),
            _ => false,
        }
    }

    /// Whether a binding has run whenever the statements do.
    fn is_surely_set(&self, bound: &Bound<'a>) -> bool {
        let holds_selection = |node: Node<'a>| node.byte_range().contains(&self.range.start);
        let statement = std::iter::once(bound.declaration)
            .chain(ancestors(bound.declaration))
            .find(|node| node.parent().is_some_and(is_block));
        let has_value = !is_python(&self.file)
            || bound.declaration.kind() != "named_expression"
                && (bound.declaration.kind() != "assignment" || field(bound.declaration, "right").is_some());
        bound.name.end_byte() <= self.range.start
            && match statement {
                _ if bound.role == Role::Parameter => true,
                Some(statement)
                    if matches!(statement.kind(), "for_statement" | "for_in_statement" | "with_statement") =>
                {
                    field(statement, "body").is_some_and(holds_selection)
                }
                statement => {
                    has_value
                        && statement.and_then(|statement| statement.parent()).is_some_and(holds_selection)
                        && statement
                            .is_some_and(|statement| !holds_selection(statement) && statement.kind() != "try_statement")
                }
            }
    }

    /// TypeScript needs a type for each parameter, and one that a test before the statements has not narrowed.
    fn type_of(&self, bound: &Bound<'a>, is_tested: bool) -> Result<Option<String>, Declined> {
        let written = |annotation: Node<'a>| self.file.text_of(annotation).trim_start_matches(':').trim().to_owned();
        let declared = bound.annotation.map(written);
        if !matches!(self.file.language.name, "typescript" | "tsx") {
            return Ok(declared.filter(|_| {
                bound.role == Role::Parameter
                    && !bound.declaration.has_error()
                    && self.function == self.outermost
                    && self.function.parent() == Some(self.file.root)
            }));
        }
        let of_value = |value: Node<'a>| match (
            bound.role,
            value.kind(),
            field(value, "operator").map(|operator| operator.kind()),
        ) {
            (Role::Element, "identifier", _) if field(bound.declaration, "operator")?.kind() == "of" => Some(
                written(self.names.bindings(value, self.file.text_of(value)).first()?.annotation?)
                    .strip_suffix("[]")?
                    .trim_start_matches("readonly ")
                    .to_owned(),
            ),
            (Role::Element, ..) => None,
            (_, "number", _) | (_, "binary_expression", Some("*" | "/" | "-" | "%")) => Some("number".into()),
            (_, "string" | "template_string", _) => Some("string".into()),
            (_, "true" | "false", _) | (_, _, Some("===" | "!==" | "<" | ">" | "<=" | ">=" | "!")) => {
                Some("boolean".into())
            }
            _ => None,
        };
        let name = self.file.text_of(bound.name);
        let found = declared
            .or_else(|| bound.value.and_then(of_value))
            .ok_or_else(|| format!("the type of `{name}` is not written down"))?;
        let found =
            if bound.declaration.kind() == "optional_parameter" { format!("{found} | undefined") } else { found };
        if is_tested && (found.contains('|') || found == "unknown") {
            Err(format!("the type of `{name}` may have been narrowed"))
        } else {
            Ok(Some(found))
        }
    }

    fn write(&self, name: &str, flow: &Flow<'a>) -> Option<String> {
        let (text, python, method) = (self.file.text, is_python(&self.file), self.method());
        let indent = indent_at(text, self.statements[0].start_byte());
        let own_indent = indent_at(text, self.function.start_byte());
        let step = indent_at(text, children(field(self.function, "body")?).first()?.start_byte())
            .strip_prefix(own_indent)
            .filter(|step| !step.is_empty())?;
        let base = if method.is_some() { own_indent } else { "" };
        let lines = line_start(text, self.range.start)..line_end(text, self.range.end);
        let mut body = reindented(&self.file, lines.clone(), indent, &format!("{base}{step}"))?;
        let end = if !python && self.file.text_of(self.outermost).contains(';') { ";" } else { "" };
        let results = if python || flow.results.len() == 1 {
            flow.results.join(", ")
        } else {
            format!("{{ {} }}", flow.results.join(", "))
        };
        if !flow.results.is_empty() {
            body += &format!("\n{base}{step}return {results}{end}");
        }
        let is_async = self.has(true, &["await", "async"]);
        let list = |item: &dyn Fn(&str, Option<&str>) -> String| {
            flow.parameters.iter().map(|(name, kind)| item(name, kind.as_deref())).collect::<Vec<_>>().join(", ")
        };
        let declared = list(&|name, kind| kind.map_or_else(|| name.to_owned(), |kind| format!("{name}: {kind}")));
        let generics = field(self.function, "type_parameters")
            .map(|generics| self.file.text_of(generics))
            .filter(|generics| words(generics).any(|word| mentions(&declared, word) || mentions(&body, word)));
        let signature = format!("{name}{}({declared})", generics.unwrap_or_default());
        let prefix = if is_async { "async " } else { "" };
        let call = format!(
            "{}{}{name}({})",
            if is_async { "await " } else { "" },
            if method.is_some() { "this." } else { "" },
            list(&|name, _| name.to_owned())
        );
        let call = match flow.keyword {
            _ if self.always_leaves() => format!("return {call}"),
            _ if flow.results.is_empty() => call,
            Some(keyword) => format!("{keyword} {results} = {call}"),
            None if results.starts_with('{') => {
                format!("{}({results} = {call})", if end.is_empty() { ";" } else { "" })
            }
            None => format!("{results} = {call}"),
        };
        let top = self.outermost.path_from(self.file.root).get(1).copied()?;
        let above = self
            .file
            .language
            .definition_in(top)
            .and_then(|top| self.file.comments_above(&top).first().map(|comment| comment.start));
        let addition = match method {
            Some(method) => {
                let private = if self.file.language.name == "javascript" { "" } else { "private " };
                TextEdit::insert(
                    line_end(text, method.end_byte()),
                    format!("\n\n{base}{private}{prefix}{signature} {{\n{body}\n{base}}}"),
                )
            }
            None if python => {
                TextEdit::insert(above.unwrap_or(top.start_byte()), format!("{prefix}def {signature}:\n{body}\n\n\n"))
            }
            None => TextEdit::insert(
                line_end(text, top.end_byte()),
                format!("\n\n{prefix}function {signature} {{\n{body}\n}}"),
            ),
        };
        Some(apply_edits(text, vec![TextEdit::replace(lines, format!("{indent}{call}{end}")), addition]))
    }
}

/// Whether an identifier is the target of an assignment that does not declare it.
fn is_assigned(name: Node<'_>) -> bool {
    let Some(holder) = ancestors(name)
        .find(|around| !around.kind().contains("pattern") && around.kind() != "parenthesized_expression")
    else {
        return false;
    };
    let is_target = field(holder, "left").is_some_and(|left| left.byte_range().contains(&name.start_byte()));
    holder.kind() == "update_expression"
        || (is_target && (holder.kind().contains("assignment") || holder.kind() == "for_in_statement"))
}
