//! `cargo check`, read from its short messages.

use std::path::Path;

use seed_grammars::Family;
use seed_workspace::Snapshot;

use super::{Command, TypeChecker, TypeError, placed_lines, without_repeats};
use crate::packages::affected_crates;
use crate::runner::owned;

pub(super) struct CargoCheck;

impl TypeChecker for CargoCheck {
    fn family(&self) -> Family {
        Family::Rust
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["cargo", "check"]
    }

    fn commands<'a>(&self, snapshot: &'a Snapshot, file: &'a Path) -> Vec<Command<'a>> {
        let words = owned(&["cargo", "check", "--all-targets", "--message-format=short"]);
        affected_crates(snapshot, file).into_iter().map(|folder| (words.clone(), folder)).collect()
    }

    fn read(&self, output: &str) -> Vec<TypeError> {
        let output = without_repeats(output);
        let errors = placed_lines(&output).filter(|(_, _, rest)| rest.starts_with("error"));
        errors.map(|(file, line, rest)| TypeError::new(file, line, rest)).collect()
    }
}
