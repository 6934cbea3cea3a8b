//! What Seed knows about a test runner. A new one is a file here, and an entry in [`RUNNERS`].

mod cargo;
mod go;
mod jest;
mod node;
mod pytest;
mod unittest;
mod vitest;

use std::path::{Path, PathBuf};

use crate::cases::Cases;
use crate::spelling::plain;

/// The output of a script that may have started any of them is tried on each, in this order.
pub(crate) const RUNNERS: [&dyn Runner; 7] =
    [&jest::Jest, &vitest::Vitest, &pytest::Pytest, &node::Node, &cargo::Cargo, &go::Go, &unittest::Unittest];

pub(crate) trait Runner: Sync {
    /// The name that `seed_context::testing` gives to the framework.
    fn framework(&self) -> &'static str;

    /// How its commands begin, in their plain spelling.
    fn leading_words(&self) -> &'static [&'static str];

    /// The flags that only choose tests or shape the output, which a backend may add. Spaces part them.
    fn safe_flags(&self) -> &'static str;

    /// The flags that make a command name each test, and how many of its plain `words` stand before them.
    fn reporting_flags(&self, words: &[&str]) -> (usize, Vec<String>);

    /// What became of each test. `report` is the text of the file that `seed_sandbox::REPORT` stands for.
    fn read(&self, output: &str, report: &str) -> Cases;

    /// The words that start it on a selection, before the arguments.
    fn launch(&self, _: &Selection<'_>) -> &'static [&'static str] {
        self.leading_words()
    }

    /// The arguments that choose a selection's tests, from the package's folder.
    fn arguments(&self, selection: &Selection<'_>) -> Vec<String> {
        selection.files.iter().map(|file| selection.argument_for(file)).collect()
    }

    /// A command for the user to run one test file with. `file` is its name from the project's root.
    fn suggestion(&self, file: &str) -> Vec<String> {
        owned(&[self.leading_words(), &[file]].concat())
    }

    fn variables(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// More folders from which a selection's tests import Python modules.
    fn import_roots(&self, _: &Selection<'_>) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The flag that runs only the named tests, for a runner that one test can stop.
    fn narrowing_flag(&self, _tests: &[String]) -> Option<String> {
        None
    }

    /// Whether the output says that the runner itself is missing, though its interpreter started.
    fn is_missing(&self, _output: &str) -> bool {
        false
    }
}

/// The tests to run for a change.
pub(crate) struct Selection<'a> {
    pub(crate) root: &'a Path,
    pub(crate) package: &'a Path,
    /// The file that changed.
    pub(crate) target: &'a Path,
    pub(crate) files: &'a [PathBuf],
}

impl Selection<'_> {
    /// A path from the package's folder, which no runner can take for a flag.
    fn argument_for(&self, path: &Path) -> String {
        let name = path.strip_prefix(self.package).unwrap_or(path).to_string_lossy().replace('\\', "/");
        if name.starts_with(['-', '@']) { format!("./{name}") } else { name }
    }
}

pub(crate) fn of_framework(framework: &str) -> Option<&'static dyn Runner> {
    RUNNERS.into_iter().find(|runner| runner.framework() == framework)
}

pub(crate) fn started_by(words: &[String]) -> Option<&'static dyn Runner> {
    let plain = plain(words);
    RUNNERS.into_iter().find(|runner| plain.starts_with(runner.leading_words()))
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::Status;

    /// What each runner really wrote for one test that passes, one that fails with a 3 in its message, and one skipped.
    fn recorded(framework: &str) -> (&'static str, &'static str) {
        match framework {
            "jest" => ("", include_str!("../../fixtures/jest.json")),
            "vitest" => ("", include_str!("../../fixtures/vitest.json")),
            "pytest" => (include_str!("../../fixtures/pytest.txt"), ""),
            "unittest" => (include_str!("../../fixtures/unittest.txt"), ""),
            "node:test" => (include_str!("../../fixtures/node.txt"), ""),
            "cargo test" => (include_str!("../../fixtures/cargo.txt"), ""),
            "go test" => (include_str!("../../fixtures/go.txt"), ""),
            other => panic!("record a run of {other} in the fixtures folder"),
        }
    }

    #[test]
    fn each_runner_reads_its_own_output() {
        for runner in RUNNERS {
            let (output, report) = recorded(runner.framework());
            let cases = runner.read(output, report);
            let names = |status| cases.with(status).map(|(_, case)| case.name.replace('_', "").to_lowercase());
            assert!(names(Status::Passed).eq(["testpasses"]) && names(Status::Failed).eq(["testfails"]), "{cases:#?}");
            assert_eq!(names(Status::Skipped).count(), 1, "{cases:#?}");
            assert!(cases.with(Status::Failed).all(|(_, case)| case.message.contains('3')), "{cases:#?}");
        }
    }

    #[test]
    fn no_runner_misreads_the_output_of_another() {
        for writer in RUNNERS {
            let (output, report) = recorded(writer.framework());
            let own = format!("{:?}", writer.read(output, report));
            for cases in RUNNERS.map(|reader| reader.read(output, report)) {
                assert!(cases.is_empty() || format!("{cases:?}") == own, "{cases:#?}");
            }
        }
    }
}
