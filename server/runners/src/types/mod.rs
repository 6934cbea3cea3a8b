//! The type checkers that a project configures. A new one is a file here, and an entry in [`CHECKERS`].

mod cargo;
mod go;
mod mypy;
mod pyright;
mod tsc;
mod ty;

use std::collections::HashSet;
use std::path::Path;

use seed_edit::Source;
use seed_grammars::Family;
use seed_sandbox::Run;
use seed_workspace::Snapshot;

use crate::allow::AllowList;
use crate::check::Check;
use crate::output::tail;
use crate::packages::{around, text_of};
use crate::results::{Inconclusive, exit_code};
use crate::runner::Printed;
use crate::spelling::plain;

const CHECKERS: [&dyn TypeChecker; 6] =
    [&tsc::Tsc, &mypy::Mypy, &pyright::Pyright, &ty::Ty, &cargo::CargoCheck, &go::GoVet];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TypeError {
    /// From the project's root or the check's folder. Empty for an error in the checker's settings.
    pub file: String,
    /// Counted from 1, or 0 where there is none.
    pub line: usize,
    /// It holds no line number, so it stays the same when the code moves.
    pub message: String,
}

/// A command's words, and the folder that it runs in.
type Command<'a> = (Vec<String>, &'a Path);

trait TypeChecker: Sync {
    fn family(&self) -> Family;

    /// How its commands begin, in their plain spelling.
    fn leading_words(&self) -> &'static [&'static str];

    /// The commands that check a file and its users. Empty unless the project configures this checker.
    fn commands<'a>(&self, snapshot: &'a Snapshot, file: &'a Path) -> Vec<Command<'a>>;

    fn read(&self, output: &str) -> Vec<TypeError>;
}

impl Check {
    /// The type checkers for `target` that the project configures, and that are installed and allowed.
    pub fn type_checkers(snapshot: &Snapshot, target: &Source, allowed: &AllowList) -> Vec<Self> {
        let family = target.language.map(|language| language.family());
        let mut checks = Vec::new();
        for checker in CHECKERS.iter().filter(|checker| Some(checker.family()) == family) {
            for (words, folder) in checker.commands(snapshot, &target.path) {
                let check = Self::new(words, folder, snapshot, target);
                if allowed.covered_words(&check.invocation.words).is_some() && check.missing_program().is_none() {
                    checks.push(check);
                }
            }
        }
        checks
    }
}

impl TypeError {
    /// The errors of a run of one of [`Check::type_checkers`]. A failed run that names none is inconclusive.
    pub fn all_in(check: &Check, run: &Run) -> Result<Vec<Self>, Inconclusive> {
        let (code, words) = (exit_code(run)?, plain(&check.invocation.words));
        let output = Printed::of(run, &check.invocation.folder).output;
        let checker = CHECKERS.iter().find(|checker| words.starts_with(checker.leading_words()));
        let errors = checker.map(|checker| checker.read(&output)).unwrap_or_default();
        if errors.is_empty() && code != 0 {
            let last_line = tail(&output, 1).chars().take(120).collect();
            return Err(Inconclusive::FailedWithNoTests { program: check.invocation.words[0].clone(), last_line });
        }
        Ok(errors)
    }

    fn new(file: &str, line: usize, message: &str) -> Self {
        let file = file.replace('\\', "/");
        Self { file: file.trim_start_matches("./").to_owned(), line, message: without_places(message.trim()) }
    }
}

/// Takes the numbers out of `on line 3` and of `a.go:3:2`.
fn without_places(message: &str) -> String {
    let mut words: Vec<&str> = Vec::new();
    for word in message.split(' ') {
        let is_line = words.last().is_some_and(|last| last.trim_start_matches('(') == "line");
        if is_line && word.starts_with(|c: char| c.is_ascii_digit()) {
            words.push("N");
        } else if let Some(end) = [".go:", ".rs:", ".py:"].iter().find_map(|mark| word.find(mark)) {
            words.push(&word[..end + 3]);
        } else {
            words.push(word);
        }
    }
    words.join(" ")
}

/// The file, the line and the rest of each line such as `a.py:3:7: rest`.
fn placed_lines(output: &str) -> impl Iterator<Item = (&str, usize, &str)> {
    output.lines().filter_map(|line| {
        let (mut file, rest) = line.split_once(": ")?;
        let mut number = None;
        while let Some((before, Ok(found))) = file.rsplit_once(':').map(|(before, last)| (before, last.parse())) {
            (file, number) = (before, Some(found));
        }
        Some((file, number?, rest))
    })
}

/// A compiler reports a line once for each target that it is part of.
fn without_repeats(output: &str) -> String {
    let mut seen = HashSet::new();
    output.lines().filter(|line| seen.insert(*line)).flat_map(|line| [line, "\n"]).collect()
}

/// The nearest folder with one of these files that has its mark in it. The empty mark asks only for the file.
fn configured_in<'a>(snapshot: &Snapshot, file: &'a Path, marks: &[(&str, &str)]) -> Option<&'a Path> {
    let has = |path: &Path, mark: &str| path.is_file() && text_of(snapshot, path).contains(mark);
    around(snapshot, file.parent()?)
        .into_iter()
        .find(|folder| marks.iter().any(|(name, mark)| has(&folder.join(name), mark)))
}
