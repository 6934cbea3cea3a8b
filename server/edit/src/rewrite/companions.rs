//! What comes with a rewritten definition: echoes and examples are dropped, helpers are placed, and the rest is refused.

use rustc_hash::{FxHashMap, FxHashSet};
use seed_grammars::{Family, Role, Visit, walk};
use seed_protocol::{Error, Result};

use super::definition::Placer;
use super::fragment::{Item, Kind, variable_in};
use crate::TextEdit;
use crate::lines::{indent_at, line_end, line_start};
use crate::words::{excerpt, mentions, positions, words};

/// What the file has beside the target, and at each level around it.
pub(super) struct Neighbours<'a> {
    /// Without white space, by the variable that each declares.
    statements: FxHashMap<Option<&'a str>, FxHashSet<String>>,
    imported: FxHashSet<String>,
    declared: FxHashSet<&'a str>,
}

fn squeezed(code: &str) -> String {
    code.trim_end().trim_end_matches(';').split_whitespace().collect()
}

/// Which items the target uses, directly or through others, and the statements that fill in those variables.
fn needed_by(target: usize, items: &[Item], is_new: &dyn Fn(&Item) -> bool) -> Vec<bool> {
    let texts: Vec<_> = items.iter().map(|item| item.code.text()).collect();
    let (mut by_name, mut by_word) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
    for (index, item) in items.iter().enumerate() {
        let text = texts[index].trim_start();
        let is_example = ["print", "console.", "assert", "if __name__"].iter().any(|start| text.starts_with(start))
            || items[target].name().is_some_and(|name| mentions(text, name));
        match item.name().filter(|name| words(name).eq([*name])) {
            Some(name) => by_name.entry(name).or_default().push(index),
            None if is_example || item.is_definition() || !item.imports().is_empty() => {}
            None => words(text).for_each(|word| by_word.entry(word).or_default().push(index)),
        }
    }
    let mut needed = vec![false; items.len()];
    let mut pending = vec![target];
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut needed[index], true) {
            continue;
        }
        let item = &items[index];
        // An example's variables are often named like the function's own.
        let is_shadowed = |other: &Item| !other.is_definition() && other.name().is_some_and(|name| item.binds(name));
        let used = words(&texts[index]).filter_map(|word| by_name.get(word)).flatten();
        pending.extend(used.filter(|&&other| !needed[other] && !is_shadowed(&items[other])));
        if let Kind::Variable(name) = &item.kind
            && is_new(item)
        {
            pending.extend(by_word.get(name.as_str()).into_iter().flatten());
        }
    }
    needed
}

impl<'a> Placer<'a> {
    fn neighbours(&self) -> &Neighbours<'a> {
        self.neighbours.get_or_init(|| {
            let (file, mut statements) = (&self.file, FxHashMap::<_, FxHashSet<_>>::default());
            walk(file.root, |node| {
                if node == file.root || file.language.traits.statement_lists.contains(&node.kind()) {
                    for statement in node.named_children(&mut node.walk()) {
                        if file.language.definition_in(statement).is_none() {
                            let range = file.language.extent(statement).1;
                            let ends = [range.end, line_end(file.text, range.end)];
                            let texts = ends.map(|end| squeezed(&file.text[range.start..end]));
                            statements.entry(variable_in(file, statement)).or_default().extend(texts);
                        }
                    }
                }
                let is_around = node.start_byte() < self.target.range.start && self.target.range.end <= node.end_byte();
                let is_scope = file.language.may_be(node, &[Role::Function, Role::Class, Role::Lambda]);
                if is_scope && !is_around { Visit::Skip } else { Visit::Children }
            });
            let top = file.root.named_children(&mut file.root.walk()).collect::<Vec<_>>();
            Neighbours {
                statements,
                imported: file.imports().into_iter().map(|import| import.local).collect(),
                declared: top.into_iter().filter_map(|node| variable_in(file, node)).collect(),
            }
        })
    }

    /// It may have lost its decorators or its `export`, and a class its last members.
    pub(super) fn is_echo(&self, item: &Item) -> bool {
        let code = squeezed(&item.code.text());
        let Kind::Definition { role, .. } = &item.kind else {
            return self.neighbours().statements.get(&item.name()).is_some_and(|known| {
                known.contains(&code) || item.name().is_some() && known.iter().any(|whole| whole.ends_with(&code))
            });
        };
        self.namesakes(item).iter().any(|other| {
            let mut so_far = String::new();
            let mut lines = self.file.text[other.range.clone()].lines().peekable();
            while let Some(line) = lines.next() {
                so_far.extend(line.split_whitespace());
                if (*role != Role::Function || lines.peek().is_none()) && so_far.trim_end_matches(';').ends_with(&code)
                {
                    return true;
                }
            }
            false
        })
    }

    /// The edits for all of a reply's items but its imports and the target, which is at `index`.
    pub(super) fn place_companions(&self, items: &[Item], index: usize) -> Result<Vec<TextEdit>> {
        let needed = needed_by(index, items, &|item| !self.is_echo(item));
        let (mut edits, mut helpers) = (Vec::new(), Vec::new());
        for (position, item) in items.iter().enumerate() {
            if position == index || matches!(item.kind, Kind::Import(_) | Kind::Package) || self.is_echo(item) {
                continue;
            }
            let code = item.code.text();
            let outside = || {
                let name = item.name().map_or_else(|| excerpt(&code), String::from);
                Err(Error::malformed(format!("The reply changes `{name}`, which is outside the scope.")))
            };
            let name = item.name().unwrap_or_default();
            let is_new_protocol = mentions(&code, "Protocol") && !mentions(self.file.text, name);
            if code.trim_end_matches([' ', '}', '\n']).ends_with("...") && !is_new_protocol {
                continue;
            } else if !item.is_member && !name.is_empty() && self.neighbours().imported.contains(name) {
                // What the target used before was shown to the model. Anything else is a helper whose name is taken.
                if needed[position] && mentions(&items[index].code.text(), name) && !mentions(self.subject.text(), name)
                {
                    return Err(Error::malformed(format!("The reply defines `{name}`, which the file imports.")));
                }
                continue;
            } else if let Some(existing) = self.existing(item) {
                let is_caller = mentions(&self.file.text[existing.range.clone()], self.name());
                let is_apart =
                    existing.range.end <= self.target.range.start || existing.range.start >= self.target.range.end;
                if !(is_caller && is_apart && existing.fact.role == Role::Function) {
                    return outside();
                }
                edits.extend(self.replace(&existing, item));
                continue;
            }
            match &item.kind {
                Kind::Variable(name) if needed[position] && self.neighbours().declared.contains(name.as_str()) => {
                    return outside();
                }
                _ if needed[position] => helpers.push(position),
                Kind::Definition { .. } if self.subject.instruction.is_some() && name != "main" && !item.has_test => {
                    helpers.push(position);
                }
                Kind::Other if position < index && !code.trim_start().starts_with(['"', '\'']) => return outside(),
                // What is left only shows how to call the target.
                _ => {}
            }
        }
        // A statement runs where it stands. It goes above the target with all that came before it, unless it uses the target.
        let is_statement = |position: &&usize| !items[**position].is_definition();
        let uses_target =
            |position: &&usize| **position > index && mentions(&items[**position].code.text(), self.name());
        let first_below = helpers.iter().filter(is_statement).find(uses_target).copied().unwrap_or(usize::MAX);
        let last_above = helpers.iter().filter(is_statement).rfind(|position| **position < first_below);
        let goes_above = |position: usize| position < index || last_above.is_some_and(|last| position <= *last);
        edits.extend(helpers.iter().map(|&at| self.add_helper(&items[at], goes_above(at), &items[index])));
        Ok(edits)
    }

    fn add_helper(&self, item: &Item, goes_above: bool, target: &Item) -> TextEdit {
        let (text, language) = (self.file.text, self.file.language);
        let around = language.definitions_around(self.file.root, &self.target.name.byte_range());
        let in_class =
            around.iter().rev().nth(1).is_some_and(|parent| matches!(parent.fact.role, Role::Class | Role::Extension));
        let code = target.code.text();
        let is_used_as_member =
            item.name().is_some_and(|name| positions(&code, name).any(|at| code[..at].ends_with(['.', ':'])));
        let is_sibling = !in_class
            || item.is_member
            || language.traits.implicit_this
            || (is_used_as_member && language.family() != Family::Ecma);
        let anchor = if is_sibling { self.target } else { around.first().unwrap_or(self.target) };
        let indent = indent_at(text, anchor.range.start);
        let gap = if language.family() == Family::Python && indent.is_empty() { "\n\n\n" } else { "\n\n" };
        let helper = item.render(indent, self.unit);
        if goes_above || !is_sibling || language.family() == Family::C {
            let top = self.file.comments_above(anchor).first().map_or(anchor.range.start, |comment| comment.start);
            TextEdit::insert(line_start(text, top), helper + gap)
        } else {
            TextEdit::insert(line_end(text, anchor.range.end), format!("{gap}{helper}"))
        }
    }
}
