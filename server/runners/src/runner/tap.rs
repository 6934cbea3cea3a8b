//! The TAP that Node prints where Seed's reporter could not be given to it. It names no file for a test that passes.

use std::path::Path;

use seed_grammars::Language;

use crate::cases::{Case, Cases, Status};
use crate::output::head;

pub(super) fn read(output: &str) -> Cases {
    let mut cases = Cases::default();
    let lines: Vec<_> = output.lines().skip_while(|line| !line.starts_with("TAP version")).collect();
    let mut suites: Vec<&str> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let (text, depth) = (line.trim_start(), (line.len() - line.trim_start().len()) / 4);
        if let Some(name) = text.strip_prefix("# Subtest: ") {
            suites.truncate(depth);
            suites.push(name);
        }
        let numbered = text.trim_start_matches("not ").strip_prefix("ok ");
        let Some((_, title)) = numbered.and_then(|rest| rest.split_once(" - ")) else { continue };
        let details = || lines[index + 1..].iter().map(|line| line.trim()).take_while(|line| *line != "...");
        let (title, directive) = title.split_once(" # ").unwrap_or((title, ""));
        let is_file = depth == 0 && Language::for_path(Path::new(title)).is_some();
        let status = if !directive.is_empty() {
            Status::Skipped
        } else if text.starts_with("ok") {
            // A file with no test in it passes, and so does an empty suite.
            if is_file || details().any(|line| line == "type: 'suite'") {
                continue;
            }
            Status::Passed
        } else if details().any(|line| line.contains("subtestsFailed")) {
            continue;
        } else {
            Status::Failed
        };
        let message = if is_file {
            head(lines.iter().filter_map(|line| line.strip_prefix("# ")).filter(|line| line.contains("Error")))
        } else {
            let error = details().skip_while(|line| !line.starts_with("error:"));
            head(error.take_while(|line| !line.starts_with("code:")).filter(|line| *line != "error: |-"))
        };
        let id = [&suites[..depth.min(suites.len())], &[title]].concat().join(" > ");
        let name = title.replace("\\#", "#").replace("\\\\", "\\");
        cases.add_numbered(&id, Case { is_test: !is_file, ..Case::test(&id, &name, status, message) });
    }
    cases
}
