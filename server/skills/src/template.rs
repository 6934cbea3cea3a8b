//! Mustache over JSON. The crates for it escape code as HTML, so this one is our own.
//!
//! A value goes in as plain text, and is never expanded again.

use seed_protocol::{Error, limits};
use serde_json::Value;

#[derive(Debug, Clone, Default)]
pub struct Template {
    pub source: String,
    pub(crate) pieces: Vec<Piece>,
}

#[derive(Debug, Clone)]
pub(crate) enum Piece {
    Text(String),
    /// A value, or a section: whether it is inverted, and its body.
    Tag {
        name: String,
        line: usize,
        section: Option<(bool, Vec<Piece>)>,
    },
}

/// A line, and what is wrong there.
pub(crate) type Fault = (usize, String);

const MAX_NESTING: usize = 32;

impl Template {
    pub fn parse(source: &str) -> Result<Self, Fault> {
        let mut open: Vec<(&str, usize, bool, Vec<Piece>)> = Vec::new();
        let mut pieces = Vec::new();
        let (mut at, mut counted, mut line) = (0, 0, 1);
        while let Some(start) = source[at..].find("{{").map(|found| at + found) {
            line += source[std::mem::replace(&mut counted, start)..start].matches('\n').count();
            let closer = if source[start..].starts_with("{{{") { "}}}" } else { "}}" };
            let length =
                source[start..].find(closer).ok_or((line, format!("This tag is never closed. Add `{closer}`.")))?;
            let tag = source[start..start + length].trim_start_matches(['{', '&']).trim();
            let (sigil, name) = tag.split_at(usize::from(tag.starts_with(['#', '^', '/', '!', '>'])));
            let (name, mut end) = (name.trim(), start + length + closer.len());
            let mut text = &source[at..start];
            // A tag that prints nothing and has a line to itself takes the line with it.
            let (before, after) =
                (source[..start].trim_end_matches([' ', '\t']), source[end..].trim_start_matches([' ', '\t', '\r']));
            if !sigil.is_empty()
                && (before.is_empty() || before.ends_with('\n'))
                && (after.is_empty() || after.starts_with('\n'))
            {
                (text, end) = (text.trim_end_matches([' ', '\t']), source.len() - after.len().saturating_sub(1));
            }
            pieces.push(Piece::Text(text.to_owned()));
            at = end;
            match sigil {
                "#" | "^" if open.len() == MAX_NESTING => {
                    return Err((line, "Sections are nested too deeply. Flatten them.".into()));
                }
                "#" | "^" => open.push((name, line, sigil == "^", std::mem::take(&mut pieces))),
                "/" => {
                    let stray = (line, format!("`{name}` is not the open section. Close the innermost one first."));
                    let (_, line, is_inverted, outer) = open.pop().filter(|section| section.0 == name).ok_or(stray)?;
                    let body = std::mem::replace(&mut pieces, outer);
                    pieces.push(Piece::Tag { name: name.to_owned(), line, section: Some((is_inverted, body)) });
                }
                ">" => {
                    let unknown =
                        || (line, format!("There is no partial `{name}`. The manual lists them under Skills."));
                    pieces.extend(Self::partial(name).ok_or_else(unknown)?.pieces);
                }
                "!" => {}
                _ => pieces.push(Piece::Tag { name: name.to_owned(), line, section: None }),
            }
        }
        pieces.push(Piece::Text(source[at..].to_owned()));
        let unclosed = |(name, line, ..): (&str, usize, _, _)| {
            Err((line, format!("The section `{name}` is never closed. Add `{{{{/{name}}}}}`.")))
        };
        open.pop().map_or(Ok(Self { source: source.to_owned(), pieces }), unclosed)
    }

    /// What `{{> name}}` stands for.
    pub fn partial(name: &str) -> Option<Self> {
        Self::parse(crate::built_in_file(&format!("partials/{name}.md"))?).ok()
    }

    /// Whether any tag has one of these names, or a name under one.
    pub fn uses(&self, names: &[&str]) -> bool {
        fn any(pieces: &[Piece], is_meant: &dyn Fn(&str) -> bool) -> bool {
            pieces.iter().any(|piece| match piece {
                Piece::Text(_) => false,
                Piece::Tag { name, section, .. } => {
                    is_meant(name) || section.iter().any(|(_, body)| any(body, is_meant))
                }
            })
        }
        any(&self.pieces, &|tag| {
            names.iter().filter_map(|name| tag.strip_prefix(name)).any(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    }

    pub fn render(&self, view: &Value) -> Result<String, Error> {
        let (mut out, mut room) = (String::new(), limits::REPLY.bytes());
        let endless = || Error::refused("The skill's prompt grows without bound. Nest fewer sections in prompt.md.");
        render(&self.pieces, &mut vec![view], &mut out, &mut room).map(|()| out).ok_or_else(endless)
    }
}

fn lookup<'v>(stack: &[&'v Value], name: &str) -> &'v Value {
    let mut parts = name.split('.').filter(|part| !part.is_empty());
    let start = match parts.next() {
        Some(first) => stack.iter().rev().find_map(|value| value.get(first)),
        None => stack.last().copied(),
    };
    parts.fold(start.unwrap_or(&Value::Null), |value, part| {
        part.parse::<usize>().map_or_else(|_| &value[part], |index| &value[index])
    })
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            items.iter().map(plain).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}

/// Each piece takes some `room`, since sections inside sections multiply.
fn render(pieces: &[Piece], stack: &mut Vec<&Value>, out: &mut String, room: &mut usize) -> Option<()> {
    for piece in pieces {
        let length = out.len();
        match piece {
            Piece::Text(text) => out.push_str(text),
            Piece::Tag { name, section: None, .. } => out.push_str(&plain(lookup(stack, name))),
            Piece::Tag { name, section: Some((is_inverted, body)), .. } => {
                let items = match lookup(stack, name) {
                    Value::Array(items) => &items[..],
                    Value::Null | Value::Bool(false) => &[],
                    Value::String(text) if text.is_empty() => &[],
                    other => std::slice::from_ref(other),
                };
                if *is_inverted && items.is_empty() {
                    render(body, stack, out, room)?;
                }
                for item in items.iter().filter(|_| !is_inverted) {
                    stack.push(item);
                    render(body, stack, out, room)?;
                    stack.pop();
                }
                continue;
            }
        }
        *room = room.checked_sub(out.len() - length + 8)?;
    }
    Some(())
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
        assert_eq!(Template::parse("a\n{{#b}}\n{{/c}}").unwrap_err().0, 3);
        let endless = Template::parse(&("{{#a}}".repeat(30) + &"{{/a}}".repeat(30))).unwrap();
        assert!(endless.render(&json!({"a": [1, 2, 3]})).is_err());
        assert!(Template::parse("{{#b}}").is_err() && Template::parse("{{b").is_err());
    }
}
