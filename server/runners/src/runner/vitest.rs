//! Vitest, whose JSON report has the form of Jest's.

use seed_sandbox::REPORT;

use super::jest::Jest;
use super::{Runner, Selection, owned};
use crate::cases::Cases;

pub(super) struct Vitest;

impl Runner for Vitest {
    fn framework(&self) -> &'static str {
        "vitest"
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["vitest"]
    }

    fn safe_flags(&self) -> &'static str {
        "-t --run --testNamePattern --silent --passWithNoTests"
    }

    fn reporting_flags(&self, words: &[&str]) -> (usize, Vec<String>) {
        let mut flags = vec!["--reporter=json".into(), format!("--outputFile={REPORT}")];
        if words.get(1) == Some(&"run") {
            return (2, flags);
        }
        // Without `run` it would go on watching.
        flags.insert(0, "run".into());
        (1, flags)
    }

    fn launch(&self, _: &Selection<'_>) -> &'static [&'static str] {
        &["vitest", "run"]
    }

    fn suggestion(&self, file: &str) -> Vec<String> {
        owned(&["vitest", "run", file])
    }

    fn read(&self, output: &str, report: &str) -> Cases {
        Jest.read(output, report)
    }
}
