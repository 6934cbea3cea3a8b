//! The whole suite, as the project's own command would run it. A new language is a file here, and an entry in [`SUITES`].

mod cargo;
mod go;
mod npm;
mod python;

use seed_edit::Source;
use seed_grammars::Family;
use seed_workspace::Snapshot;

use crate::allow::AllowList;
use crate::check::Check;

const SUITES: [&dyn Suite; 4] = [&python::Python, &npm::Npm, &cargo::Cargo, &go::Go];

trait Suite: Sync {
    fn family(&self) -> Family;

    /// The commands for every test that a change to `target` can break.
    fn checks(&self, snapshot: &Snapshot, target: &Source, allowed: &AllowList) -> Vec<Check>;
}

impl Check {
    /// The allowed commands that run every test which a change to `target` can break. Empty if there are no tests.
    pub fn suites(snapshot: &Snapshot, target: &Source, allowed: &AllowList) -> Vec<Self> {
        let family = target.language.map(|language| language.family());
        // Any language's tests may read a file that is not code, or build one that has no runner of its own.
        let is_foreign = !SUITES.iter().any(|suite| Some(suite.family()) == family);
        let mut checks = Vec::new();
        for suite in SUITES.iter().filter(|suite| is_foreign || Some(suite.family()) == family) {
            for check in suite.checks(snapshot, target, allowed) {
                if allowed.covered_words(&check.invocation.words).is_some() && !checks.contains(&check) {
                    checks.push(check);
                }
            }
        }
        checks
    }
}
