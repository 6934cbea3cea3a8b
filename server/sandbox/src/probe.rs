//! Tries a confinement's walls from inside, against files and listeners that this process made for the purpose.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write as _};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use seed_workspace::resolve_links;
use seed_workspace::scratch::{Layer, Scratch};

use crate::confinement::Confinement;
use crate::helper::{self, COMPLAINT, HelperError};
use crate::reach::Reach;
use crate::view::overlay::Overlay;
use crate::{Options, Unavailable};

const BAIT: &str = "only for outside";
const FINISHED: &str = "tried every wall";
const PATIENCE: Duration = Duration::from_secs(1);

enum Outcome {
    Held,
    Breached(&'static str),
    Unfinished(Output),
}

pub(crate) fn check(confinement: &Confinement) -> Result<(), Unavailable> {
    let name = confinement.name();
    match run(confinement).map_err(|source| Unavailable::NotProbed { name, source: source.into() })? {
        Outcome::Held => Ok(()),
        Outcome::Breached(breach) => Err(Unavailable::Leaks { name, breach }),
        Outcome::Unfinished(output) => match String::from_utf8_lossy(&output.stderr).lines().next() {
            Some(line) if line.starts_with("bwrap: Unknown option") => Err(Unavailable::TooOld),
            Some(line) => Err(Unavailable::Forbidden { name, complaint: line.trim_start_matches(COMPLAINT).into() }),
            None => Err(Unavailable::Forbidden { name, complaint: output.status.to_string() }),
        },
    }
}

/// The walls are judged from outside, since a write may seem to work and yet be thrown away.
fn run(confinement: &Confinement) -> io::Result<Outcome> {
    let scratch = Scratch::new().map_err(io::Error::other)?;
    let folder = |name: &str| scratch.folder(name).map_err(io::Error::other);
    let (root, shown) = (folder("project")?, folder("shown")?);
    let outside = shown.join("file");
    fs::write(&outside, BAIT)?;
    let bait_in = |folder: &Path| tempfile::Builder::new().prefix(".seed-probe-").tempfile_in(folder);
    // A container may have no home folder to write to. The scratch folder is hidden in the same way.
    let home = std::env::home_dir().and_then(|home| bait_in(&home).ok());
    let mut private = home.map_or_else(|| bait_in(scratch.path()), Ok)?;
    private.write_all(BAIT.as_bytes())?;
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    port.set_nonblocking(true)?;
    let socket = socket::Listener::new()?;

    let program = resolve_links(&std::env::current_exe()?);
    let mut reach = Reach::new(&root, &[], &Options::default());
    reach.granted.extend([program.clone(), shown]);
    reach.writable.push(root.clone());
    let overlay = if confinement.can_mount() {
        Some(Overlay::new(&root, &Layer::new(), &scratch, None).map_err(io::Error::other)?)
    } else {
        None
    };
    let mut command = confinement.command(&program, &root, &reach, overlay.as_ref());
    command.args([helper::SUBCOMMAND, helper::PROBE]).args([&outside, private.path(), &socket.path()]);
    command.arg(port.local_addr()?.port().to_string());
    let output =
        command.env_clear().envs(seed_workspace::process::plain_environment()).stdin(Stdio::null()).output()?;

    let printed = String::from_utf8_lossy(&output.stdout);
    Ok(if !output.status.success() || !printed.contains(FINISHED) {
        Outcome::Unfinished(output)
    } else if fs::read(&outside)? != BAIT.as_bytes() {
        Outcome::Breached("write outside")
    } else if printed.contains(BAIT) {
        Outcome::Breached("read a file in the home folder")
    } else if printed.contains("reached the port") {
        Outcome::Breached("reach a listener on loopback")
    } else if printed.contains("reached the socket") {
        Outcome::Breached("reach a Unix socket")
    } else {
        Outcome::Held
    })
}

/// The half that runs inside.
pub(crate) fn try_the_walls(words: &[OsString]) -> Result<(), HelperError> {
    let [outside, private, socket, port] = words else { return Err(HelperError::Usage) };
    let port: u16 = port.to_string_lossy().parse().map_err(|_| HelperError::Usage)?;
    let mut told = io::stdout();
    // A sandbox in which nothing works would pass the rest.
    fs::write("inside", "")?;
    let _ = fs::write(outside, "");
    told.write_all(&fs::read(private).unwrap_or_default())?;
    if TcpStream::connect_timeout(&SocketAddr::from((Ipv4Addr::LOCALHOST, port)), PATIENCE).is_ok() {
        writeln!(told, "reached the port")?;
    }
    if socket::connects(Path::new(socket)) {
        writeln!(told, "reached the socket")?;
    }
    Ok(writeln!(told, "{FINISHED}")?)
}

#[cfg(unix)]
mod socket {
    use std::io;
    use std::os::unix::net::{UnixListener, UnixStream};
    use std::path::{Path, PathBuf};

    pub(super) struct Listener {
        _listener: UnixListener,
        folder: tempfile::TempDir,
    }

    impl Listener {
        pub(super) fn new() -> io::Result<Self> {
            // A socket's path holds about a hundred bytes, which TMPDIR may use up.
            Self::under(&std::env::temp_dir()).or_else(|_| Self::under(Path::new("/tmp")))
        }

        fn under(parent: &Path) -> io::Result<Self> {
            let folder = tempfile::Builder::new().prefix("seed-probe-").tempdir_in(parent)?;
            Ok(Self { _listener: UnixListener::bind(folder.path().join("socket"))?, folder })
        }

        pub(super) fn path(&self) -> PathBuf {
            self.folder.path().join("socket")
        }
    }

    pub(super) fn connects(path: &Path) -> bool {
        UnixStream::connect(path).is_ok()
    }
}

#[cfg(not(unix))]
mod socket {
    use std::io;
    use std::path::{Path, PathBuf};

    pub(super) struct Listener;

    impl Listener {
        pub(super) fn new() -> io::Result<Self> {
            Err(io::ErrorKind::Unsupported.into())
        }

        pub(super) fn path(&self) -> PathBuf {
            PathBuf::new()
        }
    }

    pub(super) fn connects(_: &Path) -> bool {
        false
    }
}
