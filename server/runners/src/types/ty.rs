//! ty, read from its concise output.

use std::path::Path;

use seed_grammars::Family;
use seed_workspace::Snapshot;

use super::{Command, TypeChecker, TypeError, configured_in, placed_lines};
use crate::runner::owned;

pub(super) struct Ty;

impl TypeChecker for Ty {
    fn family(&self) -> Family {
        Family::Python
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["ty"]
    }

    fn commands<'a>(&self, snapshot: &'a Snapshot, file: &'a Path) -> Vec<Command<'a>> {
        let folder = configured_in(
            snapshot,
            file,
            &[("ty.toml", ""), ("pyproject.toml", "[tool.ty]"), ("pyproject.toml", "[tool.ty.")],
        );
        Vec::from_iter(folder.map(|folder| (owned(&["ty", "check", "--output-format=concise"]), folder)))
    }

    fn read(&self, output: &str) -> Vec<TypeError> {
        let errors = placed_lines(output).filter(|(_, _, rest)| rest.starts_with("error"));
        errors.map(|(file, line, rest)| TypeError::new(file, line, rest)).collect()
    }
}
