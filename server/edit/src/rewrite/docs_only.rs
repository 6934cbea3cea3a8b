//! Holds a whole new text to what Document may change.

use std::ops::Range;

use seed_grammars::{DocStyle, NodeExt, Visit, docstring, walk_range};
use seed_protocol::{Error, Result};

use super::block::Block;
use super::docs::{edit_for, is_directive};
use crate::check::is_comment_line;
use crate::lines::{is_blank, with_endings_of};
use crate::{Source, TextEdit, apply_edits};

/// `new` if it differs from `old` only in comments and docstrings, and otherwise `old` with the documentation of `new`.
pub fn docs_only(old: &Source, new: &Source) -> Result<String> {
    if has_same_code(old, new) {
        return Ok(new.text.to_string());
    }
    let changed_code =
        || Error::malformed(format!("The reply changes code in {}, and adds no documentation.", old.name));
    let (before, after) = old.parsed().zip(new.parsed()).ok_or_else(changed_code)?;
    let mut offered = after.definitions();
    let mut edits = Vec::new();
    for (path, definition) in before.definitions() {
        let Some(index) = offered.iter().position(|(other, _)| *other == path) else { continue };
        let docs = after.docs_of(&offered.remove(index).1);
        if let Some(docs) = docs
            .filter(|docs| before.docs_of(&definition).is_none_or(|old| before.text[old] != after.text[docs.clone()]))
        {
            edits.extend(edit_for(&before, &definition, &Block::cut(&after, docs)));
        }
    }
    let text = with_endings_of(&old.text, &apply_edits(&old.text, edits));
    if *text == *old.text || !has_same_code(old, &old.with_text(&text)) {
        return Err(changed_code());
    }
    Ok(text)
}

fn has_same_code(old: &Source, new: &Source) -> bool {
    code_lines(old, &(0..old.text.len())) == code_lines(new, &(0..new.text.len()))
}

/// What is left of a file's lines without blank ones, and without the comments and docstrings that touch `part`.
pub(crate) fn code_lines(file: &Source, part: &Range<usize>) -> Vec<String> {
    let mut edits = Vec::new();
    if let Some(parsed) = file.parsed() {
        walk_range(parsed.root, part, |node| {
            let holds_docs = node == parsed.root
                || node.kind() == "block" && node.parent().is_some_and(|parent| parent.kind().ends_with("definition"));
            let docs = docstring(node).filter(|docs| {
                holds_docs
                    && parsed.language.traits.docs == DocStyle::Docstring
                    && !parsed.text_of(*docs).starts_with(['f', 'F'])
            });
            edits.extend(docs.map(|docs| TextEdit::replace(docs.byte_range(), "")));
            let text = parsed.text_of(node);
            if node.is_comment() && !is_directive(text) && !text.starts_with("#!") {
                edits.push(TextEdit::replace(node.start_byte()..node.start_byte() + text.trim_end().len(), ""));
            } else if node.is_string() && node.parent().is_none_or(|parent| parent.kind() != "expression_statement") {
                // The blank lines and spaces inside a string are code.
                edits.push(TextEdit::replace(node.byte_range(), text.escape_debug().to_string()));
            }
            if node.is_comment() || node.is_string() { Visit::Skip } else { Visit::Children }
        });
    }
    let code = apply_edits(&file.text, edits);
    let is_code = |line: &&str| !is_blank(line) && (file.language.is_some() || !is_comment_line(line, file));
    let original: std::collections::HashSet<&str> = file.text.lines().collect();
    // A line keeps its trailing space, unless a comment was cut from it.
    code.lines()
        .filter(is_code)
        .map(|line| if original.contains(line) { line } else { line.trim_end() }.to_owned())
        .collect()
}
