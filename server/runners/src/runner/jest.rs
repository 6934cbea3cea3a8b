//! Jest, read from its JSON report.

use seed_sandbox::REPORT;
use serde_json::Value;

use super::{Runner, Selection};
use crate::cases::{Cases, Status};
use crate::output::head;

pub(super) struct Jest;

impl Runner for Jest {
    fn framework(&self) -> &'static str {
        "jest"
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["jest"]
    }

    fn safe_flags(&self) -> &'static str {
        "-t -i --testNamePattern --runInBand --silent --verbose --ci --runTestsByPath --passWithNoTests"
    }

    fn reporting_flags(&self, _: &[&str]) -> (usize, Vec<String>) {
        (1, vec!["--json".into(), format!("--outputFile={REPORT}")])
    }

    fn launch(&self, _: &Selection<'_>) -> &'static [&'static str] {
        &["jest", "--runTestsByPath"]
    }

    fn read(&self, _: &str, report: &str) -> Cases {
        let mut cases = Cases::default();
        let report: Value = serde_json::from_str(report).unwrap_or_default();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        for file in report["testResults"].as_array().into_iter().flatten() {
            let (path, tests) =
                (text(&file["name"]), file["assertionResults"].as_array().map_or(&[][..], Vec::as_slice));
            if tests.is_empty() && file["status"] == "failed" {
                cases.add(&path, "", Status::Failed, head(text(&file["message"]).lines()));
            }
            for test in tests {
                let status = match test["status"].as_str() {
                    Some("passed") => Status::Passed,
                    Some("failed") => Status::Failed,
                    _ => Status::Skipped,
                };
                let id = format!("{path} > {}", text(&test["fullName"]));
                cases.add(&id, &text(&test["title"]), status, head(text(&test["failureMessages"][0]).lines()));
            }
        }
        cases
    }
}
