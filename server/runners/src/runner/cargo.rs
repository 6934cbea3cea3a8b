//! `cargo test`, read from libtest's output.

use super::{Runner, Selection, owned};
use crate::cases::{Cases, Status};
use crate::output::head;

pub(super) struct Cargo;

impl Runner for Cargo {
    fn framework(&self) -> &'static str {
        "cargo test"
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["cargo", "test"]
    }

    fn safe_flags(&self) -> &'static str {
        "-- -p -q --package --lib --bins --tests --test --doc --workspace --all-targets --all-features --features --no-default-features --quiet --locked --offline --no-fail-fast --exact --nocapture --release"
    }

    fn reporting_flags(&self, _: &[&str]) -> (usize, Vec<String>) {
        (2, owned(&["--no-fail-fast"]))
    }

    /// Cargo finds a package's tests by itself.
    fn arguments(&self, _: &Selection<'_>) -> Vec<String> {
        Vec::new()
    }

    fn suggestion(&self, _: &str) -> Vec<String> {
        owned(self.leading_words())
    }

    fn read(&self, output: &str, _: &str) -> Cases {
        let mut cases = Cases::default();
        if output.contains("error: could not compile") {
            cases.add(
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
            cases.add(id, id.rsplit("::").next().unwrap_or(id), status, message);
        }
        cases
    }
}
