//! What Seed knows about a test runner. A new one is a file here, and an entry in [`RUNNERS`].

mod cargo;
mod django;
mod doctest;
mod go;
mod ids;
mod jest;
mod node;
mod pytest;
mod records;
mod tap;
mod unittest;
mod vitest;

use std::path::{Path, PathBuf};

use seed_sandbox::Run;

pub(crate) use self::django::Django;
pub(crate) use self::doctest::Doctest;
pub(crate) use self::pytest::Pytest;
use crate::cases::Cases;
use crate::output::plain_text;
use crate::spelling::plain;

/// Order matters: the output of an unknown command, such as `make test`, is tried on each reader in turn.
pub(crate) const RUNNERS: [&dyn Runner; 9] = [
    &vitest::Vitest,
    &jest::Jest,
    &Pytest,
    &node::Node,
    &cargo::Cargo,
    &go::Go,
    &unittest::Unittest,
    &Django,
    &Doctest,
];

pub(crate) trait Runner: Sync {
    /// The name that `seed_context::testing` gives to the framework.
    fn framework(&self) -> &'static str;

    /// How its commands begin, once `spelling::plain` has taken off `npx`, `uv run` and the like.
    fn leading_words(&self) -> &'static [&'static str];

    /// The flags that only choose tests or shape the output, which a backend may add. Space-separated.
    fn safe_flags(&self) -> &'static str;

    /// The index in `words` at which to insert the flags that make a command name each test, and those flags.
    fn reporting_flags(&self, words: &[&str]) -> (usize, Vec<String>);

    /// What became of each test.
    fn read(&self, printed: &Printed<'_>) -> Cases;

    /// Whether a command, in its plain spelling, starts it.
    fn is_started_by(&self, words: &[&str]) -> bool {
        words.starts_with(self.leading_words())
    }

    /// The reporting flags that can follow a package's script whose last command is `words`.
    fn flags_after_script(&self, _words: &[&str]) -> Vec<String> {
        Vec::new()
    }

    /// The flags with a value that tests may need, which a run of a few files takes over from the package's script.
    fn setup_flags(&self) -> &'static [&'static str] {
        &[]
    }

    /// The flag that ends a run at its first failure.
    fn stopping_flag(&self) -> Option<&'static str> {
        None
    }

    /// Python modules of Seed's own that it needs, by file name.
    fn modules(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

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

    /// The variables for a command that may start it. `text` is the command, and the scripts that it is known to run.
    fn variables(&self, _text: &str) -> Vec<(&'static str, &'static str)> {
        Vec::new()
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

/// What a run left to read.
pub(crate) struct Printed<'a> {
    /// Standard output, and then standard error.
    pub(crate) output: String,
    /// The text of the file that `seed_sandbox::REPORT` stands for.
    pub(crate) report: &'a str,
    /// The folder of the real project in which the command ran.
    pub(crate) folder: &'a Path,
}

impl<'a> Printed<'a> {
    pub(crate) fn of(run: &'a Run, folder: &'a Path) -> Self {
        let output = plain_text(&format!("{}\n{}", run.ended.stdout, run.ended.stderr));
        Self { output, report: &run.report, folder }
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
    pub(crate) fn argument_for(&self, path: &Path) -> String {
        let name = path.strip_prefix(self.package).unwrap_or(path).to_string_lossy().replace('\\', "/");
        if name.starts_with(['-', '@']) { format!("./{name}") } else { name }
    }
}

pub(crate) fn of_framework(framework: &str) -> Option<&'static dyn Runner> {
    RUNNERS.into_iter().find(|runner| runner.framework() == framework)
}

pub(crate) fn started_by(words: &[String]) -> Option<&'static dyn Runner> {
    let plain = plain(words);
    RUNNERS.into_iter().find(|runner| runner.is_started_by(&plain))
}

pub(crate) fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}
