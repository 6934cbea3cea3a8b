//! `go test`, read from its verbose output.

use super::{Runner, Selection, owned};
use crate::cases::{Cases, Status};
use crate::output::head;

pub(super) struct Go;

impl Runner for Go {
    fn framework(&self) -> &'static str {
        "go test"
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["go", "test"]
    }

    fn safe_flags(&self) -> &'static str {
        "-v -run -count -short -race -timeout -failfast"
    }

    fn reporting_flags(&self, _: &[&str]) -> (usize, Vec<String>) {
        (2, owned(&["-v"]))
    }

    /// Go tests a folder at a time.
    fn arguments(&self, selection: &Selection<'_>) -> Vec<String> {
        vec![format!("./{}", selection.argument_for(selection.target.parent().unwrap_or(selection.package)))]
    }

    fn suggestion(&self, file: &str) -> Vec<String> {
        let (folder, _) = file.rsplit_once('/').unwrap_or_default();
        owned(&["go", "test", &format!("./{folder}")])
    }

    /// Go stops at the first panic, so an older test would keep the named ones from running.
    fn narrowing_flag(&self, tests: &[String]) -> Option<String> {
        Some(format!("-run=^({})$", tests.join("|")))
    }

    fn read(&self, output: &str, _: &str) -> Cases {
        let mut cases = Cases::default();
        if output.contains("[build failed]") {
            cases.add("the build", "", Status::Failed, head(output.lines().filter(|line| line.contains(".go:"))));
        }
        for (word, rest) in output.lines().filter_map(|line| line.trim_start().strip_prefix("--- ")?.split_once(": ")) {
            let status = match word {
                "PASS" => Status::Passed,
                "FAIL" => Status::Failed,
                "SKIP" => Status::Skipped,
                _ => continue,
            };
            let id = rest.split(' ').next().unwrap_or(rest);
            let printed = output.split_once(&format!("=== RUN   {id}\n")).unwrap_or_default().1.lines();
            let message =
                head(printed.take_while(|line| !line.starts_with("=== ")).filter(|line| !line.starts_with("--- ")));
            cases.add(id, id.split('/').next().unwrap_or(id), status, message);
        }
        cases
    }
}
