//! Turns the statements of a syntax tree into items.

use std::ops::Range;

use seed_grammars::{Definition, Node, NodeExt, Parsed, Part, Role, Visit, walk};

use super::block::Block;
use super::item::{Item, Kind};
use crate::lines::line_end;
use crate::test_detection::is_test;
use crate::words::mentions;

/// Definitions that are nested deeper than this have no members.
const MAX_DEPTH: usize = 8;
/// Tests and local names are looked for only at this many levels: the top level, and the members there.
const INSPECTED_LEVELS: usize = 2;

pub(super) fn items_in<'t>(parsed: &Parsed<'t>, list: Node<'t>, depth: usize) -> Vec<Item> {
    let adjoins =
        |above: &Range<usize>, start: usize| parsed.text[above.end..start.max(above.end)].matches('\n').count() <= 1;
    let mut items = Vec::new();
    let mut comments: Option<Range<usize>> = None;
    let mut taken_until = 0;
    for node in list.named() {
        if node.start_byte() < taken_until || parsed.language.traits.attributes.contains(&node.kind()) {
            continue;
        }
        if node.is_comment() {
            let start = match comments {
                Some(above) if adjoins(&above, node.start_byte()) => above.start,
                _ => node.start_byte(),
            };
            comments = Some(start..node.start_byte() + parsed.text_of(node).trim_end().len());
            continue;
        }
        let definition = parsed.language.definition_in(node);
        let range = item_range(parsed, node, definition.as_ref());
        taken_until = range.end;
        let is_inspected = depth < INSPECTED_LEVELS;
        let locals = match &definition {
            Some(function) if is_inspected && function.fact.role == Role::Function => locals_of(parsed, function),
            _ => Vec::new(),
        };
        let comments_above = comments.take().filter(|above| adjoins(above, range.start));
        items.push(Item {
            kind: match &definition {
                Some(definition) => definition_kind(parsed, definition, &range, depth),
                None => statement_kind(parsed, node),
            },
            comments: comments_above.map(|above| Block::cut(parsed, above)).unwrap_or_default(),
            docs: definition.and_then(|definition| parsed.docs_of(&definition)).map(|docs| Block::cut(parsed, docs)),
            code: Block::cut(parsed, range),
            is_member: false,
            has_test: is_inspected && contains_test(parsed, node),
            locals,
        });
    }
    items
}

/// The bytes of a statement, including a semicolon or a comment after it on its last line.
fn item_range<'t>(parsed: &Parsed<'t>, node: Node<'t>, definition: Option<&Definition<'t>>) -> Range<usize> {
    let mut range = definition.map_or_else(|| parsed.language.extent(node).1, |definition| definition.range.clone());
    let rest = &parsed.text[range.end..line_end(parsed.text, range.end)];
    let after = rest.trim_start_matches([' ', '\t', ';']);
    if after.is_empty() || after.starts_with(parsed.language.traits.line_comment) {
        range.end += rest.len();
    }
    range
}

fn definition_kind<'t>(parsed: &Parsed<'t>, definition: &Definition<'t>, range: &Range<usize>, depth: usize) -> Kind {
    Kind::Definition {
        name: parsed.text_of(definition.name).to_owned(),
        role: definition.fact.role,
        head: parsed.text[range.start..definition.body.map_or(range.end, |body| body.start_byte())].to_owned(),
        members: match definition.body {
            Some(body) if depth < MAX_DEPTH => items_in(parsed, body, depth + 1),
            _ => Vec::new(),
        },
    }
}

fn statement_kind<'t>(parsed: &Parsed<'t>, node: Node<'t>) -> Kind {
    let imports = parsed.imports_of(node);
    if !imports.is_empty() {
        Kind::Import(imports)
    } else if node.kind().starts_with("package_") {
        Kind::Package
    } else {
        variable_in(parsed, node).map_or(Kind::Other, |name| Kind::Variable(name.to_owned()))
    }
}

fn contains_test(parsed: &Parsed<'_>, node: Node<'_>) -> bool {
    let mut found = false;
    walk(node, |inner| {
        found |= is_test(parsed, inner);
        if found { Visit::Skip } else { Visit::Children }
    });
    found
}

/// A function's parameters and variables. Empty if the function says `global`, since a name may then not be local.
fn locals_of(parsed: &Parsed<'_>, function: &Definition<'_>) -> Vec<String> {
    let mut names = Vec::new();
    if !mentions(&parsed.text[function.range.clone()], "global") {
        walk(function.fact.node, |node| {
            let facts = parsed.language.facts(node, &[Role::Parameter, Role::Variable, Role::Element]);
            let bound = facts.iter().filter_map(|fact| fact.get(Part::Name).or(fact.get(Part::Pattern)));
            names.extend(bound.map(|name| parsed.text_of(name).to_owned()));
            Visit::Children
        });
    }
    names
}

/// The name that a statement binds, if it is a plain declaration.
pub(crate) fn variable_in<'t>(parsed: &Parsed<'t>, statement: Node<'t>) -> Option<&'t str> {
    match parsed.language.fact(statement, &[Role::Variable, Role::Constant]) {
        Some(fact) => fact.get(Part::Name).or(fact.get(Part::Pattern)).map(|name| parsed.text_of(name)),
        None if parsed.language.traits.wrappers.contains(&statement.kind()) => {
            statement.named().into_iter().find_map(|inner| variable_in(parsed, inner))
        }
        None => None,
    }
}
