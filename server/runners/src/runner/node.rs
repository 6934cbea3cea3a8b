//! Node's own test runner, read from a reporter of Seed's.

use std::sync::LazyLock;

use super::records::{self, text};
use super::{Printed, Runner, ids, owned, tap};
use crate::cases::{Case, Cases};
use crate::output::{head, telling_end};

/// The reporter is in a URL, since a variable cannot name a file of the run. Unlike a flag, it passes through scripts.
static OPTIONS: LazyLock<String> = LazyLock::new(|| {
    let encoded = |byte: u8| {
        if byte.is_ascii_alphanumeric() { char::from(byte).to_string() } else { format!("%{byte:02X}") }
    };
    let lines = include_str!("reporter.mjs").lines().map(str::trim).filter(|line| !line.starts_with("//"));
    let source: String = lines.collect::<Vec<_>>().join("\n").bytes().map(encoded).collect();
    format!("--test-reporter=data:text/javascript,{source} --test-reporter-destination=stdout")
});
/// Of several reporters, each needs a destination.
static OPTIONS_BESIDE_A_REPORTER: LazyLock<String> =
    LazyLock::new(|| format!("{} --test-reporter-destination=stdout", *OPTIONS));

pub(super) struct Node;

impl Runner for Node {
    fn framework(&self) -> &'static str {
        "node:test"
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["node", "--test"]
    }

    fn safe_flags(&self) -> &'static str {
        "--test --test-name-pattern --check --experimental-strip-types"
    }

    fn is_started_by(&self, words: &[&str]) -> bool {
        matches!(words.first(), Some(&"node" | &"tsx")) && words.contains(&"--test")
    }

    fn reporting_flags(&self, words: &[&str]) -> (usize, Vec<String>) {
        let after = words.iter().position(|word| *word == "--test").map_or(1, |at| at + 1);
        let has_reporter = words.iter().any(|word| word.starts_with("--test-reporter"));
        (after, if has_reporter { Vec::new() } else { owned(&["--test-reporter=tap"]) })
    }

    fn setup_flags(&self) -> &'static [&'static str] {
        &["--import", "--require", "-r", "--loader", "--experimental-loader", "--conditions", "-C", "--env-file"]
    }

    fn variables(&self, text: &str) -> Vec<(&'static str, &'static str)> {
        let count = |flag: &str| text.split([' ', '\n', '=', '"', '\'']).filter(|word| *word == flag).count();
        let lacking = count("--test-reporter").saturating_sub(count("--test-reporter-destination"));
        match (count("--test"), lacking) {
            (1.., 0) => vec![("NODE_OPTIONS", OPTIONS.as_str())],
            (1, 1) => vec![("NODE_OPTIONS", OPTIONS_BESIDE_A_REPORTER.as_str())],
            _ => Vec::new(),
        }
    }

    fn read(&self, printed: &Printed<'_>) -> Cases {
        let records = records::of(self.framework(), printed.report);
        if records.is_empty() {
            return tap::read(&printed.output);
        }
        let mut cases = Cases::default();
        for record in &records {
            let Some(titles) = record["titles"].as_array() else { continue };
            let titles: Vec<_> = titles.iter().map(text).collect();
            let (file, message) = (ids::file_name(text(&record["file"]), printed.folder), text(&record["message"]));
            let Some(name) = titles.last() else {
                cases.add_broken(&file, telling_end(message));
                continue;
            };
            let title = titles.join(" > ");
            let case = Case::test(&ids::function(&file, &title), name, records::status(record), head(message.lines()));
            cases.add_numbered(&format!("{file} > {title}"), Case { is_test: record["is_test"] == true, ..case });
        }
        records::add_unfinished(&mut cases, &records, printed);
        cases
    }
}
