//! Splits the code in a fence into its imports, definitions and other statements.

mod block;
mod item;
mod split;

use seed_grammars::{Language, Parsed};
use seed_protocol::{Error, Result};

pub(crate) use self::block::Block;
pub(crate) use self::item::{Item, Kind};
use self::split::items_in;
pub(crate) use self::split::variable_in;
use crate::Lines;

pub(crate) fn syntax_error(problem: &str) -> Error {
    Error::malformed(format!("The reply's code has a syntax error: {}.", problem.trim_end_matches('.')))
}

/// The items of code that parses as a file, as the members of a class, or as a mix of both.
pub(crate) fn parse_file_or_members(language: &'static Language, code: &str) -> Result<Vec<Item>> {
    let errors = language.syntax_errors(code);
    let Some(error) = errors.first() else { return Ok(lenient(language, code)) };
    if let Some(items) = as_members(language, code).or_else(|| piece_by_piece(language, code)) {
        return Ok(items);
    }
    if language.parser_may_be_wrong() { Ok(lenient(language, code)) } else { Err(syntax_error(&error.message)) }
}

/// The items of code that may have syntax errors.
pub(crate) fn lenient(language: &'static Language, code: &str) -> Vec<Item> {
    let tree = language.parse(code);
    let parsed = Parsed::new(language, code, &tree);
    items_in(&parsed, parsed.root, 0)
}

fn as_members(language: &'static Language, code: &str) -> Option<Vec<Item>> {
    let wrapped = format!("class Wrapper {{\n{code}\n}};");
    if !language.traits.methods_need_class || !language.syntax_errors(&wrapped).is_empty() {
        return None;
    }
    let class = lenient(language, &wrapped).into_iter().next()?;
    Some(class.members().iter().map(|member| Item { is_member: true, ..member.clone() }).collect())
}

/// Parses a mix of methods and top-level code, which as a whole is valid neither inside a class nor outside.
fn piece_by_piece(language: &'static Language, code: &str) -> Option<Vec<Item>> {
    const MAX_TRIES: usize = 100;
    let lines = Lines::new(code);
    let mut depth = 0;
    let ends = (0..lines.len()).filter(|&line| {
        let text = lines.get(line).trim();
        depth += text.matches('{').count().cast_signed() - text.matches('}').count().cast_signed();
        depth == 0 && text.ends_with(['}', ';', '"', '\''])
    });
    let (mut items, mut start) = (Vec::new(), 0);
    for end in ends.take(MAX_TRIES) {
        let piece = lines.slice(start..end + 1);
        let plain = language.syntax_errors(piece).is_empty().then(|| lenient(language, piece));
        if let Some(found) = plain.or_else(|| as_members(language, piece)) {
            items.extend(found);
            start = end + 1;
        }
    }
    lines.slice(start..lines.len()).trim().is_empty().then_some(items)
}
