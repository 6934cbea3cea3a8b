//! Runs a command in the shadow workspace: the project with unsaved buffers and a change laid over it.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use seed_protocol::Error;
use seed_workspace::process::{self, Ended, Exit, Timeout, find_program};
use seed_workspace::scratch::{self, Scratch};
use seed_workspace::{Snapshot, resolve_links};

use crate::copy::copy_project;
use crate::{Options, Sandbox};

/// In a command's words, this stands for a file that the command may write a report to.
pub const REPORT: &str = "$SEED_REPORT";
const MAX_REPORT: u64 = 32 << 20;
const UNATTENDED: [(&str, &str); 2] = [("CI", "1"), ("NO_COLOR", "1")];
/// With no network, these make a build fail at once, and not after its retries.
const OFFLINE: [(&str, &str); 2] = [("CARGO_NET_OFFLINE", "true"), ("GOPROXY", "off")];

/// A command to run. Its paths are those of the real project.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Invocation {
    /// The program and its arguments. Never empty.
    pub words: Vec<String>,
    pub folder: PathBuf,
    /// Where programs are looked for.
    pub path: Vec<PathBuf>,
    /// Variables that the user's own `sandbox.env` may replace.
    pub variables: Vec<(&'static str, &'static str)>,
    /// Where Python looks for modules first. An editable install would lead a copy's tests back to the original.
    pub import_roots: Vec<PathBuf>,
}

pub struct Run {
    pub ended: Ended,
    /// What the command wrote to the file that [`REPORT`] stands for.
    pub report: String,
}

/// Why a command did not run, as a clause.
#[derive(Debug, Clone, thiserror::Error)]
pub enum RunError {
    #[error("the project holds your whole home folder")]
    HoldsHome,
    #[error("`{0}` is not installed; install it, or set `test_command`")]
    NotInstalled(String),
    #[error("`{program}` cannot start: {source}")]
    CannotStart { program: String, source: Arc<io::Error> },
    #[error("{complaint}")]
    Sandbox { complaint: String },
    #[error(transparent)]
    Scratch(#[from] Error),
}

pub struct Shadow {
    sandbox: Option<&'static Sandbox>,
    options: Options,
    /// Holds what one run's build leaves for the next, where there is no sandbox.
    builds: Scratch,
}

impl Shadow {
    pub fn new(options: &Options) -> Result<Self, RunError> {
        Ok(Self { sandbox: Sandbox::find(options).ok(), options: options.clone(), builds: Scratch::new()? })
    }

    pub fn is_sandboxed(&self) -> bool {
        self.sandbox.is_some()
    }

    pub async fn run(&self, invocation: &Invocation, snapshot: &Snapshot, timeout: Duration) -> Result<Run, RunError> {
        let (root, scratch) = (snapshot.root(), Scratch::new()?);
        if std::env::home_dir().is_some_and(|home| resolve_links(&home).starts_with(root)) {
            return Err(RunError::HoldsHome);
        }
        let report_file = scratch.folder("out")?.join("report");
        let place = if self.is_sandboxed() { root.to_owned() } else { scratch.folder("project")? };
        let command = self.command(invocation, snapshot, &scratch, &place, &report_file)?;
        let ended = process::run(command.into(), "", Timeout::Total(timeout), &|_| {}).await;
        let mut ended = ended
            .map_err(|source| RunError::CannotStart { program: invocation.words[0].clone(), source: source.into() })?;
        tracing::debug!(is_sandboxed = self.is_sandboxed(), exit = %ended.exit, "a command ended");
        if matches!(ended.exit, Exit::Code(_)) && ended.stderr.starts_with("bwrap: ") {
            return Err(RunError::Sandbox { complaint: ended.stderr.lines().next().unwrap_or_default().to_owned() });
        }
        let mut report = read_report(&report_file)?;
        // A test's name must be the same from one run to the next.
        let prefix = format!("{}{}", place.display(), std::path::MAIN_SEPARATOR);
        for text in [&mut ended.stdout, &mut ended.stderr, &mut report] {
            *text = text.replace(&prefix, "");
        }
        Ok(Run { ended, report })
    }

    /// `place` is where the command finds the project.
    fn command(
        &self,
        invocation: &Invocation,
        snapshot: &Snapshot,
        scratch: &Scratch,
        place: &Path,
        report_file: &Path,
    ) -> Result<Command, RunError> {
        let (root, name) = (snapshot.root(), &invocation.words[0]);
        let program = find_program(name, &invocation.path, &invocation.folder)
            .ok_or_else(|| RunError::NotInstalled(name.clone()))?;
        let moved = |path: &Path| path.strip_prefix(root).map_or(path.to_owned(), |inside| place.join(inside));
        let mut command = match self.sandbox {
            Some(sandbox) => {
                let mut programs = invocation.path.clone();
                programs.extend(resolve_links(&program).parent().map(Path::to_owned));
                let out = scratch.folder("out")?;
                let mut command = sandbox.command(root, &snapshot.unsaved(), scratch, &programs, &self.options)?;
                command.arg("--bind").args([&out, &out]).arg("--chdir").arg(&invocation.folder);
                command.arg("--").arg(&program).env_clear();
                if !self.options.has_network {
                    command.envs(OFFLINE);
                }
                command
            }
            None => {
                copy_project(snapshot, place)?;
                let mut command = Command::new(moved(&program));
                command.current_dir(moved(&invocation.folder)).env_clear().env("TMPDIR", scratch.folder("tmp")?);
                command
            }
        };
        command.args(invocation.words[1..].iter().map(|word| word.replace(REPORT, &report_file.to_string_lossy())));
        let passed_on = self.options.variables.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let joined = |folders: &[PathBuf]| -> OsString {
            std::env::join_paths(folders.iter().map(|folder| moved(folder))).unwrap_or_default()
        };
        command.envs(UNATTENDED).envs(invocation.variables.iter().copied());
        command.envs(process::plain_environment()).envs(passed_on);
        command.env("PATH", joined(&invocation.path)).env("SEED_REPORT", report_file);
        command.env("PYTHONPATH", joined(&invocation.import_roots));
        if !self.is_sandboxed() {
            command.env("CARGO_TARGET_DIR", self.builds.path());
        }
        Ok(command)
    }
}

fn read_report(file: &Path) -> Result<String, Error> {
    // A test may have put a link or a pipe there.
    if file.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() < MAX_REPORT) {
        std::fs::read_to_string(file).map_err(scratch::failed)
    } else {
        Ok(String::new())
    }
}
