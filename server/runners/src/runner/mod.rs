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
