//! Python's unittest, read from its verbose output.

use std::path::{Path, PathBuf};

use super::{Printed, Runner, Selection, owned};
use crate::cases::{Case, Cases, Status};
use crate::output::{head, telling_end};

const BETWEEN_FAILURES: &str = "\n======================================================================\n";
const FIXTURES: [&str; 4] = ["setUpClass", "tearDownClass", "setUpModule", "tearDownModule"];

pub(super) struct Unittest;

impl Runner for Unittest {
    fn framework(&self) -> &'static str {
        "unittest"
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["python", "-m", "unittest"]
    }

    fn safe_flags(&self) -> &'static str {
        "-m -v -q -b -f -k -s -p -t"
    }

    fn reporting_flags(&self, words: &[&str]) -> (usize, Vec<String>) {
        (if words.get(3) == Some(&"discover") { 4 } else { 3 }, owned(&["-v", "-b"]))
    }

    /// As unittest's own discovery would, so that a test can import a helper beside it.
    fn import_roots(&self, selection: &Selection<'_>) -> Vec<PathBuf> {
        let folders = selection.files.iter().filter_map(|file| file.parent());
        folders.filter(|folder| !folder.join("__init__.py").exists()).map(Path::to_owned).collect()
    }

    fn stopping_flag(&self) -> Option<&'static str> {
        Some("-f")
    }

    fn read(&self, printed: &Printed<'_>) -> Cases {
        let (output, mut cases) = (&printed.output, Cases::default());
        if !output.contains("\nRan ") {
            if output.contains("Traceback") && output.contains("loadTestsFromName") {
                cases.add_broken("loading the tests", telling_end(output));
            }
            return cases;
        }
        let mut sections = output.split(BETWEEN_FAILURES);
        let mut current = None;
        for line in sections.next().unwrap_or_default().lines() {
            // A docstring puts the result on the next line, and so does a warning.
            current = test_named_in(line).or(current);
            let status = match line.rsplit(" ... ").next().unwrap_or(line) {
                "ok" => Status::Passed,
                word if word.starts_with("skipped ") || word == "expected failure" => Status::Skipped,
                _ => continue,
            };
            if let Some((id, name)) = current.take() {
                cases.add(id, Case::test(id, name, status, String::new()));
            }
        }
        for failure in sections {
            if let Some((id, name)) = failure.split_once(": ").and_then(|(_, rest)| test_named_in(rest)) {
                let is_test = !id.contains("(unittest.loader.") && !FIXTURES.contains(&name);
                cases.add(id, Case { is_test, ..Case::test(id, name, Status::Failed, message_of(failure)) });
            }
        }
        cases
    }
}

/// The id and the name in a line that starts as `test_total (test_cart.CartTest)`.
fn test_named_in(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.split_once(" (").filter(|(name, _)| !name.contains(' ') && !name.is_empty())?;
    Some((&line[..name.len() + 3 + rest.find(')')?], name))
}

/// The exception, and then the line that raised it.
fn message_of(failure: &str) -> String {
    let rule = format!("\n{}\n", "-".repeat(70));
    let trace = failure.split(&rule).nth(1).unwrap_or(failure).lines();
    // What the test printed comes last, and would crowd out the failure.
    let lines: Vec<_> = trace.take_while(|line| !matches!(*line, "Stdout:" | "Stderr:")).collect();
    let last_frame = lines.iter().rposition(|line| line.starts_with("  File ")).unwrap_or(0);
    let from_frame = &lines[last_frame..];
    let frame_length = from_frame.iter().take_while(|line| line.starts_with(' ')).count();
    let (frame, exception) = from_frame.split_at(frame_length);
    let source = frame.iter().skip(1).filter(|line| line.contains(char::is_alphanumeric));
    head(exception.iter().chain(source).copied())
}
