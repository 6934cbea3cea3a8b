//! Bubblewrap: the machine read-only, the user's own folders hidden, and the project under an overlay.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use seed_protocol::Result;
use seed_workspace::process::{find_program, search_path};
use seed_workspace::resolve_links;
use seed_workspace::scratch::{self, Layer, Scratch};

use seed_settings::{SandboxSettings, Settings};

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
/// What is shown again of the home folder.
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

#[derive(Debug)]
pub struct Sandbox {
    bwrap: PathBuf,
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

impl Sandbox {
    /// The sandbox, or why there is none.
    pub fn find(settings: &Settings) -> Result<&'static Self, String> {
        static FOUND: OnceLock<Sandbox> = OnceLock::new();
        if settings.sandbox.as_ref().is_some_and(|sandbox| sandbox.enabled == Some(false)) {
            return Err("`sandbox.enabled` is false".into());
        }
        FOUND.get().map_or_else(|| Self::probe().map(|found| FOUND.get_or_init(|| found)), Ok)
    }

    pub fn describe(settings: &Settings) -> String {
        Self::find(settings).map_or_else(|reason| format!("none, since {reason}"), |_| "bubblewrap".into())
    }

    /// Runs a real overlay, since an old bubblewrap, the kernel and a container can each forbid one.
    fn probe() -> Result<Self, String> {
        if !cfg!(target_os = "linux") {
            return Err("it needs Linux".into());
        }
        let program = |name: &str| find_program(name, &search_path(), Path::new("/"));
        let sandbox = Self { bwrap: program("bwrap").ok_or("bubblewrap is not installed")? };
        let attempt = || {
            let scratch = Scratch::new()?;
            let root = scratch.folder("project")?;
            let mut command = sandbox.command(&root, &Layer::new(), &scratch, &[], &SandboxSettings::default())?;
            command.arg("/bin/sh").args(["-c", ":"]).stdin(Stdio::null()).output().map_err(scratch::failed)
        };
        let output = attempt().map_err(|error| error.message)?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        match complaint.lines().next().unwrap_or_default() {
            _ if output.status.success() => Ok(sandbox),
            line if line.contains("Unknown option") => Err("overlays need bubblewrap 0.11 or newer".into()),
            line => Err(format!("bubblewrap cannot start here ({line})")),
        }
    }

    /// The words before a command that leave it all of the machine, but for writing to `root`. There are none where
    /// the command needs to write there: for a root that holds the home folder, or the scratch folders.
    pub(crate) fn read_only(&self, root: &Path) -> Vec<OsString> {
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
    pub(super) fn command(
        &self,
        root: &Path,
        layer: &Layer,
        scratch: &Scratch,
        programs: &[PathBuf],
        settings: &SandboxSettings,
    ) -> Result<Command> {
        let (upper, work) = (scratch.folder("upper")?, scratch.folder("work")?);
        scratch::lay(layer, root, &upper, &whiteout)?;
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
        shown.extend(settings.readable().iter().map(|path| resolve_links(&home.join(path.trim_start_matches("~/")))));
        if settings.network == Some(true) {
            add("--share-net", &[]);
            shown.push(resolve_links(Path::new("/etc/resolv.conf")));
        }
        for path in shown.iter().filter(|path| hidden.iter().any(|folder| path.starts_with(folder))) {
            add("--ro-bind", &[path, path]);
        }
        let cargo = folder_in("CARGO_HOME").map(|cargo| [cargo.join("registry"), cargo.join("git")]);
        let caches = CACHES.iter().map(|name| home.join(name)).chain(CACHE_VARIABLES.into_iter().filter_map(folder_in));
        let caches = caches.chain(cargo.into_iter().flatten()).map(|cache| resolve_links(&cache));
        for cache in caches.filter(|cache| cache.is_dir() && !cache.starts_with(root) && !home.starts_with(cache)) {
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

fn toolchains(home: &Path, programs: &[PathBuf]) -> Vec<PathBuf> {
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
