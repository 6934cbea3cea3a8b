//! Knows folders of dependencies, and those that a project links to from outside.

use std::path::{Path, PathBuf};

use seed_workspace::resolve_links;

use super::git::Repository;

pub(super) const NODE_MODULES: &str = "node_modules";

/// A virtual environment of Python or conda.
pub(super) fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file() || folder.join("conda-meta").is_dir()
}

/// The folder that a link needs in order to work, if `target` is a dependency. Any other link must open nothing, or
/// a project could point one at the user's keys.
pub(super) fn needed_for(link: &Path, target: &Path) -> Option<PathBuf> {
    let is_in_packages = link.iter().any(|part| part == NODE_MODULES);
    if is_in_packages && let Some(packages) = target.ancestors().filter(|it| it.ends_with(NODE_MODULES)).last() {
        Some(packages.to_owned())
    } else if is_environment(target) || is_in_packages && target.join("package.json").is_file() {
        Some(target.to_owned())
    } else {
        None
    }
}

/// The dependencies and the repository outside `root` that a command in `folder` reaches through links.
pub(crate) fn linked_from(root: &Path, folder: &Path) -> Vec<PathBuf> {
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found = Vec::new();
    for folder in folder.ancestors().take_while(|above| above.starts_with(root)) {
        let mut links: Vec<_> = entries(folder).collect();
        for package in entries(&folder.join(NODE_MODULES)) {
            if package.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"@")) {
                links.extend(entries(&package));
            }
            links.push(package);
        }
        links.retain(|path| path.is_symlink());
        found.extend(links.iter().filter_map(|link| needed_for(link, &resolve_links(link))));
        found.extend(Repository::at(&folder.join(".git")).into_iter().flat_map(|git| [git.own, git.common]));
    }
    found.retain(|path| !path.starts_with(root));
    found
}
