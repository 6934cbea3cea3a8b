//! The tests of a crate, and of the members of its workspace that depend on it.

use std::path::Path;

use seed_edit::Source;
use seed_grammars::Family;
use seed_workspace::Snapshot;

use super::Suite;
use crate::allow::AllowList;
use crate::check::Check;
use crate::packages::{affected_crates, text_of};
use crate::runner::owned;

const SIGNS_OF_TESTS: [&str; 5] = ["#[test", "test]", "(test", "```", "include_str!"];

pub(super) struct Cargo;

impl Suite for Cargo {
    fn family(&self) -> Family {
        Family::Rust
    }

    fn checks(&self, snapshot: &Snapshot, target: &Source, _: &AllowList) -> Vec<Check> {
        let has_sign = |text: &str| SIGNS_OF_TESTS.iter().any(|sign| text.contains(sign));
        let has_tests = |folder: &Path| {
            let mut files = snapshot.source_files(Family::Rust).filter(|file| file.starts_with(folder));
            folder.join("tests").is_dir()
                || has_sign(&target.text)
                || files.any(|file| has_sign(&text_of(snapshot, file)))
        };
        let crates = affected_crates(snapshot, &target.path).into_iter().filter(|folder| has_tests(folder));
        crates.map(|folder| Check::in_package(owned(&["cargo", "test"]), folder, snapshot, target)).collect()
    }
}
