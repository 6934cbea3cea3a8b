//! Turns the skipped cases of a Python outline into tests of what the function does today.

use seed_edit::{Source, TextEdit, added_tests, apply_edits, indent_of, with_endings_of};
use serde::Deserialize;

const RECORDER: &str = include_str!("recorder.py");
const LABEL: &str = "# Today's behaviour, recorded by running it. Check that it is what you want.";

/// A skipped case whose inputs are all known.
struct Case<'t> {
    range: std::ops::Range<usize>,
    name: String,
    head: &'t str,
    call: &'t str,
}

/// One line of what the recorder writes.
#[derive(Deserialize)]
struct Seen {
    name: String,
    literal: Option<String>,
    /// The `repr` of a value that has no literal, itself as a literal.
    shown: Option<String>,
    raises: Option<String>,
}

fn cases<'t>(old: &str, new: &'t Source, skip_reason: &str) -> Vec<Case<'t>> {
    let lines = new.lines();
    let case = |test: added_tests::AddedTest| {
        let own = lines.covering(&test.range);
        let last = lines.get(own.end - 1).trim();
        let call = match (last.strip_prefix("assert "), last.strip_prefix("self.assertEqual(")) {
            (Some(rest), _) => &rest[..rest.rfind(") == ").max(rest.rfind(") is "))? + 1],
            (_, Some(rest)) => &rest[..rest.rfind("), ")? + 1],
            _ => last,
        };
        (lines.get(own.start).contains(skip_reason) && !call.contains("...")).then(|| Case {
            range: lines.start(own.start)..lines.start(own.end),
            name: test.name,
            head: lines.get(own.start + 1),
            call,
        })
    };
    added_tests::find(old, new).into_iter().filter_map(case).collect()
}

fn rewritten(new: &Source, cases: &[Case<'_>], body: impl Fn(&Case<'_>) -> Option<Vec<String>>) -> String {
    let edit = |case: &Case<'_>| {
        let indent = indent_of(new.lines().get(new.lines().line_at(case.range.start) + 2));
        let step = &indent[indent_of(case.head).len().min(indent.len())..];
        let body: String = body(case)?.iter().map(|line| format!("{indent}{}\n", line.replace('\t', step))).collect();
        Some(TextEdit::replace(case.range.clone(), with_endings_of(&new.text, &format!("{}\n{body}", case.head))))
    };
    apply_edits(&new.text, cases.iter().filter_map(edit).collect())
}

/// The test file with each open case calling the recorder, which writes to the file that `SEED_REPORT` names.
pub(crate) fn recorder(old: &str, new: &Source, skip_reason: &str) -> Option<String> {
    let cases = cases(old, new, skip_reason);
    if cases.is_empty() || !new.name.ends_with(".py") {
        return None;
    }
    let calls =
        rewritten(new, &cases, |case| Some(vec![format!("_seed_record(\"{}\", lambda: {})", case.name, case.call)]));
    Some(format!("{calls}\n\n{RECORDER}"))
}

/// The test file with what the recorder saw. `target` is the code under test.
pub(crate) fn recorded(old: &str, new: &Source, skip_reason: &str, report: &str, target: &str) -> String {
    // A result that held a secret has no place in a test.
    let lines = report.lines().filter(|line| !line.contains(seed_workspace::REDACTED));
    let seen: Vec<Seen> = lines.filter_map(|line| serde_json::from_str(line).ok()).collect();
    let body = |case: &Case<'_>| {
        let seen = seen.iter().find(|seen| seen.name == case.name)?;
        let (call, is_unittest) = (case.call, case.head.contains("(self)"));
        let equal = |actual: &str, value: &str| match value {
            "None" | "True" | "False" if is_unittest => format!("self.assertIs({actual}, {value})"),
            "None" | "True" | "False" => format!("assert {actual} is {value}"),
            _ if is_unittest => format!("self.assertEqual({actual}, {value})"),
            _ => format!("assert {actual} == {value}"),
        };
        let check = match seen {
            Seen { literal: Some(value), .. } => vec![equal(call, value)],
            Seen { shown: Some(value), .. } => vec![equal(&format!("repr({call})"), value)],
            // An error that the code does not name most likely means that the guessed inputs were wrong.
            Seen { raises: Some(class), .. } if seed_edit::words::mentions(target, class) => {
                let raises = if is_unittest { "self.assertRaises" } else { "pytest.raises" };
                vec![format!("with {raises}({class}):"), format!("\t{call}")]
            }
            _ => return None,
        };
        Some([vec![LABEL.to_owned()], check].concat())
    };
    added_tests::without_unused_imports(old, &new.with_text(&rewritten(new, &cases(old, new, skip_reason), body)))
}
