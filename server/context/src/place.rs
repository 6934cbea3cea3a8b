//! Finds the definition or the statements at a cursor or a selection, from the syntax tree alone.

use std::ops::Range;

use seed_grammars::{Definition, Language, Node, NodeExt, Role};
use seed_protocol::Intent;

/// A range of code, and the definition that fills the range, if any.
#[derive(Clone)]
pub(crate) struct Extent<'t> {
    pub(crate) range: Range<usize>,
    pub(crate) definition: Option<Definition<'t>>,
}

impl<'t> From<Definition<'t>> for Extent<'t> {
    fn from(definition: Definition<'t>) -> Self {
        Self { range: definition.range.clone(), definition: Some(definition) }
    }
}

/// The code at a cursor or a selection.
pub(crate) struct Place<'t> {
    extent: Extent<'t>,
    /// The enclosing definitions, outermost first.
    enclosing: Vec<Definition<'t>>,
}

impl<'t> Place<'t> {
    /// A cursor picks the enclosing definition. A selection picks the whole statements that it touches.
    pub(crate) fn at(language: &Language, root: Node<'t>, range: &Range<usize>, is_cursor: bool) -> Option<Self> {
        let mut enclosing = language.definitions_around(root, range);
        enclosing.retain(|definition| definition.fact.role != Role::Namespace || is_cursor);
        let is_name_selected = |definition: &&Definition<'t>| {
            range.start <= definition.name.start_byte() && range.end <= definition.range.end + 1
        };
        let definition = if is_cursor {
            below_comment(language, root, range).or_else(|| enclosing.last().cloned())
        } else {
            enclosing.last().filter(is_name_selected).cloned()
        };
        let extent = definition.map(Extent::from).or_else(|| statements(language, root, range, is_cursor))?;
        Some(Self { extent, enclosing })
    }

    pub(crate) fn scope_for(&self, intent: Intent) -> Extent<'t> {
        // A test cannot call a nested function, so the outermost function is tested.
        if intent == Intent::TestGeneration
            && let Some(outermost) = self.enclosing.iter().find(|outer| outer.fact.role == Role::Function)
        {
            return outermost.clone().into();
        }
        if self.extent.definition.is_none()
            && needs_definition(intent)
            && let Some(innermost) = self.enclosing.last()
        {
            return innermost.clone().into();
        }
        self.extent.clone()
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

/// The statements that `range` touches: at the top level if `at_top` is set, or else in the innermost block.
fn statements<'t>(language: &Language, root: Node<'t>, range: &Range<usize>, at_top: bool) -> Option<Extent<'t>> {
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
    // A selection of only comments extends to the next statement.
    if !touched.is_empty() && touched.iter().all(Node::is_comment) {
        touched.extend(after_start.into_iter().find(|node| !node.is_comment()));
    }
    let (first, last) = (touched.first()?, touched.last()?);
    let mut code =
        touched.iter().filter(|node| !node.is_comment() && !language.traits.attributes.contains(&node.kind()));
    if let (Some(statement), None) = (code.next(), code.next())
        && let Some(definition) = language.definition_in(*statement)
    {
        return Some(definition.into());
    }
    Some(Extent { range: language.extent(*first).1.start..language.extent(*last).1.end, definition: None })
}

pub(crate) fn needs_definition(intent: Intent) -> bool {
    matches!(intent, Intent::TestGeneration | Intent::DocGeneration)
}

/// The byte of code nearest to the cursor on its line. The range is empty if the line is blank.
pub(crate) fn snap_to_code(line: &str, line_start: usize, cursor: usize) -> Range<usize> {
    let code = trimmed(line, 0..line.len());
    let at = if code.is_empty() { cursor } else { cursor.clamp(line_start + code.start, line_start + code.end - 1) };
    at..at + usize::from(!code.is_empty())
}

/// Shrinks a range to leave out the white space at its ends.
pub(crate) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let selected = &text[range.clone()];
    let start = range.end - selected.trim_start().len();
    start..start + selected.trim().len()
}
