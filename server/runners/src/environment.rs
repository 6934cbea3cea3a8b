//! Where a package's programs and modules are found.

use std::path::{Path, PathBuf};

use seed_workspace::process::search_path;

/// Python must print any text, and leave no compiled files behind.
pub(crate) const PYTHON_VARIABLES: [(&str, &str); 2] = [("PYTHONUTF8", "1"), ("PYTHONDONTWRITEBYTECODE", "1")];

/// The virtual environment of a package: its own, or else the active one.
pub fn virtual_environment(root: &Path, package: &Path) -> Option<PathBuf> {
    let around = package.ancestors().take_while(|folder| folder.starts_with(root));
    let own = around.flat_map(|folder| [".venv", "venv"].map(|name| folder.join(name)));
    let named = ["UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV"].into_iter().filter_map(std::env::var_os);
    own.chain(named.map(|name| package.join(name))).find(|folder| folder.join("pyvenv.cfg").is_file())
}

/// The folders of a package's own programs, and then those of `PATH`.
pub(crate) fn program_folders(root: &Path, package: &Path) -> Vec<PathBuf> {
    let scripts = if cfg!(windows) { "Scripts" } else { "bin" };
    let mut folders = Vec::from_iter(virtual_environment(root, package).map(|folder| folder.join(scripts)));
    let around = package.ancestors().take_while(|folder| folder.starts_with(root));
    folders.extend(around.map(|folder| folder.join("node_modules/.bin")));
    folders.retain(|folder| folder.is_dir());
    folders.extend(search_path());
    folders
}

/// The folders from which Python can import `file`.
pub(crate) fn import_roots(root: &Path, package: &Path, file: &Path) -> Vec<PathBuf> {
    let mut roots = vec![package.to_owned()];
    if file.starts_with(package.join("src")) {
        roots.insert(0, package.join("src"));
    }
    let packages = file.ancestors().skip(1).take_while(|folder| folder.join("__init__.py").exists());
    roots.extend(packages.last().and_then(Path::parent).filter(|folder| folder.starts_with(root)).map(Path::to_owned));
    roots
}
