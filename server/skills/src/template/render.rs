//! Fills in a parsed template.

use serde_json::Value;

use super::{Piece, Section};

/// Each piece costs this much beyond its length, so that nested sections that print nothing also reach the limit.
const PIECE_COST: usize = 8;

/// Returns `None` if the output exceeds about `limit` bytes.
pub(super) fn render(pieces: &[Piece], view: &Value, limit: usize) -> Option<String> {
    let mut renderer = Renderer { stack: vec![view], output: String::new(), remaining: limit };
    renderer.render(pieces)?;
    Some(renderer.output)
}

struct Renderer<'v> {
    /// The view, and then the current item of each open section.
    stack: Vec<&'v Value>,
    output: String,
    remaining: usize,
}

impl<'v> Renderer<'v> {
    fn render(&mut self, pieces: &[Piece]) -> Option<()> {
        for piece in pieces {
            match piece {
                Piece::Text(text) => self.write(text)?,
                Piece::Tag { name, section: None, .. } => self.write(&to_text(lookup(&self.stack, name)))?,
                Piece::Tag { name, section: Some(section), .. } => self.section(section, lookup(&self.stack, name))?,
            }
        }
        Some(())
    }

    fn write(&mut self, text: &str) -> Option<()> {
        self.remaining = self.remaining.checked_sub(text.len() + PIECE_COST)?;
        self.output.push_str(text);
        Some(())
    }

    fn section(&mut self, section: &Section, value: &'v Value) -> Option<()> {
        let items = match value {
            Value::Array(items) => &items[..],
            Value::Null | Value::Bool(false) => &[],
            Value::String(text) if text.is_empty() => &[],
            other => std::slice::from_ref(other),
        };
        if section.is_inverted {
            return if items.is_empty() { self.render(&section.body) } else { Some(()) };
        }
        for item in items {
            self.stack.push(item);
            self.render(&section.body)?;
            self.stack.pop();
        }
        Some(())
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

fn to_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(Value::is_string) => {
            items.iter().map(to_text).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}
