//! Reads what became of each test from a runner's output.

use std::collections::BTreeMap;

use seed_workspace::process::Exit;
use serde_json::Value;

use super::check::{Check, Kind};
use super::shadow::Run;

const MESSAGE_LINES: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Skipped,
    Passed,
    Failed,
}

#[derive(Debug, Clone)]
pub(super) struct Case {
    /// As it is written in the test file.
    pub(super) name: String,
    pub(super) status: Status,
    pub(super) message: String,
}

/// Tests by an id that is the same in every run. A file that does not load or build is one failed case.
#[derive(Debug, Clone, Default)]
pub(super) struct Results {
    pub(super) cases: BTreeMap<String, Case>,
    /// The one case is the command itself.
    pub(super) is_by_exit_code: bool,
    pub(super) output: String,
}

fn tail(text: &str, count: usize) -> String {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}

/// pytest is given a wide screen so that it cuts no message, and draws its headings across all of it.
fn without_rulers(output: &str) -> String {
    let short = |line: &str| match line.chars().next().filter(|mark| "=_-!".contains(*mark)) {
        Some(mark) if line.len() > 120 && line.trim_end().ends_with(mark) => {
            format!("{0} {1} {0}\n", mark.to_string().repeat(3), line.trim_matches([mark, ' ']))
        }
        _ => format!("{line}\n"),
    };
    output.lines().map(short).collect()
}

fn head<'t>(lines: impl Iterator<Item = &'t str>) -> String {
    let is_telling = |line: &&str| !line.is_empty() && !line.starts_with("at ") && !line.starts_with("note: ");
    lines.map(str::trim).filter(is_telling).take(MESSAGE_LINES).collect::<Vec<_>>().join("\n")
}

impl Results {
    /// The results, or why the run proves nothing.
    pub(super) fn of(check: &Check, run: &Run) -> Result<Self, String> {
        let (program, output) = (&check.words[0], run.ended.output());
        let code = match run.ended.exit {
            Exit::Code(_) if run.ended.stderr.starts_with("bwrap: ") => return Err(tail(&run.ended.stderr, 1)),
            // The sandbox and shells report a signal so.
            Exit::Code(129..=159) => return Err("the tests crashed".into()),
            Exit::Code(code) => code,
            Exit::TimedOut => return Err("the tests timed out; see `test_timeout_seconds`".into()),
            other => return Err(format!("the tests {other}")),
        };
        let mut results = Self::default();
        if check.kind != Kind::Linter {
            results.read(&output, &run.report);
        }
        let is_explained = code == 0 || results.with(Status::Failed).next().is_some();
        if check.kind == Kind::Runner && results.cases.is_empty() {
            if let Some(runner) = check.module().filter(|name| output.contains(&format!("No module named {name}"))) {
                return Err(format!("`{runner}` is not installed; install it, or set `test_command`"));
            }
            let is_empty = matches!(code, 0 | 5);
            let last: String = tail(&output, 1).chars().take(120).collect();
            return Err(if is_empty { "no test ran".into() } else { format!("`{program}` ran no test: {last}") });
        } else if check.kind != Kind::Runner && (results.cases.is_empty() || !is_explained) {
            results = Self { is_by_exit_code: true, ..Self::default() };
            let status = if code == 0 { Status::Passed } else { Status::Failed };
            results.add(&check.line(), &check.line(), status, tail(&output, 2 * MESSAGE_LINES));
        }
        let failures = results.with(Status::Failed).map(|(id, case)| format!("{id}\n{}\n", case.message));
        let reported: String = failures.filter(|_| !run.report.is_empty()).collect();
        Ok(Self { output: tail(&format!("{}{reported}", without_rulers(&output)), 200), ..results })
    }

    pub(super) fn with(&self, status: Status) -> impl Iterator<Item = (&String, &Case)> {
        self.cases.iter().filter(move |(_, case)| case.status == status)
    }

    pub(super) fn status(&self, id: &str) -> Option<Status> {
        self.cases.get(id).map(|case| case.status)
    }

    /// The worst case of a test, which may have several.
    pub(super) fn named(&self, name: &str) -> Option<&Case> {
        // A table's title has placeholders.
        let fixed = name.split(['%', '$']).next().filter(|fixed| fixed.len() < name.len() && !fixed.is_empty());
        let is_its = |case: &&Case| case.name == name || fixed.is_some_and(|fixed| case.name.starts_with(fixed));
        self.cases.values().filter(is_its).max_by_key(|case| case.status)
    }

    fn add(&mut self, id: &str, name: &str, status: Status, message: String) {
        if self.status(id).is_none_or(|known| known <= status) {
            self.cases.insert(id.to_owned(), Case { name: name.to_owned(), status, message });
        }
    }

    fn read(&mut self, output: &str, report: &str) {
        self.read_jest(report);
        for reader in [Self::read_pytest, Self::read_tap, Self::read_cargo, Self::read_go, Self::read_unittest] {
            if self.cases.is_empty() {
                reader(self, output);
            }
        }
    }

    fn read_pytest(&mut self, output: &str) {
        let Some((details, summary)) = output.rsplit_once("= short test summary info =") else { return };
        for (word, rest) in summary.lines().filter_map(|line| line.split_once(' ')) {
            let status = match word {
                "PASSED" => Status::Passed,
                "FAILED" | "ERROR" => Status::Failed,
                "SKIPPED" => Status::Skipped,
                // A subtest that failed, whose test still counts as passed.
                _ if word.starts_with("SUBFAIL") => Status::Failed,
                _ => continue,
            };
            let rest = rest
                .split_once(") ")
                .filter(|_| word.starts_with("SUB") && !word.ends_with(')'))
                .map_or(rest, |it| it.1);
            let mut dashes = rest.match_indices(" - ").map(|(at, _)| at);
            let end = dashes.find(|&at| rest[..at].ends_with(']') || !rest[..at].contains('['));
            let (id, message) = end.map_or((rest, ""), |at| (&rest[..at], &rest[at + 3..]));
            let errors = || head(details.lines().filter_map(|line| line.strip_prefix("E ")));
            let message = if message.is_empty() && status == Status::Failed { errors() } else { message.to_owned() };
            let name = id.split('[').next().and_then(|id| id.rsplit("::").next()).unwrap_or(id);
            self.add(id, name, status, message);
        }
    }

    fn read_unittest(&mut self, output: &str) {
        fn test(line: &str) -> Option<(&str, &str)> {
            let (name, rest) = line.split_once(" (").filter(|(name, _)| !name.contains(' ') && !name.is_empty())?;
            Some((&line[..name.len() + 3 + rest.find(')')?], name))
        }
        if !output.contains("\nRan ") {
            if output.contains("Traceback") && output.contains("loadTestsFromName") {
                self.add("loading the tests", "", Status::Failed, tail(output, 4));
            }
            return;
        }
        let mut parts = output.split("\n======================================================================\n");
        let mut current = None;
        for line in parts.next().unwrap_or_default().lines() {
            // A docstring puts the result on the next line, and so does a warning.
            current = test(line).or(current);
            let status = match line.rsplit(" ... ").next().unwrap_or(line) {
                "ok" => Status::Passed,
                word if word.starts_with("skipped ") || word == "expected failure" => Status::Skipped,
                _ => continue,
            };
            current.take().into_iter().for_each(|(id, name)| self.add(id, name, status, String::new()));
        }
        for part in parts {
            let Some((id, name)) = part.split_once(": ").and_then(|(_, rest)| test(rest)) else { continue };
            let trace = part.split("\n---").nth(1).unwrap_or(part).lines().skip(1);
            // What the test printed comes last, and would crowd out the failure.
            let trace = trace.take_while(|line| !matches!(*line, "Stdout:" | "Stderr:"));
            let is_telling = |line: &&str| {
                !line.starts_with("  File") && !line.starts_with("Trace") && line.contains(char::is_alphanumeric)
            };
            self.add(id, name, Status::Failed, tail(&trace.filter(is_telling).collect::<Vec<_>>().join("\n"), 6));
        }
    }

    /// Vitest writes the same form.
    fn read_jest(&mut self, report: &str) {
        let report: Value = serde_json::from_str(report).unwrap_or_default();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        for file in report["testResults"].as_array().into_iter().flatten() {
            let (path, tests) =
                (text(&file["name"]), file["assertionResults"].as_array().map_or(&[][..], Vec::as_slice));
            if tests.is_empty() && file["status"] == "failed" {
                self.add(&path, "", Status::Failed, head(text(&file["message"]).lines()));
            }
            for test in tests {
                let status = match test["status"].as_str() {
                    Some("passed") => Status::Passed,
                    Some("failed") => Status::Failed,
                    _ => Status::Skipped,
                };
                let id = format!("{path} > {}", text(&test["fullName"]));
                self.add(&id, &text(&test["title"]), status, head(text(&test["failureMessages"][0]).lines()));
            }
        }
    }

    fn read_tap(&mut self, output: &str) {
        let lines: Vec<_> = output.lines().skip_while(|line| !line.starts_with("TAP version")).collect();
        let mut around: Vec<&str> = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let (text, depth) = (line.trim_start(), (line.len() - line.trim_start().len()) / 4);
            if let Some(name) = text.strip_prefix("# Subtest: ") {
                around.truncate(depth);
                around.push(name);
            }
            let Some((_, title)) =
                text.trim_start_matches("not ").strip_prefix("ok ").and_then(|it| it.split_once(" - "))
            else {
                continue;
            };
            let details = || lines[index + 1..].iter().map(|line| line.trim()).take_while(|line| *line != "...");
            let (title, directive) = title.split_once(" # ").unwrap_or((title, ""));
            let is_file = depth == 0 && seed_grammars::Language::for_path(std::path::Path::new(title)).is_some();
            let status = match text.starts_with("ok") {
                _ if !directive.is_empty() => Status::Skipped,
                // A file with no test in it passes, and so does an empty suite.
                true if is_file || details().any(|line| line == "type: 'suite'") => continue,
                true => Status::Passed,
                false if details().any(|line| line.contains("subtestsFailed")) => continue,
                false => Status::Failed,
            };
            let message = match is_file {
                true => {
                    head(lines.iter().filter_map(|line| line.strip_prefix("# ")).filter(|line| line.contains("Error")))
                }
                false => head(
                    details()
                        .skip_while(|line| !line.starts_with("error:"))
                        .take_while(|line| !line.starts_with("code:"))
                        .filter(|line| *line != "error: |-"),
                ),
            };
            let id = [&around[..depth.min(around.len())], &[title]].concat().join(" > ");
            self.add(&id, &title.replace("\\#", "#").replace("\\\\", "\\"), status, message);
        }
    }

    fn read_cargo(&mut self, output: &str) {
        if output.contains("error: could not compile") {
            self.add(
                "the build",
                "",
                Status::Failed,
                head(output.lines().skip_while(|line| !line.starts_with("error"))),
            );
        }
        for (id, word) in output.lines().filter_map(|line| line.strip_prefix("test ")?.rsplit_once(" ... ")) {
            let status = match word {
                "ok" => Status::Passed,
                "FAILED" => Status::Failed,
                _ => Status::Skipped,
            };
            // A doc test is named by its line, which a change moves.
            let id = id.trim_end_matches(" - should panic").split(" (line ").next().unwrap_or(id);
            let printed = output.split_once(&format!("---- {id} stdout ----")).unwrap_or_default().1.lines();
            let message = head(printed.take_while(|line| !line.starts_with("---- ") && *line != "failures:"));
            self.add(id, id.rsplit("::").next().unwrap_or(id), status, message);
        }
    }

    fn read_go(&mut self, output: &str) {
        if output.contains("[build failed]") {
            self.add("the build", "", Status::Failed, head(output.lines().filter(|line| line.contains(".go:"))));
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
            self.add(id, id.split('/').next().unwrap_or(id), status, message);
        }
    }
}
