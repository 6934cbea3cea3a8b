//! Takes the documentation from new code, and leaves the old code byte for byte.

use seed_grammars::{Definition, DocStyle, NodeExt, Parsed, Role, docstring};
use seed_protocol::{Error, Result};

use super::Subject;
use super::block::Block;
use super::fragment::{self, Item};
use crate::TextEdit;
use crate::lines::{indent_at, is_blank, line_end, line_start};

fn no_docs() -> Error {
    Error::malformed("The reply adds no documentation.")
}

/// The edit that gives a definition these docs, which are written as comments or as a string at no depth.
pub fn docs_edit(file: &Parsed<'_>, definition: &Definition<'_>, docs: &str) -> Option<TextEdit> {
    edit_for(file, definition, &Block::plain(docs))
}

/// There is none where the docs would have to share a line with code.
pub(super) fn edit_for(file: &Parsed<'_>, definition: &Definition<'_>, docs: &Block) -> Option<TextEdit> {
    let text = file.text;
    let starts_line = |at: usize| is_blank(&text[line_start(text, at)..at]);
    // Go's directives stand at the end of the doc comment, and are code.
    let without_directives = |old: std::ops::Range<usize>| {
        let is_code = |line: &&str| line.trim() == "//" || line.trim_start().starts_with("//") && is_directive(line);
        let code: usize = text[old.clone()].split_inclusive('\n').rev().take_while(is_code).map(str::len).sum();
        Some(old.start..old.start + text[old.start..old.end - code].trim_end().len()).filter(|docs| !docs.is_empty())
    };
    if let Some(old) = file.docs_of(definition).and_then(without_directives) {
        return Some(TextEdit::replace(old.clone(), docs.render(indent_at(text, old.start), None).trim_start()));
    }
    if file.language.traits.docs != DocStyle::Docstring {
        let start = definition.range.start;
        // A directive such as `// eslint-disable-next-line` must stay right above its line.
        let top = file
            .comments_above(definition)
            .iter()
            .rev()
            .take_while(|comment| is_directive(&text[(*comment).clone()]))
            .last()
            .map_or(start, |comment| comment.start);
        return starts_line(start)
            .then(|| TextEdit::insert(line_start(text, top), docs.render(indent_at(text, start), None) + "\n"));
    }
    let body = definition.body.filter(|body| starts_line(body.start_byte()))?;
    let colon = definition.fact.node.children(&mut body.walk()).filter(|child| child.kind() == ":").last()?;
    let gap = if definition.fact.role == Role::Class
        && !is_blank(text[line_end(text, colon.end_byte())..].lines().nth(1).unwrap_or(""))
    {
        "\n"
    } else {
        ""
    };
    let docs = docs.render(indent_at(text, body.start_byte()), None);
    Some(TextEdit::insert(line_end(text, colon.end_byte()), format!("\n{docs}{gap}")))
}

pub(super) fn is_directive(comment: &str) -> bool {
    const MARKS: [&str; 30] = [
        "eslint-",
        "@ts-",
        "biome-ignore",
        "prettier-ignore",
        "oxlint-",
        "deno-lint",
        "c8 ignore",
        "v8 ignore",
        "istanbul ignore",
        "__PURE__",
        "__NO_SIDE_EFFECTS__",
        "@jsx",
        "-environment",
        "webpackChunkName",
        "<reference ",
        "//go:",
        "// +build",
        "//export ",
        "NOLINT",
        "nolint",
        "# type:",
        "# noqa",
        "# nosec",
        "# pragma",
        "# pylint:",
        "# pyright:",
        "# mypy:",
        "# fmt:",
        "-*-",
        "seed-ignore",
    ];
    let is_encoding = comment.starts_with('#') && (comment.contains(" coding:") || comment.contains("coding="));
    is_encoding || MARKS.iter().any(|mark| comment.contains(mark))
}

pub(super) fn edits_from_code(subject: &Subject<'_>, code: &str) -> Result<Vec<TextEdit>> {
    let Some(file) = subject.file.parsed() else { return Err(no_docs()) };
    let items = fragment::parse(file.language, code).unwrap_or_else(|_| fragment::lenient(file.language, code));
    let mut offered = Vec::new();
    collect(&items, &[], &mut offered);
    let mut edits = Vec::new();
    let mut local_until = 0;
    for (path, definition) in file.definitions_in(&subject.range) {
        if definition.range.start < subject.range.start.max(local_until) {
            continue;
        }
        if definition.fact.role == Role::Function {
            local_until = definition.range.end;
        }
        let is_subject = subject.name == path.last().copied() && edits.is_empty();
        let fits = |(named, _): &(Vec<&str>, &Block)| path.ends_with(named) || named.ends_with(&path);
        let docs = offered.iter().position(fits).map(|index| offered.remove(index).1.clone());
        let docs = docs.or_else(|| loose_docs(&file, code).filter(|_| is_subject));
        // The members of a class keep the docs that they have.
        if let Some(docs) = docs.filter(|_| is_subject || file.docs_of(&definition).is_none()) {
            if is_copied(&file, &definition, &docs.text()) {
                return Err(Error::malformed("The reply copies the documentation of something else."));
            }
            let cramped = || {
                Error::refused(format!(
                    "`{}` shares its line with other code, so docs cannot go in alone. Split the line.",
                    path.join(".")
                ))
            };
            match edit_for(&file, &definition, &docs) {
                Some(edit) => edits.push(edit),
                None if is_subject => return Err(cramped()),
                None => {}
            }
        }
    }
    let is_unchanged = crate::words::same_ignoring_space(code, subject.text());
    let is_documented = || {
        file.definitions_in(&subject.range)
            .iter()
            .any(|(_, found)| found.range.start >= subject.range.start && file.docs_of(found).is_some())
    };
    if edits.is_empty() && !(is_unchanged && is_documented()) { Err(no_docs()) } else { Ok(edits) }
}

/// A small model may repeat docs that it was shown for reference. Short ones can be the same by right.
fn is_copied(file: &Parsed<'_>, definition: &Definition<'_>, docs: &str) -> bool {
    let is_same = |other: &Definition<'_>| {
        file.docs_of(other).is_some_and(|range| crate::words::same_ignoring_space(&file.text[range], docs))
    };
    let name = file.text_of(definition.name);
    docs.len() > 60
        && !is_same(definition)
        && file.definitions().iter().any(|(path, other)| path.last() != Some(&name) && is_same(other))
}

fn collect<'i>(items: &'i [Item], parent: &[&'i str], out: &mut Vec<(Vec<&'i str>, &'i Block)>) {
    for item in items.iter().filter(|item| item.is_definition()) {
        let path = [parent, item.name().as_slice()].concat();
        out.extend(item.docs.as_ref().map(|docs| (path.clone(), docs)));
        collect(item.members(), &path, out);
    }
}

/// Documentation that opens the reply's code without being attached to anything that parses.
fn loose_docs(file: &Parsed<'_>, code: &str) -> Option<Block> {
    let tree = file.language.parse(code);
    let reply = Parsed::new(file.language, code, &tree);
    let opening = match file.language.traits.docs {
        DocStyle::Docstring => {
            return docstring(reply.root).map(|string| {
                Block::plain(&format!("{}{}", indent_at(code, string.start_byte()), reply.text_of(string)))
            });
        }
        DocStyle::Lines(prefix) => prefix,
        DocStyle::Block => "/**",
    };
    let top = reply.root.named();
    let comments: Vec<_> =
        top.iter().take_while(|node| node.is_comment() && reply.text_of(**node).starts_with(opening)).collect();
    Some(Block::cut(&reply, comments.first()?.start_byte()..comments.last()?.end_byte()))
}
