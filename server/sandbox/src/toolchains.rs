//! The parts of the user's own folders that compilers and interpreters need.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use seed_workspace::resolve_links;

/// Inside the home folder.
const TOOLCHAINS: [&str; 14] = [
    ".rustup",
    ".cargo/bin",
    ".cargo/config.toml",
    ".pyenv",
    ".nvm",
    ".asdf",
    ".volta",
    ".tool-versions",
    ".local/lib",
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".local/share/mise",
    ".local/share/pipx",
    ".local/share/fnm",
];
const TOOLCHAIN_VARIABLES: [&str; 5] = ["RUSTUP_HOME", "GOROOT", "VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME"];
/// A build may write to these, and what it writes is thrown away.
const CACHES: [&str; 4] = [".cargo/registry", ".cargo/git", ".cache/go-build", "go/pkg/mod"];
const CACHE_VARIABLES: [&str; 3] = ["CARGO_TARGET_DIR", "GOCACHE", "GOMODCACHE"];

pub(crate) fn folder_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// The folders to show read-only. `programs` are the folders of the programs that will run.
pub(crate) fn toolchains(home: &Path, programs: &[PathBuf]) -> Vec<PathBuf> {
    // A `bin` folder needs the `lib` beside it, but these hold much else.
    let is_shared = |prefix: &Path| [".local", ".cargo", "go"].iter().any(|name| prefix == home.join(name));
    let prefixes = programs.iter().filter(|folder| folder.file_name() == Some(OsStr::new("bin")));
    let prefixes = prefixes.filter_map(|folder| folder.parent());
    let prefixes = prefixes.filter(|prefix| prefix.join("lib").is_dir() && !is_shared(prefix));
    // A version manager's shims call the manager, which is beside them.
    let managers = programs.iter().filter(|folder| folder.ends_with("shims")).filter_map(|folder| folder.parent());
    let cargo = folder_in("CARGO_HOME").map(|cargo| cargo.join("config.toml"));
    (programs.iter().cloned())
        .chain(prefixes.chain(managers).map(Path::to_owned))
        .chain(TOOLCHAINS.iter().map(|name| home.join(name)))
        .chain(TOOLCHAIN_VARIABLES.into_iter().filter_map(folder_in).chain(cargo))
        .filter(|path| path.exists())
        .flat_map(|path| [resolve_links(&path), path])
        .collect()
}

/// The caches outside the project that a build writes to.
pub(crate) fn build_caches(home: &Path, root: &Path) -> Vec<PathBuf> {
    let mut caches: Vec<_> = CACHES.iter().map(|name| home.join(name)).collect();
    caches.extend(CACHE_VARIABLES.into_iter().filter_map(folder_in));
    if let Some(cargo) = folder_in("CARGO_HOME") {
        caches.extend([cargo.join("registry"), cargo.join("git")]);
    }
    let caches = caches.iter().map(|cache| resolve_links(cache));
    caches.filter(|cache| cache.is_dir() && !cache.starts_with(root) && !home.starts_with(cache)).collect()
}
