//! Puts a rewritten function or class back, and each thing that came with it where that belongs.

use seed_grammars::{Definition, DocStyle, Family, NodeExt, Parsed, Role};
use seed_protocol::{Error, Result};

use super::block::{Block, indent_at, line_end, line_start};
use super::fragment::{self, Item, Kind, variable_in};
use super::{Subject, imports};
use crate::lines::indent_unit;
use crate::words::{excerpt, mentions, same_ignoring_space, words};
use crate::{Source, TextEdit};

/// Whether a definition is a statement or a member, rather than a part of an expression.
pub(super) fn stands_alone(file: &Source, definition: &Definition<'_>) -> bool {
    let Some(parsed) = file.parsed() else { return false };
    let traits = parsed.language.traits;
    let path = definition.fact.node.path_from(parsed.root);
    let mut around = path.iter().rev().skip(1).filter(|node| !traits.wrappers.contains(&node.kind()));
    around.next().is_some_and(|parent| traits.statement_lists.contains(&parent.kind()))
}

struct Placer<'a> {
    subject: &'a Subject<'a>,
    file: Parsed<'a>,
    path: &'a [&'a str],
    target: &'a Definition<'a>,
    unit: Option<&'a str>,
}

pub(super) fn edits<'a>(
    subject: &'a Subject<'a>,
    path: &'a [&'a str],
    target: &'a Definition<'a>,
    code: &str,
) -> Result<Vec<TextEdit>> {
    let Some(file) = subject.file.parsed() else { return Ok(Vec::new()) };
    let unit = indent_unit(file.text.lines());
    let placer = Placer { subject, file, path, target, unit };
    let mut items = Vec::new();
    placer.unwrap_echoed_classes(fragment::parse(file.language, code)?, &mut items)?;
    let index = placer.find_target(&items)?;
    let mut edits: Vec<_> = imports::add_missing(&file, &items)?.into_iter().collect();
    let needed = needed_by(index, &items);
    for (position, item) in items.iter().enumerate() {
        if position == index {
            edits.extend(placer.replace(target, item));
        } else if !matches!(item.kind, Kind::Import(_) | Kind::Package) {
            edits.extend(placer.place_other(item, needed[position], position < index, &items[index])?);
        }
    }
    Ok(edits)
}

/// Which items the target uses, directly or through others.
fn needed_by(target: usize, items: &[Item]) -> Vec<bool> {
    let mut needed = vec![false; items.len()];
    let mut pending = vec![target];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut needed[index], true) {
            let text = items[index].code.text();
            pending.extend(
                (0..items.len()).filter(|&other| items[other].name().is_some_and(|name| mentions(&text, name))),
            );
        }
    }
    needed
}

impl Placer<'_> {
    fn name(&self) -> &str {
        self.path[self.path.len() - 1]
    }

    fn unwrap_echoed_classes(&self, items: Vec<Item>, out: &mut Vec<Item>) -> Result<()> {
        let around = self.file.language.definitions_around(self.file.root, &self.target.name.byte_range());
        for item in items {
            let outer = around
                .iter()
                .find(|outer| outer.range != self.target.range && Some(self.file.text_of(outer.name)) == item.name());
            match (outer, item.kind.clone()) {
                (Some(outer), Kind::Definition { name, head, members, .. })
                    if members.iter().any(|member| member.defines(self.name())) =>
                {
                    let old_head = &self.file.text
                        [outer.range.start..outer.body.map_or(outer.range.end, |body| body.start_byte())];
                    if words(&head).any(|word| !mentions(old_head, word)) {
                        return Err(Error::malformed(format!(
                            "The reply changes `{name}`, which is outside the scope."
                        )));
                    }
                    let is_member = outer.fact.role != Role::Function;
                    self.unwrap_echoed_classes(
                        members.into_iter().map(|member| Item { is_member, ..member }).collect(),
                        out,
                    )?;
                }
                _ => out.push(item),
            }
        }
        Ok(())
    }

    fn find_target(&self, items: &[Item]) -> Result<usize> {
        let name = self.name();
        let indexes = |test: &dyn Fn(&Item) -> bool| {
            (0..items.len()).filter(|&index| items[index].is_definition() && test(&items[index])).collect::<Vec<_>>()
        };
        // Overloads and a property's setter share its name.
        let is_twin = |item: &Item| {
            !same_ignoring_space(&item.code.text(), &self.file.text[self.target.range.clone()]) && self.is_echo(item)
        };
        let mut found = indexes(&|item| item.name() == Some(name) && !is_twin(item));
        if found.is_empty() && !items.iter().any(|item| item.defines(name)) && self.subject.instruction.is_some() {
            found = indexes(&|item| self.existing(item).is_none());
        }
        match found[..] {
            [index] => Ok(index),
            [] => Err(Error::malformed(format!("The reply does not hold the whole of `{name}` under that name."))),
            _ => Err(Error::malformed(format!("The reply has more than one version of `{name}`."))),
        }
    }

    fn is_echo(&self, item: &Item) -> bool {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        match self.namesakes(item) {
            namesakes if namesakes.is_empty() => {
                item.name().is_none_or(|name| mentions(self.file.text, name))
                    && !item.is_definition()
                    && squeezed(self.file.text).contains(&squeezed(&item.code.text()))
            }
            namesakes => namesakes.iter().any(|other| {
                squeezed(&self.file.text[other.range.clone()])
                    .contains(squeezed(&item.code.text()).trim_end_matches(';'))
            }),
        }
    }

    /// The file's definitions of an item's name, beside the target or at the top level.
    fn namesakes(&self, item: &Item) -> Vec<Definition<'_>> {
        let Some(name) = item.name().filter(|_| item.is_definition()) else { return Vec::new() };
        let places = crate::words::positions(self.file.text, name).take(200);
        let found = places.flat_map(|at| {
            self.file.definitions_in(&(at..at + 1)).pop().filter(|(_, found)| found.name.start_byte() == at)
        });
        let parent = &self.path[..self.path.len() - 1];
        found
            .filter(|(path, _)| path.len() == 1 && !item.is_member || path[..path.len() - 1] == *parent)
            .map(|(_, found)| found)
            .collect()
    }

    fn existing(&self, item: &Item) -> Option<Definition<'_>> {
        self.namesakes(item).into_iter().find(|other| other.range != self.target.range)
    }

    fn replace(&self, old: &Definition<'_>, item: &Item) -> Vec<TextEdit> {
        let text = self.file.text;
        let indent = indent_at(text, old.range.start);
        let mut code = item.code.clone();
        code.restore_strings(self.subject.file, &old.range);
        let mut new = code.render(indent, self.unit).trim_start().to_owned();
        let asks_about = |topics: &[&str]| {
            self.subject.instruction.is_some_and(|said| topics.iter().any(|topic| said.to_lowercase().contains(topic)))
        };
        if !asks_about(&["docstring", "doc"]) {
            new = self.with_docstring_of(old, item, new);
        }
        if !asks_about(&["export", "decorator", "@", "pub", "private", "attribute", "annotation"]) {
            new = with_modifiers_of(&text[old.range.start..old.name.start_byte().max(old.range.start)], &new, indent);
        }
        // The item took in what follows it on its last line, and so does the range that it replaces.
        let rest = &text[old.range.end..line_end(text, old.range.end)];
        let repeats_rest = !rest.trim().is_empty() && new.ends_with(rest.trim());
        let mut edits =
            vec![TextEdit::replace(old.range.start..old.range.end + if repeats_rest { rest.len() } else { 0 }, new)];
        let is_documented =
            self.file.language.traits.docs == DocStyle::Docstring || !self.file.comments_above(old).is_empty();
        if let Some(docs) =
            item.docs.as_ref().filter(|docs| !is_documented && !docs.text().trim_start().starts_with("// "))
        {
            edits.push(TextEdit::insert(line_start(text, old.range.start), docs.render(indent, None) + "\n"));
        }
        edits
    }

    /// Small models drop the docstring when they rewrite the body.
    fn with_docstring_of(&self, old: &Definition<'_>, item: &Item, new: String) -> String {
        let docs = self
            .file
            .docs_of(old)
            .filter(|_| self.file.language.traits.docs == DocStyle::Docstring && item.docs.is_none());
        let Some(docs) = docs else { return new };
        let indent = indent_at(self.file.text, old.range.start);
        let rewritten = self.subject.file.with_text(&format!("{indent}{new}"));
        let edit = rewritten.parsed().and_then(|parsed| {
            let (_, definition) = parsed.definitions().into_iter().next()?;
            super::docs::edit_for(&parsed, &definition, &Block::cut(&self.file, docs))
        });
        edit.map_or(new, |edit| crate::apply_edits(&rewritten.text, vec![edit]).trim_start().to_owned())
    }

    fn place_other(&self, item: &Item, is_needed: bool, comes_first: bool, target: &Item) -> Result<Vec<TextEdit>> {
        let code = item.code.text();
        let outside = || {
            Error::malformed(format!(
                "The reply changes `{}`, which is outside the scope.",
                item.name().map_or_else(|| excerpt(&code), String::from)
            ))
        };
        let is_outline = code.trim_end_matches([' ', '}', '\n']).ends_with("...");
        let is_imported = item
            .name()
            .is_some_and(|name| !item.is_member && self.file.imports().iter().any(|import| import.local == name));
        if self.is_echo(item) || is_outline || is_imported {
            return Ok(Vec::new());
        }
        if let Some(existing) = self.existing(item) {
            let is_caller = mentions(&self.file.text[existing.range.clone()], self.name());
            let is_apart =
                existing.range.end <= self.target.range.start || existing.range.start >= self.target.range.end;
            return if is_caller && is_apart && existing.fact.role == Role::Function {
                Ok(self.replace(&existing, item))
            } else {
                Err(outside())
            };
        }
        let is_declared =
            |name: &str| self.file.root.named().into_iter().any(|node| variable_in(&self.file, node) == Some(name));
        match &item.kind {
            Kind::Variable(name) if is_needed && is_declared(name) => Err(outside()),
            Kind::Variable(_) | Kind::Definition { .. } if is_needed => {
                Ok(vec![self.add_helper(item, comes_first, target)])
            }
            Kind::Definition { name, .. } if self.subject.instruction.is_some() && name != "main" && !item.has_test => {
                Ok(vec![self.add_helper(item, comes_first, target)])
            }
            Kind::Other if comes_first && !code.trim_start().starts_with(['"', '\'']) => Err(outside()),
            // What is left only shows how to call the target.
            _ => Ok(Vec::new()),
        }
    }

    fn add_helper(&self, item: &Item, comes_first: bool, target: &Item) -> TextEdit {
        let (text, language) = (self.file.text, self.file.language);
        let around = language.definitions_around(self.file.root, &self.target.name.byte_range());
        let in_class =
            around.iter().rev().nth(1).is_some_and(|parent| matches!(parent.fact.role, Role::Class | Role::Extension));
        let code = target.code.text();
        let is_used_as_member = item
            .name()
            .is_some_and(|name| crate::words::positions(&code, name).any(|at| code[..at].ends_with(['.', ':'])));
        let is_sibling = !in_class
            || item.is_member
            || language.traits.implicit_this
            || (is_used_as_member && language.family() != Family::Ecma);
        let anchor = if is_sibling { self.target } else { around.first().unwrap_or(self.target) };
        let indent = indent_at(text, anchor.range.start);
        let gap = if language.family() == Family::Python && indent.is_empty() { "\n\n\n" } else { "\n\n" };
        let helper = item.render(indent, self.unit);
        if comes_first || !is_sibling || !item.is_definition() || language.family() == Family::C {
            let top = self.file.comments_above(anchor).first().map_or(anchor.range.start, |comment| comment.start);
            TextEdit::insert(line_start(text, top), helper + gap)
        } else {
            TextEdit::insert(line_end(text, anchor.range.end), format!("{gap}{helper}"))
        }
    }
}

/// Gives a definition back the decorators and the `export` that it came without. `old_head` is the text before its name.
fn with_modifiers_of(old_head: &str, new: &str, indent: &str) -> String {
    const EXPORTS: [&str; 8] =
        ["export default ", "export ", "pub(crate) ", "pub(super) ", "pub ", "public ", "protected ", "private "];
    let is_decorated = |code: &str| code.starts_with('@') || code.starts_with("#[");
    let last_line = old_head.rfind('\n').map_or(0, |at| at + 1).min(old_head.len());
    let (decorators, old_line) = if is_decorated(old_head) { old_head.split_at(last_line) } else { ("", old_head) };
    let export = EXPORTS.into_iter().find(|export| old_line.trim_start().starts_with(export));
    let mut new = new.to_owned();
    let has_export = |code: &str| {
        code.lines()
            .filter(|line| !is_decorated(line.trim_start()))
            .take(1)
            .any(|line| EXPORTS.iter().any(|export| line.trim_start().starts_with(export)))
    };
    if let Some(export) = export.filter(|_| !has_export(&new) && !is_decorated(&new)) {
        new.insert_str(0, export);
    }
    if !decorators.is_empty() && !is_decorated(&new) {
        new.insert_str(0, &format!("{decorators}{indent}"));
    }
    new
}
