//! Bubblewrap: the machine read-only, the user's own folders hidden, and a network and processes of its own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use seed_workspace::process::{find_program, search_path};
use seed_workspace::resolve_links;

use super::mounts::Mounts;
use crate::Unavailable;
use crate::reach::Reach;
use crate::toolchains::{build_caches, folder_in};
use crate::view::overlay::Overlay;

pub(super) fn find() -> Result<PathBuf, Unavailable> {
    find_program("bwrap", &search_path(), Path::new("/")).ok_or(Unavailable::NotInstalled)
}

/// The list is empty if `root` holds the home folder or the scratch folders, to which a command must be able to write.
pub(crate) fn read_only(bwrap: &Path, root: &Path) -> Vec<OsString> {
    let needed = std::env::home_dir().into_iter().chain([std::env::temp_dir()]);
    if needed.map(|folder| resolve_links(&folder)).any(|folder| folder.starts_with(root)) {
        return Vec::new();
    }
    let mut words: Vec<OsString> = vec![bwrap.into()];
    words.extend(["--dev-bind", "/", "/", "--ro-bind"].map(OsString::from));
    words.extend([root.into(), root.into(), "--".into()]);
    words
}

pub(super) fn command(bwrap: &Path, folder: &Path, reach: &Reach, overlay: Option<&Overlay>) -> Command {
    let mut command = Command::new(bwrap);
    command.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
    command.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
    let mut add = |option: &str, paths: &[&Path]| {
        command.arg(option).args(paths);
    };
    if reach.has_network {
        add("--share-net", &[]);
    }
    for folder in &reach.hidden {
        add("--tmpfs", &[folder]);
    }
    let mounts = Mounts::read();
    for path in &reach.shown {
        let real = resolve_links(path);
        let is_hidden = reach.is_hidden(path);
        // The system's own folders hold no sockets, and a link's target is in the list too.
        if !is_hidden && (real != *path || path.starts_with("/usr") && !path.starts_with("/usr/local")) {
            continue;
        }
        // A read-only mount still lets a command connect to a socket in it. An overlay does not.
        if real.is_dir() && mounts.can_overlay(&real) {
            add("--overlay-src", &[&real]);
            add("--tmp-overlay", &[path]);
        } else if is_hidden {
            add("--ro-bind", &[path, path]);
        }
    }
    for path in reach.granted.iter().filter(|path| reach.is_hidden(path)) {
        add("--ro-bind", &[path, path]);
    }
    for cache in build_caches(&std::env::home_dir().unwrap_or_default(), overlay.map_or(folder, |it| &it.root)) {
        add("--overlay-src", &[&cache]);
        add("--tmp-overlay", &[&cache]);
    }
    if let Some(keys) = folder_in("CARGO_HOME").map(|cargo| resolve_links(&cargo.join("credentials.toml")))
        && keys.is_file()
    {
        add("--ro-bind", &[Path::new("/dev/null"), &keys]);
    }
    for path in &reach.writable {
        add("--bind", &[path, path]);
    }
    if let Some(Overlay { root, upper, work }) = overlay {
        add("--overlay-src", &[root]);
        add("--overlay", &[upper, work, root]);
    }
    add("--chdir", &[folder]);
    command
}
