//! From a cursor, a selection or a name to the code that an action is about.

use std::ops::Range;
use std::sync::Arc;

use seed_edit::Source;
use seed_grammars::{Definition, Language, Node, NodeExt, Parsed, Role};
use seed_protocol::{Error, Intent, Result, Span};

use crate::half_typed;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Selection {
    WholeFile,
    /// In bytes. An empty range is a cursor.
    Bytes(Range<usize>),
    Lines(Span),
    /// Such as `total` or `Cart.total`.
    Function(String),
}

#[derive(Debug, Clone)]
pub struct Scope {
    pub file: Arc<Source>,
    /// Whole lines.
    pub range: Range<usize>,
    /// The function or class that the scope is, if it is one.
    pub name: Option<String>,
}

/// A scope as a tree shows it, with no text needed.
#[derive(Clone)]
pub(crate) struct Found<'t> {
    pub(crate) range: Range<usize>,
    pub(crate) definition: Option<Definition<'t>>,
}

impl<'t> From<Definition<'t>> for Found<'t> {
    fn from(definition: Definition<'t>) -> Self {
        Self { range: definition.range.clone(), definition: Some(definition) }
    }
}

impl Scope {
    pub fn find(file: &Arc<Source>, selection: &Selection, intent: Intent) -> Result<Self> {
        let (text, lines, name) = (&*file.text, file.lines(), &file.name);
        let range = match selection {
            _ if text.trim().is_empty() => {
                return Err(Error::refused(format!("{name} is empty. Write some code first.")));
            }
            Selection::WholeFile => return Ok(Self::of(file, 0..text.len(), None)),
            Selection::Function(function) => by_name(file, function)?,
            Selection::Lines(span) if span.end() > lines.len() => {
                return Err(Error::usage(format!(
                    "{name} has {}, so it has no line {}. Choose lines within it.",
                    seed_edit::words::counted(lines.len(), "line"),
                    span.end()
                )));
            }
            Selection::Lines(span) => lines.bytes_of(*span),
            Selection::Bytes(range) => {
                text.floor_char_boundary(range.start)..text.floor_char_boundary(range.end.max(range.start))
            }
        };
        let is_cursor = range.is_empty();
        let line = lines.line_at(range.start);
        let range =
            if is_cursor { on_code(lines.get(line), lines.start(line), range.start) } else { trimmed(text, range) };
        let nothing_here = || {
            Error::refused(format!(
                "There is no code at {name}:{}. Put the cursor in a function, or select some lines.",
                line + 1
            ))
        };
        let Some(parsed) = file.parsed() else {
            return match (is_cursor, range.is_empty()) {
                (true, _) => {
                    Err(Error::refused(format!("Seed cannot find functions in {name}. Select the lines to work on.")))
                }
                (_, true) => Err(nothing_here()),
                _ => Ok(Self::of(file, range, None)),
            };
        };
        let found = InTree::at(parsed.language, parsed.root, &range, is_cursor).map(|place| place.scope_for(intent));
        let node = |found: &Found<'_>| {
            parsed
                .root
                .descendant_for_byte_range(found.range.start, found.range.end)
                .is_some_and(|node| node.has_error())
        };
        if parsed.root.has_error()
            && found
                .as_ref()
                .is_none_or(|found| node(found) || found.definition.is_none() || range.start > found.range.end)
        {
            let widens = is_cursor || needs_definition(intent);
            match half_typed::definition_at(&lines, line) {
                Some((name, around))
                    if lines.start(around.end) >= range.end
                        && (widens || lines.start(around.start + 1) > range.start) =>
                {
                    return Ok(Self::of(file, lines.start(around.start)..lines.start(around.end), Some(name)));
                }
                _ if !range.is_empty() && found.as_ref().is_none_or(node) => return Ok(Self::of(file, range, None)),
                _ => {}
            }
        }
        let found = found.ok_or_else(nothing_here)?;
        let mut range = found.range;
        // A reply may replace the doc comment, so the model has to see it.
        if intent == Intent::DocGeneration
            && let Some(docs) = found.definition.as_ref().and_then(|definition| parsed.docs_of(definition))
        {
            range.start = range.start.min(docs.start);
        }
        Ok(Self::of(file, range, found.definition.map(|definition| parsed.text_of(definition.name))))
    }

    /// Widens `range` to whole lines.
    pub fn of(file: &Arc<Source>, range: Range<usize>, name: Option<&str>) -> Self {
        Self { file: file.clone(), range: seed_edit::whole_lines(&file.text, &range), name: name.map(String::from) }
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    pub fn span(&self) -> Span {
        self.file.span_of(&self.range)
    }

    pub fn is_whole_file(&self) -> bool {
        self.range.len() == self.file.text.len()
    }

    /// The definition that the scope is, with the names of those around it and its own.
    pub fn definition(&self) -> Option<(Vec<&str>, Definition<'_>)> {
        let is_scope = |(path, found): &(Vec<&str>, Definition<'_>)| {
            path.last().copied() == self.name.as_deref() && found.range.start >= self.range.start
        };
        self.file.parsed()?.definitions_in(&self.range).into_iter().find(is_scope)
    }

    /// How a message names it.
    pub fn label(&self) -> String {
        match &self.name {
            Some(name) => format!("`{name}`"),
            None if self.is_whole_file() => self.file.name.clone(),
            None => format!("{}:{}-{}", self.file.name, self.span().start(), self.span().end()),
        }
    }
}

fn needs_definition(intent: Intent) -> bool {
    matches!(intent, Intent::TestGeneration | Intent::DocGeneration)
}

/// A cursor in a line's margins means the nearest character of its code.
pub(crate) fn on_code(line: &str, line_start: usize, cursor: usize) -> Range<usize> {
    let code = trimmed(line, 0..line.len());
    let at = if code.is_empty() { cursor } else { cursor.clamp(line_start + code.start, line_start + code.end - 1) };
    at..at + usize::from(!code.is_empty())
}

pub(crate) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let selected = &text[range.clone()];
    let start = range.end - selected.trim_start().len();
    start..start + selected.trim().len()
}

fn by_name(file: &Source, function: &str) -> Result<Range<usize>> {
    let name = &file.name;
    let wanted: Vec<&str> = function.split(['.', ':']).filter(|part| !part.is_empty()).collect();
    let mut found = file.parsed().as_ref().map(Parsed::definitions).unwrap_or_default();
    found.retain(|(path, definition)| {
        path.ends_with(&wanted) && !wanted.is_empty() && definition.fact.role != Role::Extension
    });
    let depth = found.iter().map(|(path, _)| path.len()).min();
    found.retain(|(path, _)| Some(path.len()) == depth);
    if found.iter().any(|(path, _)| *path != found[0].0) {
        let paths: Vec<_> = found.iter().map(|(path, _)| path.join(".")).collect();
        return Err(Error::usage(format!(
            "{name} has several definitions of `{function}`. Name one of {}.",
            paths.join(", ")
        )));
    }
    // Of overloads, the longest is the one with the code.
    let longest = found.into_iter().map(|(_, definition)| definition.range).max_by_key(ExactSizeIterator::len);
    longest.ok_or_else(|| {
        Error::usage(format!("{name} has no function or class `{function}`. Check the name, or use --lines."))
    })
}

/// What a tree has at a cursor or a selection.
pub(crate) struct InTree<'t> {
    found: Found<'t>,
    /// Outermost first.
    around: Vec<Definition<'t>>,
}

impl<'t> InTree<'t> {
    /// A cursor means the definition around it, and a selection the whole statements that it touches.
    pub(crate) fn at(language: &Language, root: Node<'t>, range: &Range<usize>, is_cursor: bool) -> Option<Self> {
        let mut around = language.definitions_around(root, range);
        around.retain(|definition| definition.fact.role != Role::Namespace || is_cursor);
        let is_touched_at_head = |definition: &&Definition<'t>| {
            range.start <= definition.name.start_byte() && range.end <= definition.range.end + 1
        };
        let definition = if is_cursor {
            below_comment(language, root, range).or_else(|| around.last().cloned())
        } else {
            around.last().filter(is_touched_at_head).cloned()
        };
        let found = definition.map(Found::from).or_else(|| statements(language, root, range, is_cursor))?;
        Some(Self { found, around })
    }

    pub(crate) fn scope_for(&self, intent: Intent) -> Found<'t> {
        // A test cannot reach a function inside another.
        let outermost =
            self.around.iter().find(|outer| intent == Intent::TestGeneration && outer.fact.role == Role::Function);
        let innermost = self.around.last().filter(|_| self.found.definition.is_none() && needs_definition(intent));
        outermost.or(innermost).cloned().map_or_else(|| self.found.clone(), Found::from)
    }
}

/// The definition right below the comment that the cursor is in.
fn below_comment<'t>(language: &Language, root: Node<'t>, range: &Range<usize>) -> Option<Definition<'t>> {
    let mut node =
        root.descendant_for_byte_range(range.start, range.end)?.path_from(root).into_iter().find(Node::is_comment)?;
    while node.is_comment() {
        node = node.next_named_sibling().filter(|next| next.start_position().row <= node.end_position().row + 1)?;
    }
    let start = node.start_byte();
    language.definitions_around(root, &(start..start + 1)).pop().filter(|definition| definition.range.start == start)
}

fn statements<'t>(language: &Language, root: Node<'t>, range: &Range<usize>, at_top: bool) -> Option<Found<'t>> {
    let path = root.descendant_for_byte_range(range.start, range.end)?.path_from(root);
    let is_inside = |list: &Node<'t>| {
        let braces = usize::from(list.child(0).is_some_and(|first| first.kind() == "{"));
        list.start_byte() + braces <= range.start && range.end + braces <= list.end_byte()
    };
    let mut lists =
        path.into_iter().filter(|node| language.traits.statement_lists.contains(&node.kind()) && is_inside(node));
    let list = if at_top { lists.next() } else { lists.next_back() }.unwrap_or(root);
    let after_start = std::iter::successors(list.first_named_child_for_byte(range.start), Node::next_named_sibling);
    let mut touched: Vec<_> = after_start.clone().take_while(|node| node.start_byte() < range.end).collect();
    // A comment alone means the statement that it is about.
    if !touched.is_empty() && touched.iter().all(Node::is_comment) {
        touched.extend(after_start.into_iter().find(|node| !node.is_comment()));
    }
    let (first, last) = (touched.first()?, touched.last()?);
    let mut code =
        touched.iter().filter(|node| !node.is_comment() && !language.traits.attributes.contains(&node.kind()));
    let only = code.next().filter(|_| code.next().is_none());
    match only.and_then(|statement| language.definition_in(*statement)) {
        Some(definition) => Some(definition.into()),
        None => Some(Found { range: language.extent(*first).1.start..language.extent(*last).1.end, definition: None }),
    }
}
