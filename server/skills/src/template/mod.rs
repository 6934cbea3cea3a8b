//! Mustache templates over JSON. The existing crates escape values as HTML, which would corrupt code.
//!
//! A value is inserted as plain text, and is never expanded again.

mod names;
mod parse;
mod render;

use seed_protocol::{Error, limits};
use serde_json::Value;

#[derive(Debug, Clone, Default)]
pub struct Template {
    pub source: String,
    pieces: Vec<Piece>,
}

#[derive(Debug, Clone)]
enum Piece {
    Text(String),
    /// A value to insert, or a section.
    Tag {
        name: String,
        line: usize,
        section: Option<Section>,
    },
}

#[derive(Debug, Clone)]
struct Section {
    is_inverted: bool,
    body: Vec<Piece>,
}

/// A mistake in a template. The message leaves out the line, so that each caller can show it in its own way.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{mistake}")]
pub struct TemplateError {
    /// Counts from 1.
    pub line: usize,
    mistake: Mistake,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
enum Mistake {
    #[error("This tag is never closed. Add `{closer}`.")]
    UnclosedTag { closer: &'static str },
    #[error("The section `{name}` is never closed. Add `{{{{/{name}}}}}`.")]
    UnclosedSection { name: String },
    #[error("`{name}` is not the open section. Close the innermost one first.")]
    MismatchedSection { name: String },
    #[error("Sections are nested too deeply. Flatten them.")]
    TooDeep,
    #[error("There is no partial `{name}`. The manual lists them under Skills.")]
    UnknownPartial { name: String },
    #[error("A request has no `{name}`. `seed schema request` lists the names.")]
    UnknownName { name: String },
    #[error("A request has no `{name}`. Did you mean `{suggestion}`?")]
    MisspeltName { name: String, suggestion: String },
}

impl Mistake {
    fn at(self, line: usize) -> TemplateError {
        TemplateError { line, mistake: self }
    }
}

impl Template {
    pub fn parse(source: &str) -> Result<Self, TemplateError> {
        Ok(Self { source: source.to_owned(), pieces: parse::parse(source)? })
    }

    /// The built-in template that `{{> name}}` stands for.
    pub fn partial(name: &str) -> Option<Self> {
        Self::parse(crate::built_in_file(&format!("partials/{name}.md"))?).ok()
    }

    /// Whether any tag is one of `names`, or a field of one of them.
    pub fn uses(&self, names: &[&str]) -> bool {
        uses(&self.pieces, names)
    }

    pub fn render(&self, view: &Value) -> Result<String, Error> {
        render::render(&self.pieces, view, limits::REPLY.bytes()).ok_or_else(|| {
            Error::refused("The skill's prompt grows without bound.").hint("Nest fewer sections in prompt.md.")
        })
    }
}

fn uses(pieces: &[Piece], names: &[&str]) -> bool {
    pieces.iter().any(|piece| {
        let Piece::Tag { name: tag, section, .. } = piece else { return false };
        let mut suffixes = names.iter().filter_map(|name| tag.strip_prefix(name));
        suffixes.any(|suffix| suffix.is_empty() || suffix.starts_with('.'))
            || section.as_ref().is_some_and(|section| uses(&section.body, names))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_stay_plain_text_and_are_not_expanded_again() {
        let view = json!({"code": "a < b && {{secret}}", "secret": "no", "scope": {"paths": ["a", "b"], "on": true}});
        let template = Template::parse("{{code}} {{scope.paths}} {{{scope.on}}} {{scope.paths.1}}").unwrap();
        assert_eq!(template.render(&view).unwrap(), "a < b && {{secret}} a, b true b");
    }

    #[test]
    fn sections_repeat_and_leave_no_blank_lines() {
        let template =
            Template::parse("{{#items}}\n- {{name}} {{top}}\n{{/items}}\n  {{^none}}\r\nempty\n{{/none}}\n").unwrap();
        assert_eq!(
            template.render(&json!({"items": [{"name": 1}, {"name": 2}], "top": "t"})).unwrap(),
            "- 1 t\n- 2 t\nempty\n"
        );
    }

    #[test]
    fn a_fault_gives_its_line() {
        assert_eq!(Template::parse("a\n{{#b}}\n{{/c}}").unwrap_err().line, 3);
        let endless = Template::parse(&("{{#a}}".repeat(30) + &"{{/a}}".repeat(30))).unwrap();
        assert!(endless.render(&json!({"a": [1, 2, 3]})).is_err());
        let unclosed = Template::parse("{{#b}}").unwrap_err();
        assert_eq!(unclosed.to_string(), "The section `b` is never closed. Add `{{/b}}`.");
        assert!(Template::parse("{{#b}}").is_err() && Template::parse("{{b").is_err());
    }
}
