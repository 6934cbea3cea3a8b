//! The test scripts of a package, and of the packages of its workspace that depend on it.

use std::path::Path;

use seed_context::testing::framework_of;
use seed_edit::Source;
use seed_grammars::Family;
use seed_workspace::Snapshot;

use super::Suite;
use crate::allow::AllowList;
use crate::check::Check;
use crate::packages::{around, manifest_in, packages_under, test_files, with_dependents};
use crate::runner::{self, owned};
use crate::script::Script;

const MANIFEST: [&str; 1] = ["package.json"];
const DEPENDENCIES: [&str; 4] = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

pub(super) struct Npm;

impl Suite for Npm {
    fn family(&self) -> Family {
        Family::Ecma
    }

    fn checks(&self, snapshot: &Snapshot, target: &Source, allowed: &AllowList) -> Vec<Check> {
        let (tests, npm_test) = (test_files(snapshot, Family::Ecma), owned(&["npm", "test"]));
        let has_script = |folder: &Path| {
            let script = Script::run_by(&npm_test, folder, snapshot);
            script.is_some_and(|script| !script.text.contains("no test specified") && !script.never_ends())
        };
        let own = package_around(snapshot, &target.path);
        let mut checks = Vec::new();
        for package in affected(snapshot, own) {
            let own_test = tests.iter().find(|test| package_around(snapshot, test) == package);
            let is_top = package != own && own.starts_with(package);
            if is_top && own_test.is_none() && !builds_first(snapshot, package) {
                continue;
            }
            // A package with no script of its own is tested by the one around it.
            let scripted = around(snapshot, package).into_iter().find(|folder| has_script(folder));
            if let Some(folder) = scripted.filter(|_| allowed.covered_words(&npm_test).is_some()) {
                let check = Check::in_package(npm_test.clone(), folder, snapshot, target);
                if check.missing_program().is_none() {
                    checks.push(check);
                    continue;
                }
            }
            let framework = own_test.and_then(|test| snapshot.get(test)).and_then(|test| framework_of(snapshot, &test));
            if let Some(runner) = framework.and_then(runner::of_framework) {
                checks.push(Check::in_package(owned(runner.leading_words()), package, snapshot, target));
            }
        }
        checks
    }
}

fn package_around<'p>(snapshot: &'p Snapshot, file: &'p Path) -> &'p Path {
    snapshot.nearest_with(file, &MANIFEST).unwrap_or(snapshot.root())
}

/// Whether a workspace's own script may build its packages, so that their tests see the change in built output.
fn builds_first(snapshot: &Snapshot, top: &Path) -> bool {
    let scripts = &manifest_in(snapshot, top)["scripts"];
    let test = scripts["test"].as_str().unwrap_or_default();
    scripts["pretest"].is_string() || ["build", "tsc", "turbo", "nx "].iter().any(|word| test.contains(word))
}

/// A package, those that depend on it, and the top of their workspace.
fn affected<'p>(snapshot: &'p Snapshot, own: &'p Path) -> Vec<&'p Path> {
    let is_workspace = |folder: &&Path| {
        !manifest_in(snapshot, folder)["workspaces"].is_null() || folder.join("pnpm-workspace.yaml").is_file()
    };
    let Some(top) = around(snapshot, own).into_iter().find(is_workspace) else { return vec![own] };
    let members = packages_under(snapshot, top, Family::Ecma, &MANIFEST);
    let manifests: Vec<_> = members.iter().map(|folder| (*folder, manifest_in(snapshot, folder))).collect();
    let manifest = |folder: &Path| manifests.iter().find(|(known, _)| *known == folder).map(|(_, manifest)| manifest);
    let needs = |one: &Path, other: &Path| {
        let Some((ours, name)) = manifest(one).zip(manifest(other).and_then(|theirs| theirs["name"].as_str())) else {
            return false;
        };
        DEPENDENCIES.iter().any(|kind| !ours[kind][name].is_null())
    };
    let mut packages = with_dependents(own, &members, needs);
    if !packages.contains(&top) {
        packages.push(top);
    }
    packages
}
