//! Bubblewrap: the machine read-only, the user's own folders hidden, and the project under an overlay.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use seed_protocol::{Error, Result};
use seed_workspace::process::{find_program, search_path};
use seed_workspace::resolve_links;
use seed_workspace::scratch::{self, Layer, Scratch};

use crate::Options;
use crate::layer::lay;
use crate::toolchains::{build_caches, folder_in, toolchains};

/// Where credentials and sockets are, beside the home folder.
const HIDDEN: [&str; 8] = ["/tmp", "/var/tmp", "/run", "/home", "/root", "/mnt", "/media", "/var/snap"];
const HIDDEN_VARIABLES: [&str; 9] = [
    "HOME",
    "TMPDIR",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "XDG_RUNTIME_DIR",
    "GNUPGHOME",
    "DOCKER_CONFIG",
];
#[derive(Debug)]
pub struct Sandbox {
    bwrap: PathBuf,
}

/// Why there is no sandbox, as a clause.
#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    #[error("`sandbox.enabled` is false")]
    Disabled,
    #[error("it needs Linux")]
    NotLinux,
    #[error("bubblewrap is not installed")]
    NotInstalled,
    #[error("overlays need bubblewrap 0.11 or newer")]
    TooOld,
    #[error("bubblewrap cannot start here ({complaint})")]
    Forbidden { complaint: String },
    #[error(transparent)]
    Scratch(#[from] Error),
}

impl Sandbox {
    pub fn find(options: &Options) -> Result<&'static Self, Unavailable> {
        static FOUND: OnceLock<Sandbox> = OnceLock::new();
        if options.is_disabled {
            return Err(Unavailable::Disabled);
        }
        if let Some(found) = FOUND.get() {
            return Ok(found);
        }
        let found = Self::probe().inspect_err(|reason| tracing::debug!(%reason, "no sandbox"))?;
        Ok(FOUND.get_or_init(|| found))
    }

    pub fn describe(options: &Options) -> String {
        match Self::find(options) {
            Ok(_) => "bubblewrap".into(),
            Err(reason) => format!("none, since {reason}"),
        }
    }

    /// Runs a real overlay, since an old bubblewrap, the kernel and a container can each forbid one.
    fn probe() -> Result<Self, Unavailable> {
        if !cfg!(target_os = "linux") {
            return Err(Unavailable::NotLinux);
        }
        let bwrap = find_program("bwrap", &search_path(), Path::new("/")).ok_or(Unavailable::NotInstalled)?;
        let (sandbox, scratch) = (Self { bwrap }, Scratch::new()?);
        let root = scratch.folder("project")?;
        let mut command = sandbox.command(&root, &Layer::new(), &scratch, &[], &Options::default())?;
        let output = command.args(["/bin/sh", "-c", ":"]).stdin(Stdio::null()).output().map_err(scratch::failed)?;
        if output.status.success() {
            return Ok(sandbox);
        }
        let complaint = String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().to_owned();
        Err(if complaint.contains("Unknown option") {
            Unavailable::TooOld
        } else {
            Unavailable::Forbidden { complaint }
        })
    }

    /// The words to put before a command so that it can do anything but write to `root`. The list is empty if `root`
    /// holds the home folder or the scratch folders, to which a command must be able to write.
    pub fn read_only(&self, root: &Path) -> Vec<OsString> {
        let needed = std::env::home_dir().into_iter().chain([std::env::temp_dir()]);
        if needed.map(|folder| resolve_links(&folder)).any(|folder| folder.starts_with(root)) {
            return Vec::new();
        }
        let mut words: Vec<OsString> = vec![self.bwrap.clone().into()];
        words.extend(["--dev-bind", "/", "/", "--ro-bind"].map(OsString::from));
        words.extend([root.into(), root.into(), "--".into()]);
        words
    }

    /// Bubblewrap with its mounts. `programs` are the folders of the programs that will run.
    pub(crate) fn command(
        &self,
        root: &Path,
        layer: &Layer,
        scratch: &Scratch,
        programs: &[PathBuf],
        options: &Options,
    ) -> Result<Command> {
        let (upper, work) = (scratch.folder("upper")?, scratch.folder("work")?);
        lay(layer, root, &upper, &whiteout)?;
        let mut command = Command::new(&self.bwrap);
        command.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
        command.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
        let mut add = |option: &str, paths: &[&Path]| {
            command.arg(option).args(paths);
        };

        let hidden = HIDDEN.iter().map(PathBuf::from).chain(HIDDEN_VARIABLES.into_iter().filter_map(folder_in));
        let mut hidden: Vec<_> = hidden.map(|folder| resolve_links(&folder)).collect();
        hidden.retain(|folder| folder.is_dir() && folder.parent().is_some());
        hidden.sort();
        hidden.dedup();
        hidden.iter().for_each(|folder| add("--tmpfs", &[folder]));

        let home = std::env::home_dir().unwrap_or_default();
        let mut shown = toolchains(&home, programs);
        shown.retain(|path| !hidden.iter().any(|folder| folder.starts_with(path)));
        shown.sort();
        shown.dedup_by(|inner, outer| inner.starts_with(&*outer));
        shown.extend(options.readable.iter().map(|path| resolve_links(&home.join(path.trim_start_matches("~/")))));
        if options.has_network {
            add("--share-net", &[]);
            shown.push(resolve_links(Path::new("/etc/resolv.conf")));
        }
        for path in shown.iter().filter(|path| hidden.iter().any(|folder| path.starts_with(folder))) {
            add("--ro-bind", &[path, path]);
        }
        for cache in build_caches(&home, root) {
            add("--overlay-src", &[&cache]);
            add("--tmp-overlay", &[&cache]);
        }
        let keys = folder_in("CARGO_HOME").map(|cargo| resolve_links(&cargo.join("credentials.toml")));
        keys.filter(|file| file.is_file()).iter().for_each(|file| add("--ro-bind", &[Path::new("/dev/null"), file]));

        add("--overlay-src", &[root]);
        add("--overlay", &[&upper, &work, root]);
        Ok(command)
    }
}

/// What an overlay reads as a deleted file.
#[cfg(target_os = "linux")]
fn whiteout(path: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, FileType, Mode, mknodat};
    Ok(mknodat(CWD, path, FileType::CharacterDevice, Mode::empty(), 0)?)
}

#[cfg(not(target_os = "linux"))]
fn whiteout(_: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
