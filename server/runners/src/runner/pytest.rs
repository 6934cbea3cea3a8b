//! pytest, read from a plugin of Seed's, or else from its short summary.

use seed_workspace::process::{find_program, search_path};

use super::{Printed, Runner, Selection, owned, records};
use crate::cases::{Case, Cases, Status};
use crate::environment::virtual_environment;
use crate::output::head;

const WITH_PLUGIN: &str = "-p seed_pytest --continue-on-collection-errors";
const WITH_SUMMARY: &str = "-rpfEs --tb=short --color=no --maxfail=0 --continue-on-collection-errors";

pub(crate) struct Pytest;

impl Pytest {
    /// The plugin overrides the project's own `-x`, unless this variable is set.
    pub(crate) const STOP_EARLY: (&'static str, &'static str) = ("SEED_STOP_EARLY", "1");
}

impl Runner for Pytest {
    fn framework(&self) -> &'static str {
        "pytest"
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["pytest"]
    }

    fn safe_flags(&self) -> &'static str {
        "-q -qq -v -vv -x -s -k -m -ra -rA --tb --maxfail --quiet --verbose --exitfirst --no-header --disable-warnings"
    }

    /// The flags are in `PYTEST_ADDOPTS`, which also reaches a pytest that a script starts.
    fn reporting_flags(&self, _: &[&str]) -> (usize, Vec<String>) {
        (1, Vec::new())
    }

    fn variables(&self, text: &str) -> Vec<(&'static str, &'static str)> {
        // A script that sets its own search path would leave pytest unable to import the plugin.
        let options = if text.contains("PYTHONPATH") { WITH_SUMMARY } else { WITH_PLUGIN };
        // pytest cuts a message to the screen's width.
        vec![("PYTEST_ADDOPTS", options), ("COLUMNS", "300")]
    }

    fn modules(&self) -> &'static [(&'static str, &'static str)] {
        &[("seed_pytest.py", include_str!("seed_pytest.py"))]
    }

    fn stopping_flag(&self) -> Option<&'static str> {
        Some("-x")
    }

    fn launch(&self, selection: &Selection<'_>) -> &'static [&'static str] {
        let is_installed_alone = virtual_environment(selection.root, selection.package).is_none()
            && find_program("pytest", &search_path(), selection.package).is_some();
        if is_installed_alone { &["pytest"] } else { &["python", "-m", "pytest"] }
    }

    fn suggestion(&self, file: &str) -> Vec<String> {
        owned(&["python", "-m", "pytest", file])
    }

    fn is_missing(&self, output: &str) -> bool {
        output.contains("No module named pytest")
    }

    fn read(&self, printed: &Printed<'_>) -> Cases {
        let records = records::of(self.framework(), printed.report);
        if records.is_empty() { read_summary(&printed.output) } else { records::cases(&records, printed) }
    }
}

fn read_summary(output: &str) -> Cases {
    let mut cases = Cases::default();
    let Some((details, summary)) = output.rsplit_once("= short test summary info =") else { return cases };
    for (word, mut rest) in summary.lines().filter_map(|line| line.split_once(' ')) {
        let status = match word {
            "PASSED" => Status::Passed,
            "FAILED" | "ERROR" => Status::Failed,
            "SKIPPED" => Status::Skipped,
            // A subtest that failed, whose test still counts as passed.
            _ if word.starts_with("SUBFAIL") => Status::Failed,
            _ => continue,
        };
        // A subtest's parameters stand in brackets before the id, and may hold spaces.
        if word.starts_with("SUB")
            && !word.ends_with(')')
            && let Some((_, after)) = rest.split_once(") ")
        {
            rest = after;
        }
        let (id, message) = split_message(rest);
        let message = if message.is_empty() && status == Status::Failed {
            head(details.lines().filter_map(|line| line.strip_prefix("E ")))
        } else {
            message.to_owned()
        };
        let function = id.split('[').next().unwrap_or(id);
        let case = Case::test(function, function.rsplit("::").next().unwrap_or(id), status, message);
        cases.add(id, Case { is_test: id.contains("::"), ..case });
    }
    cases
}

/// Parts `id - message` at the first dash that is outside the id's parameters.
fn split_message(line: &str) -> (&str, &str) {
    for (at, dash) in line.match_indices(" - ") {
        let id = &line[..at];
        if id.ends_with(']') || !id.contains('[') {
            return (id, &line[at + dash.len()..]);
        }
    }
    (line, "")
}
