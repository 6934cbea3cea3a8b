//! Writes the new function, and the call that replaces the selection.

use seed_edit::words::{mentions, words};
use seed_edit::{TextEdit, apply_edits};
use seed_grammars::NodeExt;

use super::Selected;
use super::flow::Flow;
use crate::dialect::NewFunction;
use crate::syntax::{children, field, indent_at, line_end, line_start, reindented};

impl<'a> Selected<'_, 'a> {
    /// The file's new text, or `None` if the statements cannot be indented differently.
    pub(super) fn write(&self, name: &str, flow: &Flow<'a>) -> Option<String> {
        let (text, method) = (self.file.text, self.method());
        let indent = indent_at(text, self.statements[0].start_byte());
        let own_indent = indent_at(text, self.function.start_byte());
        let step = indent_at(text, children(field(self.function, "body")?).first()?.start_byte())
            .strip_prefix(own_indent)
            .filter(|step| !step.is_empty())?;
        let base = if method.is_some() { own_indent } else { "" };
        let lines = line_start(text, self.range.start)..line_end(text, self.range.end);
        let mut body = reindented(&self.file, lines.clone(), indent, &format!("{base}{step}"))?;
        let end = self.semicolon();
        if !flow.results.is_empty() {
            let results = (self.dialect.group_results)(&flow.results);
            body += &format!("\n{base}{step}return {results}{end}");
        }
        let signature = self.signature(name, flow, &body);
        let prefix = if self.is_async() { "async " } else { "" };
        let top = self.outermost.path_from(self.file.root).get(1).copied()?;
        let addition = if let Some(method) = method {
            let private = self.dialect.private_prefix;
            let definition = format!("\n\n{base}{private}{prefix}{signature} {{\n{body}\n{base}}}");
            TextEdit::insert(line_end(text, method.end_byte()), definition)
        } else {
            (self.dialect.add_function)(&self.file, top, &NewFunction { prefix, signature: &signature, body: &body })
        };
        let call = self.call(name, flow);
        Some(apply_edits(text, vec![TextEdit::replace(lines, format!("{indent}{call}{end}")), addition]))
    }

    fn is_async(&self) -> bool {
        self.has(true, &["await", "async"])
    }

    fn semicolon(&self) -> &'static str {
        if self.dialect.has_braces && self.file.text_of(self.outermost).contains(';') { ";" } else { "" }
    }

    fn signature(&self, name: &str, flow: &Flow<'a>, body: &str) -> String {
        let parameters = flow.parameters.iter().map(|(name, annotation)| match annotation {
            Some(annotation) => format!("{name}: {annotation}"),
            None => (*name).to_owned(),
        });
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        let generics = field(self.function, "type_parameters").map_or("", |generics| self.file.text_of(generics));
        let uses_generics = words(generics).any(|word| mentions(&parameters, word) || mentions(body, word));
        format!("{name}{}({parameters})", if uses_generics { generics } else { "" })
    }

    fn call(&self, name: &str, flow: &Flow<'a>) -> String {
        let prefix = if self.is_async() { "await " } else { "" };
        let receiver = if self.method().is_some() { "this." } else { "" };
        let arguments: Vec<_> = flow.parameters.iter().map(|(name, _)| *name).collect();
        let call = format!("{prefix}{receiver}{name}({})", arguments.join(", "));
        if self.always_leaves() {
            return format!("return {call}");
        }
        if flow.results.is_empty() {
            return call;
        }
        let results = (self.dialect.group_results)(&flow.results);
        if let Some(keyword) = flow.keyword {
            return format!("{keyword} {results} = {call}");
        }
        if results.starts_with('{') {
            // Without a semicolon, the parenthesis would continue the previous line.
            let separator = if self.semicolon().is_empty() { ";" } else { "" };
            return format!("{separator}({results} = {call})");
        }
        format!("{results} = {call}")
    }
}
