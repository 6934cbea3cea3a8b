//! Breaks code on purpose. A test that still passes does not test that code.

use std::ops::Range;

use seed_grammars::{Definition, Family, Parsed, Role, Sabotage};

use crate::languages::conventions;
use crate::{Source, TextEdit, apply_edits, text_edits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Damage {
    /// The function throws. Any test that calls it will fail.
    Raises,
    /// The function returns a null value. Only a test that checks the result will fail.
    ReturnsNothing,
    /// The function returns a meaningless object. Only a test that checks the result will fail.
    ReturnsJunk,
}

impl Damage {
    /// A new test must fail under at least one of these kinds of damage. In a statically typed language no junk value
    /// fits every return type, so the function can only throw.
    pub fn for_new_tests(family: Family) -> &'static [Self] {
        match family.traits().sabotage {
            Sabotage::ReplaceBody { .. } => &[Self::ReturnsNothing, Self::ReturnsJunk],
            Sabotage::ThrowFirst(_) => &[Self::Raises],
        }
    }
}

/// The ranges of `new` that differ from `old`. A deletion is reported as the byte before it.
pub fn changed_ranges(old: &str, new: &str) -> Vec<Range<usize>> {
    let widened = |range: Range<usize>| if range.is_empty() { range.start.saturating_sub(1)..range.end } else { range };
    text_edits(new, old).into_iter().map(|edit| widened(edit.range)).collect()
}

/// The outermost functions that overlap any of the ranges, each with its dotted path.
pub fn functions_in<'t>(parsed: &Parsed<'t>, ranges: &[Range<usize>]) -> Vec<(Vec<&'t str>, Definition<'t>)> {
    let mut found: Vec<_> = ranges.iter().flat_map(|range| parsed.definitions_in(range)).collect();
    found.retain(|(_, definition)| definition.fact.role == Role::Function && definition.body.is_some());
    found.sort_by_key(|(_, definition)| definition.range.start);
    found.dedup_by(|next, kept| next.1.range.start < kept.1.range.end);
    found
}

/// The file's text with the functions in `ranges` broken. If `ranges` has no functions, the file is made to fail as it
/// loads, where the language allows that.
pub fn broken(file: &Source, ranges: &[Range<usize>], damage: Damage) -> Option<String> {
    let parsed = file.parsed()?;
    let conventions = conventions(parsed.language);
    let tests = conventions.test_module(&parsed).map_or(0..0, |module| module.range);
    let mut functions = functions_in(&parsed, ranges);
    functions.retain(|(_, function)| !tests.contains(&function.range.start));
    let is_constructor = |path: &[&str]| path.last().copied() == parsed.language.traits.constructor;
    // A broken constructor would fail every test of the class, whatever it looks at.
    if damage != Damage::Raises && functions.iter().any(|(path, _)| !is_constructor(path)) {
        functions.retain(|(path, _)| !is_constructor(path));
    }
    if functions.is_empty() {
        return conventions.failing_on_load(&file.text);
    }
    let edits = functions.iter().filter_map(|(_, function)| break_body(&parsed, function.body?.byte_range(), damage));
    Some(apply_edits(&file.text, edits.collect()))
}

fn break_body(file: &Parsed<'_>, body: Range<usize>, damage: Damage) -> Option<TextEdit> {
    match file.language.traits.sabotage {
        Sabotage::ReplaceBody { raises, returns_nothing, returns_junk } => {
            let code = match damage {
                Damage::Raises => raises,
                Damage::ReturnsNothing => returns_nothing,
                Damage::ReturnsJunk => returns_junk,
            };
            Some(TextEdit::replace(body, code))
        }
        Sabotage::ThrowFirst(statement) => {
            let has_braces = file.text[body.clone()].starts_with('{');
            has_braces.then(|| TextEdit::insert(body.start + 1, format!(" {statement}")))
        }
    }
}
