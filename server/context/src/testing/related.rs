//! The existing tests that a change to some code could break.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use seed_edit::check::is_test_path;
use seed_edit::sabotage::functions_in;
use seed_edit::words::mentions;
use seed_edit::{Files as _, Source};
use seed_workspace::Snapshot;

use super::{Subject, conventions_of, stem};
use crate::{Graph, Scope};

/// More would turn a check of one edit into a run of the whole suite.
const MAX_FILES: usize = 6;
const MAX_FUNCTIONS: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RelatedTests {
    pub framework: String,
    /// The likeliest first. Cargo and Go find a package's tests by themselves.
    pub files: Vec<PathBuf>,
}

/// The folder of the nearest manifest, where a file's tests run.
pub fn package_of<'a>(snapshot: &'a Snapshot, file: &'a Source) -> &'a Path {
    let manifests = file.language.map(|language| conventions_of(language.family()).manifests()).unwrap_or_default();
    snapshot.nearest_with(&file.path, manifests).unwrap_or(snapshot.root())
}

/// The framework that the tests of a file use.
pub fn framework_of(snapshot: &Snapshot, file: &Source) -> Option<&'static str> {
    usual_place(snapshot, file).map(|(_, framework)| framework)
}

fn usual_place(snapshot: &Snapshot, file: &Source) -> Option<(PathBuf, &'static str)> {
    let parsed = file.parsed()?;
    let subject = Subject { snapshot, path: &file.path, parsed, names: Vec::new(), function: None };
    Some(conventions_of(parsed.language.family()).locate(&subject))
}

impl RelatedTests {
    /// `changed` are the places in `file` that a change touches.
    pub fn of(snapshot: &Snapshot, file: &Arc<Source>, changed: &[Range<usize>]) -> Option<Self> {
        let (parsed, (usual, framework)) = file.parsed().zip(usual_place(snapshot, file))?;
        let family = parsed.language.family();
        let conventions = conventions_of(family);
        if conventions.runs_whole_packages() {
            return Some(Self { framework: framework.into(), files: vec![file.path.clone()] });
        }
        let package = package_of(snapshot, file);
        let is_test = |path: &Path| {
            path.starts_with(package)
                && is_test_path(&snapshot.name(path))
                && !conventions.is_helper(path)
                && snapshot.get(path).is_some()
        };
        let module = match stem(&file.path) {
            "__init__" | "index" => stem(file.path.parent()?),
            own => own,
        };
        let module = seed_edit::words::words(module).last().unwrap_or(module);
        let mentioning = |word: &str| {
            let mut paths = snapshot.files_mentioning(family, word);
            paths.retain(|path| is_test_path(&snapshot.name(path)));
            paths.sort_by_cached_key(|path| crate::paths::distance(&file.path, path));
            paths
        };
        let (mut direct, mut indirect) = (vec![file.path.clone(), usual], Vec::new());
        for (path, function) in functions_in(&parsed, changed).into_iter().take(MAX_FUNCTIONS) {
            let name = path[path.len() - 1];
            for caller in Graph::of(snapshot, &Scope::of(file, function.range, Some(name))).callers {
                direct.push(caller.file.path.clone());
                indirect.extend(usual_place(snapshot, &caller.file).map(|(path, _)| path));
            }
            let knows_it = |test: &&Path| {
                snapshot.get(test).is_some_and(|test| mentions(&test.text, module) && mentions(&test.text, path[0]))
            };
            direct.extend(mentioning(name).into_iter().filter(knows_it).take(MAX_FILES).map(Path::to_owned));
        }
        direct.extend(indirect);
        if !direct.iter().any(|path| is_test(path)) {
            direct = mentioning(module).into_iter().map(Path::to_owned).collect();
        }
        let mut files = Vec::new();
        for path in direct {
            if files.len() < MAX_FILES && !files.contains(&path) && is_test(&path) {
                files.push(path);
            }
        }
        Some(Self { framework: framework.into(), files })
    }
}
