//! The tests of a Python package, of the project around it, and of the packages that depend on it.

use std::collections::BTreeSet;
use std::path::Path;

use seed_edit::Source;
use seed_edit::words::mentions;
use seed_grammars::Family;
use seed_workspace::Snapshot;

use super::Suite;
use crate::allow::AllowList;
use crate::check::Check;
use crate::packages::{PYTHON_MANIFESTS, around, names_package, packages_under, text_of, with_dependents};
use crate::pytest_config::{configures_pytest, pytest_settings};
use crate::runner::{Django, Pytest, Runner, Selection, owned};

pub(super) struct Python;

impl Suite for Python {
    fn family(&self) -> Family {
        Family::Python
    }

    fn checks(&self, snapshot: &Snapshot, target: &Source, _: &AllowList) -> Vec<Check> {
        let tests: Vec<_> = snapshot.source_files(Family::Python).filter(|file| pattern_of(file).is_some()).collect();
        let own = package_around(snapshot, &target.path);
        let mut checks = Vec::new();
        for package in affected(snapshot, own) {
            let mut own_tests = tests.clone();
            own_tests.retain(|test| package_around(snapshot, test) == package);
            if own_tests.is_empty() && !pytest_settings(snapshot, package).iter().any(|text| finds_more(text)) {
                continue;
            }
            for (words, folder) in commands(snapshot, package, &own_tests) {
                let mut check = Check::in_package(words, folder, snapshot, target);
                if package != own {
                    check.invocation.import_roots.extend([package.join("src"), package.to_owned()]);
                }
                checks.push(check);
            }
        }
        checks
    }
}

fn package_around<'p>(snapshot: &'p Snapshot, file: &'p Path) -> &'p Path {
    snapshot.nearest_with(file, &PYTHON_MANIFESTS).unwrap_or(snapshot.root())
}

fn affected<'p>(snapshot: &'p Snapshot, own: &'p Path) -> Vec<&'p Path> {
    let all = packages_under(snapshot, snapshot.root(), Family::Python, &PYTHON_MANIFESTS);
    let manifest = |folder: &Path| text_of(snapshot, &folder.join("pyproject.toml"));
    let needs = |one: &Path, other: &Path| names_package(&manifest(one), &manifest(other), "[project]");
    let mut packages = with_dependents(own, &all, needs);
    for outer in around(snapshot, own) {
        if (all.contains(&outer) || outer == snapshot.root()) && !packages.contains(&outer) {
            packages.push(outer);
        }
    }
    packages
}

/// The pattern by which discovery finds a file, if it is a test file.
fn pattern_of(file: &Path) -> Option<&'static str> {
    let stem = file.file_stem()?.to_str()?;
    if stem.starts_with("test_") || stem == "tests" || stem == "test" {
        Some("test*.py")
    } else if stem.ends_with("_test") {
        Some("*_test.py")
    } else {
        None
    }
}

/// Whether pytest is set to collect more than the usual test files.
fn finds_more(settings: &str) -> bool {
    settings.contains("--doctest-") || settings.contains("python_files")
}

/// Each command, with the folder that it runs in.
fn commands<'p>(snapshot: &Snapshot, package: &'p Path, tests: &[&'p Path]) -> Vec<(Vec<String>, &'p Path)> {
    let selection = Selection { root: snapshot.root(), package, target: package, files: &[] };
    let needs_pytest = |test: &&Path| {
        let text = text_of(snapshot, test);
        let has_plain_class = text.lines().any(|line| line.starts_with("class Test") && !line.contains('('));
        mentions(&text, "pytest") || has_plain_class || text.lines().any(|line| line.starts_with("def test"))
    };
    let sites: BTreeSet<_> = tests.iter().filter_map(|test| Django::folder_of(snapshot, test)).collect();
    if let Some(site) = sites.iter().find(|site| **site != package && configures_pytest(snapshot, site)) {
        return vec![(owned(Pytest.launch(&selection)), site)];
    }
    let is_configured = configures_pytest(snapshot, package);
    let mut commands = Vec::new();
    if !is_configured {
        commands.extend(sites.iter().map(|site| (owned(Django.leading_words()), *site)));
    }
    if is_configured || tests.iter().any(needs_pytest) {
        commands.push((owned(Pytest.launch(&selection)), package));
        return commands;
    }
    // Discovery enters only packages, so each other folder of tests needs a run of its own.
    let mut starts = BTreeSet::new();
    for test in tests.iter().filter(|test| !sites.iter().any(|site| test.starts_with(site))) {
        let is_start = |folder: &&Path| *folder == package || !folder.join("__init__.py").is_file();
        starts.extend(test.ancestors().skip(1).find(is_start).zip(pattern_of(test)));
    }
    for (start, pattern) in starts {
        let mut words = owned(&["python", "-m", "unittest", "discover"]);
        if start != package {
            words.extend(["-s".to_owned(), selection.argument_for(start)]);
        }
        if pattern != "test*.py" {
            words.extend(owned(&["-p", pattern]));
        }
        commands.push((words, package));
    }
    commands
}
