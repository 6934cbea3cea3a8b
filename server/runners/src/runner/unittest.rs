//! Python's unittest, read from its verbose output.

use std::path::{Path, PathBuf};

use super::{Runner, Selection, owned};
use crate::cases::{Cases, Status};
use crate::output::tail;

const BETWEEN_FAILURES: &str = "\n======================================================================\n";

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

    fn read(&self, output: &str, _: &str) -> Cases {
        let mut cases = Cases::default();
        if !output.contains("\nRan ") {
            if output.contains("Traceback") && output.contains("loadTestsFromName") {
                cases.add("loading the tests", "", Status::Failed, tail(output, 4));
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
                cases.add(id, name, status, String::new());
            }
        }
        for failure in sections {
            if let Some((id, name)) = failure.split_once(": ").and_then(|(_, rest)| test_named_in(rest)) {
                cases.add(id, name, Status::Failed, message_of(failure));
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

fn message_of(failure: &str) -> String {
    let trace = failure.split("\n---").nth(1).unwrap_or(failure).lines().skip(1);
    // What the test printed comes last, and would crowd out the failure.
    let trace = trace.take_while(|line| !matches!(*line, "Stdout:" | "Stderr:"));
    let is_telling =
        |line: &&str| !line.starts_with("  File") && !line.starts_with("Trace") && line.contains(char::is_alphanumeric);
    tail(&trace.filter(is_telling).collect::<Vec<_>>().join("\n"), 6)
}
