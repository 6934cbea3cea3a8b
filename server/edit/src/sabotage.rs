//! Breaks code on purpose. A test that still passes does not test that code.

use std::ops::Range;

use seed_grammars::{Definition, Family, Parsed, Role};

use crate::{Source, TextEdit, apply_edits, text_edits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Damage {
    /// Any test that calls the code notices this.
    Raises,
    /// Only a test that looks at the result notices these two.
    ReturnsNothing,
    ReturnsJunk,
}

impl Damage {
    /// What a new test must notice one of. Where results have static types, no junk fits them all.
    pub fn for_new_tests(family: Family) -> &'static [Self] {
        match family {
            Family::Python | Family::Ecma => &[Self::ReturnsNothing, Self::ReturnsJunk],
            _ => &[Self::Raises],
        }
    }
}

/// Where `new` differs from `old`. A deletion is the byte before it.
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

/// The file with its functions in `ranges` broken. Where there are none, it fails as it loads, if the language can.
pub fn broken(file: &Source, ranges: &[Range<usize>], damage: Damage) -> Option<String> {
    let parsed = file.parsed()?;
    let family = parsed.language.family();
    let tests = crate::check::test_module(file).map_or(0..0, |module| module.range);
    let mut functions = functions_in(&parsed, ranges);
    functions.retain(|(_, function)| !tests.contains(&function.range.start));
    let is_constructor = |path: &[&str]| path.last().copied() == parsed.language.traits.constructor;
    // A broken constructor would fail every test of the class, whatever it looks at.
    if damage != Damage::Raises && functions.iter().any(|(path, _)| !is_constructor(path)) {
        functions.retain(|(path, _)| !is_constructor(path));
    }
    if functions.is_empty() {
        return match family {
            Family::Python => Some("raise SystemError('broken on purpose')\n".into()),
            Family::Ecma => Some(format!("{}\nthrow new Error('broken on purpose');\n", file.text)),
            _ => None,
        };
    }
    let edit = |(_, function): &(Vec<&str>, Definition<'_>)| {
        let body = function.body?.byte_range();
        // The rest of the body stays, so that its imports are still used.
        let first = |statement: &str| {
            file.text[body.clone()].starts_with('{').then(|| TextEdit::insert(body.start + 1, statement))
        };
        let instead = |code: &str| Some(TextEdit::replace(body.clone(), code));
        match (family, damage) {
            (Family::Python, Damage::Raises) => instead("raise SystemError('broken on purpose')"),
            (Family::Python, Damage::ReturnsNothing) => instead("return None"),
            (Family::Python, Damage::ReturnsJunk) => instead("return object()"),
            (Family::Ecma, Damage::Raises) => instead("{ throw new Error('broken on purpose'); }"),
            (Family::Ecma, Damage::ReturnsNothing) => instead("{ return undefined; }"),
            (Family::Ecma, Damage::ReturnsJunk) => instead("{ return { broken: true }; }"),
            (Family::Rust, _) => first(" if true { panic!(\"broken on purpose\") }"),
            (Family::Go, _) => first(" if true { panic(\"broken on purpose\") };"),
            (Family::Java, _) => first(" if (true) throw new Error(\"broken on purpose\");"),
            (Family::C, _) => first(" __builtin_trap();"),
        }
    };
    Some(apply_edits(&file.text, functions.iter().filter_map(edit).collect()))
}
