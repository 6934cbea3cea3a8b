//! The tests of a Go module, and of the project's modules that need it.

use seed_edit::Source;
use seed_grammars::Family;
use seed_workspace::Snapshot;

use super::Suite;
use crate::allow::AllowList;
use crate::check::Check;
use crate::packages::{affected_go_modules, test_files};
use crate::runner::owned;

pub(super) struct Go;

impl Suite for Go {
    fn family(&self) -> Family {
        Family::Go
    }

    fn checks(&self, snapshot: &Snapshot, target: &Source, _: &AllowList) -> Vec<Check> {
        let tests = test_files(snapshot, Family::Go);
        let mut modules = affected_go_modules(snapshot, &target.path);
        modules.retain(|folder| tests.iter().any(|test| test.starts_with(folder)));
        modules
            .into_iter()
            .map(|folder| Check::in_package(owned(&["go", "test", "./..."]), folder, snapshot, target))
            .collect()
    }
}
