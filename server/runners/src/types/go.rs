//! `go vet`, which also reports what does not compile.

use std::path::Path;

use seed_grammars::Family;
use seed_workspace::Snapshot;

use super::{Command, TypeChecker, TypeError, placed_lines, without_repeats};
use crate::packages::affected_go_modules;
use crate::runner::owned;

pub(super) struct GoVet;

impl TypeChecker for GoVet {
    fn family(&self) -> Family {
        Family::Go
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["go", "vet"]
    }

    fn commands<'a>(&self, snapshot: &'a Snapshot, file: &'a Path) -> Vec<Command<'a>> {
        affected_go_modules(snapshot, file).into_iter().map(|folder| (owned(&["go", "vet", "./..."]), folder)).collect()
    }

    fn read(&self, output: &str) -> Vec<TypeError> {
        let output = without_repeats(&format!("\n{output}").replace("\nvet: ", "\n"));
        let errors = placed_lines(&output).filter(|(file, _, _)| !file.starts_with(char::is_whitespace));
        errors.map(|(file, line, rest)| TypeError::new(file, line, rest)).collect()
    }
}
