//! Tells test code from the rest, and refuses a change that removes or weakens a test.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use seed_grammars::{Definition, Family, NodeExt, Parsed, Role, Visit, walk};
use seed_protocol::{Error, Result};

use crate::diff::hunks;
use crate::lines::is_blank;
use crate::words::{excerpt, words};
use crate::{FileChange, Source};

/// Takes a path relative to the project's root.
pub fn is_test_path(name: &str) -> bool {
    let path = Path::new(name);
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let mut folders = path.parent().into_iter().flat_map(Path::iter);
    stem.starts_with("test_")
        || matches!(stem, "test" | "tests" | "conftest")
        || ["_test", "_tests", "_unittest", ".test", ".spec", "-test", "-spec"].iter().any(|end| stem.ends_with(end))
        || (name.ends_with(".java") && (stem.ends_with("Test") || stem.ends_with("Tests")))
        || folders.any(|folder| matches!(folder.to_str(), Some("tests" | "test" | "__tests__" | "spec")))
}

/// Rust's inline `#[cfg(test)] mod`.
pub fn test_module(file: &Source) -> Option<Definition<'_>> {
    let parsed = file.parsed().filter(|parsed| parsed.language.family() == Family::Rust)?;
    let mut modules = parsed.root.named().into_iter().filter_map(|node| parsed.language.definition(node));
    modules.rfind(|module| {
        let attributes = &file.text[module.range.start..module.name.start_byte().max(module.range.start)];
        module.fact.role == Role::Namespace && module.body.is_some() && attributes.contains("cfg(test)")
    })
}

fn test_code(file: &Source) -> Option<Range<usize>> {
    if is_test_path(&file.name) { Some(0..file.text.len()) } else { test_module(file).map(|module| module.range) }
}

static SKIPS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)[.@](skip\w*|xfail|expectedFailure|only|todo|fails|Skip\w*|Disabled|Ignore)\b|\b(xit|xdescribe|xtest|fit|fdescribe)\(|#\[(ignore|should_panic)|\b(skip|todo): *true";
    Regex::new(pattern).expect("the pattern is valid")
});

/// What makes some tests strict, each with how often it occurs.
#[derive(Default)]
struct Strictness {
    tests: usize,
    checks: usize,
    /// The matchers, operators and literals inside checks.
    expectations: HashMap<String, usize>,
    /// Skips, and ways to leave a test early or swallow its failure.
    escapes: usize,
}

fn is_check(statement: &str) -> bool {
    let head = statement.split('(').next().unwrap_or(statement);
    let mut names =
        words(head).skip_while(|word| matches!(*word, "await" | "with" | "self" | "t" | "pytest" | "return"));
    names.next().is_some_and(|name| {
        let name = name.to_lowercase();
        ["assert", "expect", "require", "raises", "fatal"].iter().any(|start| name.starts_with(start))
            || head.starts_with("t.Error")
    }) && !head.replace("==", "").contains(" = ")
}

fn strictness(file: &Source) -> Strictness {
    let mut found = Strictness::default();
    let Some((parsed, range)) = file.parsed().zip(test_code(file)) else { return found };
    found.escapes = SKIPS.find_iter(&file.text[range.clone()]).count();
    let mut check_end = 0;
    walk(parsed.root, |node| {
        let text = parsed.text_of(node);
        if node.end_byte() <= range.start || node.start_byte() >= range.end || node.is_comment() {
            return Visit::Skip;
        }
        if node.start_byte() < check_end {
            let is_operator = matches!(text, "==" | "!=" | "===" | "<" | ">" | "<=" | ">=" | "is" | "in" | "not" | "!");
            let is_matcher = node.child_count() == 0
                && ["assert", "to", "deep", "strict", "equal"].iter().any(|start| text.starts_with(start))
                && !node.is_reference()
                || text.starts_with("assert") && node.child_count() == 0;
            let is_literal = node.is_string()
                || text.parse::<f64>().is_ok()
                || matches!(text, "True" | "False" | "None" | "true" | "false" | "null");
            found.escapes += usize::from(matches!(text, "or" | "||"));
            if is_operator || is_matcher || is_literal {
                *found.expectations.entry(text.replace('\'', "\"")).or_default() += 1;
                return Visit::Skip;
            }
        } else if node.kind().ends_with("statement") && is_check(text) {
            found.checks += 1;
            check_end = node.child_by_field_name("body").map_or(node.end_byte(), |body| body.start_byte());
        } else if matches!(node.kind(), "except_clause" | "catch_clause")
            || matches!(text, "return" | "return;") && node.is_named()
        {
            found.escapes += 1;
        }
        found.tests += usize::from(is_test(&parsed, node));
        Visit::Children
    });
    found
}

pub(crate) fn is_test(parsed: &Parsed<'_>, node: seed_grammars::Node<'_>) -> bool {
    if let Some(callee) = node.child_by_field_name("function") {
        return matches!(parsed.text_of(callee).split(['.', '(']).next(), Some("it" | "test"))
            && parsed.language.family() == Family::Ecma;
    }
    parsed.language.definition(node).is_some_and(|definition| {
        let head = &parsed.text[definition.range.start..definition.name.end_byte().max(definition.range.start)];
        let name = parsed.text_of(definition.name);
        definition.fact.role == Role::Function
            && (name.to_lowercase().starts_with("test")
                || head.contains("test]")
                || head.contains("Test\n")
                || head.contains("@Test"))
    })
}

/// Refuses a change after which a file's tests would catch less.
pub fn keeps_tests(file: &FileChange) -> Result<()> {
    let Some(old) = file.before().filter(|old| test_code(old).is_some()) else { return Ok(()) };
    let (was, is) = (strictness(old), file.after().map(|new| strictness(new)).unwrap_or_default());
    let lost_expectation =
        || was.expectations.iter().any(|(token, count)| is.expectations.get(token).unwrap_or(&0) < count);
    let verb = if is.tests < was.tests || file.after().is_none() {
        "removes"
    } else if is.checks < was.checks || (is.escapes > was.escapes && was.tests > 0) || lost_expectation() {
        "weakens"
    } else {
        return Ok(());
    };
    Err(Error::malformed(format!("The edit {verb} a test in {}.", old.name)))
}

/// Refuses a change that does anything but add test code beside what is there.
pub fn only_adds_tests(file: &FileChange) -> Result<()> {
    let name = &file.subject().name;
    let not_tests = || Error::malformed(format!("The edit {}, which is not test code.", file.describe()));
    let new = file
        .after()
        .filter(|_| !file.is_rename())
        .ok_or_else(|| Error::malformed(format!("The edit {}.", file.describe())))?;
    let allowed = test_code(new).ok_or_else(not_tests)?;
    let Some(old) = file.before() else { return if allowed.start == 0 { Ok(()) } else { Err(not_tests()) } };
    let outside = |file: &Source| {
        let tests = test_code(file).unwrap_or(0..0);
        format!("{}{}", file.text[..tests.start].trim(), file.text[tests.end..].trim())
    };
    if outside(old) != outside(new) {
        return Err(not_tests());
    }
    let weakens =
        |line: &str| Error::malformed(format!("The edit changes an existing test in {name}, at `{}`.", excerpt(line)));
    let (old_lines, new_lines) = (old.lines(), new.lines());
    let Some((before, after)) = old.parsed().zip(new.parsed()) else {
        let changes = hunks(&old_lines.iter().collect::<Vec<_>>(), &new_lines.iter().collect::<Vec<_>>());
        let removed =
            changes.into_iter().flat_map(|hunk| hunk.old).map(|line| old_lines.get(line)).find(|line| !is_blank(line));
        return removed.map_or(Ok(()), |line| Err(weakens(line)));
    };
    let mut kept = units(&after);
    for unit in units(&before) {
        let index = kept.iter().position(|other| *other == unit).ok_or_else(|| weakens(unit))?;
        kept.remove(index);
    }
    // What is left was added. It must not switch the old tests off, or take the name of one.
    let switches_off = |unit: &&&str| {
        unit.starts_with("pytestmark")
            || unit.starts_with("pytest.skip")
            || unit.split('(').next().is_some_and(|head| head.ends_with(".only"))
    };
    if let Some(unit) = kept.iter().find(switches_off) {
        return Err(weakens(unit));
    }
    let (old_paths, new_paths) = (before.definitions(), after.definitions());
    let count =
        |paths: &[(Vec<&str>, Definition<'_>)], path: &[&str]| paths.iter().filter(|(other, _)| other == path).count();
    let is_shadowed = |path: &Vec<&str>| {
        before.language.family() != Family::Ecma
            && before.language.family() != Family::C
            && count(&new_paths, path) > count(&old_paths, path)
    };
    match old_paths.iter().find(|(path, _)| is_shadowed(path)) {
        Some((path, _)) => Err(Error::malformed(format!("The edit defines `{}` again in {name}.", path.join(".")))),
        None => Ok(()),
    }
}

/// A test file as the pieces that must stay as they are: its statements, and the heads and members of its groups.
fn units<'t>(parsed: &Parsed<'t>) -> Vec<&'t str> {
    let mut units = Vec::new();
    let mut pending = vec![parsed.root];
    while let Some(list) = pending.pop() {
        for node in list.named() {
            if node.is_comment()
                || !parsed.imports_of(node).is_empty()
                || matches!(node.kind(), "pass_statement" | "attribute_item")
            {
                continue;
            }
            let definition = parsed.language.definition_in(node);
            let range = definition.as_ref().map_or(node.byte_range(), |definition| definition.range.clone());
            let class_body =
                definition.filter(|definition| definition.fact.role != Role::Function).and_then(|class| class.body);
            let body = class_body.or_else(|| describe_body(parsed, node));
            units.push(parsed.text[range.start..body.map_or(range.end, |body| body.start_byte())].trim());
            pending.extend(body);
        }
    }
    units
}

/// The block of `describe("…", () => { … })`.
fn describe_body<'t>(parsed: &Parsed<'t>, statement: seed_grammars::Node<'t>) -> Option<seed_grammars::Node<'t>> {
    let arguments = statement.named_child(0)?.child_by_field_name("arguments")?;
    let body = arguments.named().last()?.child_by_field_name("body")?;
    matches!(words(parsed.text_of(statement)).next(), Some("describe" | "suite" | "context")).then_some(body)
}
