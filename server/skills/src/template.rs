//! Mustache over JSON. The crates for it escape code as HTML, so this one is our own.
//!
//! A value goes in as plain text, and is never expanded again.

use serde_json::Value;

#[derive(Debug, Clone, Default)]
pub struct Template {
    pieces: Vec<Piece>,
}

#[derive(Debug, Clone)]
enum Piece {
    Text(String),
    Value(String),
    Section { name: String, is_inverted: bool, body: Vec<Piece> },
}

const MAX_NESTING: usize = 32;

impl Template {
    pub fn parse(source: &str) -> Result<Self, String> {
        let mut open: Vec<(&str, bool, Vec<Piece>)> = Vec::new();
        let mut pieces = Vec::new();
        let mut at = 0;
        while let Some(start) = source[at..].find("{{").map(|found| at + found) {
            let fault = |problem: String| format!("line {}: {problem}", source[..start].matches('\n').count() + 1);
            let closer = if source[start..].starts_with("{{{") { "}}}" } else { "}}" };
            let length = source[start..].find(closer).ok_or_else(|| fault("`{{` is never closed".into()))?;
            let tag = source[start..start + length].trim_start_matches(['{', '&']).trim();
            let (sigil, name) = tag.split_at(usize::from(tag.starts_with(['#', '^', '/', '!', '>'])));
            let (name, mut end) = (name.trim(), start + length + closer.len());
            let mut text = &source[at..start];
            // A tag that prints nothing and has a line to itself takes the line with it.
            let rest_of_line = source[end..].split_inclusive('\n').next().unwrap_or_default();
            let margin = source[..start].rsplit('\n').next().unwrap_or_default();
            if !sigil.is_empty() && margin.trim().is_empty() && rest_of_line.trim().is_empty() {
                (text, end) = (text.strip_suffix(margin).unwrap_or(text), end + rest_of_line.len());
            }
            pieces.push(Piece::Text(text.to_owned()));
            at = end;
            match sigil {
                "#" | "^" if open.len() == MAX_NESTING => return Err(fault("sections are nested too deeply".into())),
                "#" | "^" => open.push((name, sigil == "^", std::mem::take(&mut pieces))),
                "/" => {
                    let (_, is_inverted, outer) = open
                        .pop()
                        .filter(|section| section.0 == name)
                        .ok_or_else(|| fault(format!("`{name}` is not the open section")))?;
                    let body = std::mem::replace(&mut pieces, outer);
                    pieces.push(Piece::Section { name: name.to_owned(), is_inverted, body });
                }
                ">" => pieces.extend(
                    Self::parse(crate::partial(name).ok_or_else(|| fault(format!("there is no partial `{name}`")))?)?
                        .pieces,
                ),
                "!" => {}
                _ => pieces.push(Piece::Value(name.to_owned())),
            }
        }
        pieces.push(Piece::Text(source[at..].to_owned()));
        open.pop().map_or(Ok(Self { pieces }), |(name, ..)| Err(format!("the section `{name}` is never closed")))
    }

    pub fn render(&self, view: &Value) -> String {
        let mut out = String::new();
        render(&self.pieces, &mut vec![view], &mut out);
        out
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

fn render(pieces: &[Piece], stack: &mut Vec<&Value>, out: &mut String) {
    for piece in pieces {
        match piece {
            Piece::Text(text) => out.push_str(text),
            Piece::Value(name) => out.push_str(&plain(lookup(stack, name))),
            Piece::Section { name, is_inverted, body } => {
                let items = match lookup(stack, name) {
                    Value::Array(items) => &items[..],
                    Value::Null | Value::Bool(false) => &[],
                    Value::String(text) if text.is_empty() => &[],
                    other => std::slice::from_ref(other),
                };
                if *is_inverted && items.is_empty() {
                    render(body, stack, out);
                }
                for item in items.iter().filter(|_| !is_inverted) {
                    stack.push(item);
                    render(body, stack, out);
                    stack.pop();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_stay_plain_text_and_are_not_expanded_again() {
        let view = json!({"code": "a < b && {{secret}}", "secret": "no", "scope": {"paths": ["a", "b"], "on": true}});
        let template = Template::parse("{{code}} {{scope.paths}} {{{scope.on}}} {{scope.paths.1}}").unwrap();
        assert_eq!(template.render(&view), "a < b && {{secret}} a, b true b");
    }

    #[test]
    fn sections_repeat_and_leave_no_blank_lines() {
        let template =
            Template::parse("{{#items}}\n- {{name}} {{top}}\n{{/items}}\n  {{^none}}\r\nempty\n{{/none}}\n").unwrap();
        assert_eq!(template.render(&json!({"items": [{"name": 1}, {"name": 2}], "top": "t"})), "- 1 t\n- 2 t\nempty\n");
    }

    #[test]
    fn a_fault_gives_its_line() {
        assert_eq!(Template::parse("a\n{{#b}}\n{{/c}}").unwrap_err(), "line 3: `c` is not the open section");
        assert!(Template::parse("{{#b}}").is_err() && Template::parse("{{b").is_err());
    }
}
