//! `cargo test`, read from libtest's output.

use super::{Printed, Runner, Selection, owned};
use crate::cases::{Case, Cases, Status};
use crate::output::{head, telling_end};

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

    fn read(&self, printed: &Printed<'_>) -> Cases {
        let (output, mut cases) = (&printed.output, Cases::default());
        let blocks = blocks_in(output);
        if blocks.is_empty() && output.lines().any(|line| line.starts_with("error: could not compile")) {
            cases.add_broken("the build", head(output.lines().skip_while(|line| !line.starts_with("error"))));
            return cases;
        }
        // Cargo names each target on standard error, and the targets print their tests in the same order.
        let targets: Vec<_> = output.lines().filter_map(target_in).collect();
        // A target with a harness of its own prints no block, and then none can be told from another.
        let are_paired = blocks.len() >= targets.len();
        for (index, block) in blocks.iter().enumerate() {
            let target = targets.get(index).filter(|_| are_paired).map_or("", String::as_str);
            read_block(block, target, &mut cases);
            if !block.iter().any(|line| line.starts_with("test result: ")) {
                cases.add_failed_run(crash_in(output));
            }
        }
        // A target with a harness of its own fails without naming a test.
        let count = |start: &str| output.lines().filter(|line| line.starts_with(start)).count();
        if !blocks.is_empty()
            && count("error: test failed") + count("error: doctest failed") > count("test result: FAILED")
        {
            cases.add_failed_run(telling_end(output));
        }
        cases
    }
}

/// The file and the crate in `Running unittests src/lib.rs (target/debug/deps/shop-d547)`. Doc tests name their own.
fn target_in(line: &str) -> Option<String> {
    if line.starts_with("   Doc-tests ") {
        return Some(String::new());
    }
    let (file, program) = line.strip_prefix("     Running ")?.rsplit_once(" (")?;
    let file = file.replace('\\', "/");
    match file.strip_prefix("unittests ") {
        Some(file) => Some(format!("{file} ({})", program.rsplit(['/', '\\']).next()?.rsplit_once('-')?.0)),
        None => Some(file),
    }
}

/// The lines that each test program printed.
fn blocks_in(output: &str) -> Vec<Vec<&str>> {
    let mut blocks: Vec<Vec<&str>> = Vec::new();
    for line in output.lines() {
        let count = line.strip_prefix("running ").and_then(|rest| rest.trim_end_matches('s').strip_suffix(" test"));
        if count.is_some_and(|count| count.parse::<usize>().is_ok()) {
            blocks.push(Vec::new());
        } else if let Some(block) = blocks.last_mut() {
            block.push(line);
        }
    }
    blocks
}

fn read_block(lines: &[&str], target: &str, cases: &mut Cases) {
    let results = lines.iter().take_while(|line| **line != "failures:" && !line.starts_with("test result: "));
    let mut tests: Vec<_> = results.filter_map(|line| line.strip_prefix("test ")?.split_once(" ... ")).collect();
    // Tests end in any order, and the examples of one item are numbered by their place.
    tests.sort_by_key(|(title, _)| (title.len(), *title));
    for (title, word) in tests {
        let title = title.trim_end_matches(" - should panic").trim_end_matches(" - compile fail");
        let title = title.trim_end_matches(" - compile");
        let heading = format!("---- {title} stdout ----");
        // What a test prints past the capture can stand in the place of its result.
        let status = match word {
            "ok" => Status::Passed,
            _ if word == "FAILED" || lines.contains(&&*format!("    {title}")) => Status::Failed,
            _ => Status::Skipped,
        };
        let message = if status == Status::Failed { failure_under(&heading, lines) } else { String::new() };
        // A doc test is named by its line, which a change moves.
        let (id, name) = match title.split_once("(line ") {
            Some((item, _)) => (item.trim_end().replace('\\', "/"), item.trim_end()),
            None if target.is_empty() => (title.to_owned(), title),
            None => (format!("{target} > {title}"), title),
        };
        cases.add_numbered(&id, Case::test(&id, name.rsplit("::").next().unwrap_or(name), status, message));
    }
}

/// The panic, and then its place. What the test printed before that is left out.
fn failure_under(heading: &str, lines: &[&str]) -> String {
    let own = lines.iter().copied().skip_while(|line| *line != heading).skip(1);
    let own: Vec<_> = own.take_while(|line| !line.starts_with("---- ") && *line != "failures:").collect();
    for (at, line) in own.iter().enumerate() {
        if let Some((_, place)) = line.split_once(" panicked at ") {
            let panic = own[at + 1..].iter().copied().take_while(|line| *line != "stack backtrace:");
            return head(panic.chain([place.trim_end_matches(':')]));
        }
    }
    head(own.into_iter())
}

fn crash_in(output: &str) -> String {
    let marks = ["has overflowed its stack", "fatal runtime error", "(signal: ", "memory allocation of"];
    let told = output.lines().filter(|line| marks.iter().any(|mark| line.contains(mark)));
    let told = told.map(|line| line.rsplit_once("` ").map_or(line, |(_, signal)| signal));
    head(["A test program stopped before its end."].into_iter().chain(told))
}
