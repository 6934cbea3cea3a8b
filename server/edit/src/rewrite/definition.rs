//! Puts a rewritten function or class back in its place.

use std::cell::OnceCell;

use seed_grammars::{Definition, DocStyle, NodeExt, Parsed, Role};
use seed_protocol::{Error, Result};

use super::block::Block;
use super::companions::Neighbours;
use super::fragment::{self, Item, Kind};
use super::{Subject, imports, modifiers};
use crate::lines::{indent_at, indent_unit, line_end, line_start};
use crate::words::{mentions, same_ignoring_space, words};
use crate::{Source, TextEdit};

/// Whether a definition is a statement or a member, rather than a part of an expression.
pub(super) fn stands_alone(file: &Source, definition: &Definition<'_>) -> bool {
    let Some(parsed) = file.parsed() else { return false };
    let traits = parsed.language.traits;
    let path = definition.fact.node.path_from(parsed.root);
    let mut around = path.iter().rev().skip(1).filter(|node| !traits.wrappers.contains(&node.kind()));
    around.next().is_some_and(|parent| traits.statement_lists.contains(&parent.kind()))
}

pub(super) struct Placer<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) file: Parsed<'a>,
    path: &'a [&'a str],
    pub(super) target: &'a Definition<'a>,
    pub(super) unit: Option<&'a str>,
    pub(super) neighbours: OnceCell<Neighbours<'a>>,
}

pub(super) fn edits<'a>(
    subject: &'a Subject<'a>,
    path: &'a [&'a str],
    target: &'a Definition<'a>,
    code: &str,
) -> Result<Vec<TextEdit>> {
    let Some(file) = subject.file.parsed() else { return Ok(Vec::new()) };
    let unit = indent_unit(file.text.lines());
    let placer = Placer { subject, file, path, target, unit, neighbours: OnceCell::new() };
    let mut items = Vec::new();
    placer.unwrap_echoed_classes(fragment::parse(file.language, code)?, &mut items)?;
    let index = placer.find_target(&items)?;
    let mut edits: Vec<_> = imports::add_missing(&file, &items)?.into_iter().collect();
    edits.extend(placer.replace(target, &items[index]));
    edits.extend(placer.place_companions(&items, index)?);
    Ok(edits)
}

impl Placer<'_> {
    pub(super) fn name(&self) -> &str {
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

    /// The file's definitions of an item's name, beside the target or at the top level.
    pub(super) fn namesakes(&self, item: &Item) -> Vec<Definition<'_>> {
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

    pub(super) fn existing(&self, item: &Item) -> Option<Definition<'_>> {
        self.namesakes(item).into_iter().find(|other| other.range != self.target.range)
    }

    pub(super) fn replace(&self, old: &Definition<'_>, item: &Item) -> Vec<TextEdit> {
        let text = self.file.text;
        let indent = indent_at(text, old.range.start);
        let mut code = item.code.clone();
        code.restore_strings(self.subject.file, &old.range);
        let mut new = code.render(indent, self.unit).trim_start().to_owned();
        let said = self.subject.instruction.unwrap_or_default().to_lowercase();
        let asks_about = |topics: &[&str]| words(&said).any(|word| topics.contains(&word.trim_end_matches('s')));
        if !asks_about(&["docstring", "doc", "documentation"]) {
            new = self.with_docstring_of(old, item, new);
        }
        if !said.contains('@') && !asks_about(&modifiers::TOPICS) {
            let old_head = &text[old.range.start..old.name.start_byte().max(old.range.start)];
            new = modifiers::restored(old_head, &new, item.name().unwrap_or_default(), indent);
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
}
