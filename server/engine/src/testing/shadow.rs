//! Runs a command in the shadow workspace: the project with unsaved buffers and a change laid over it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use seed_protocol::{Error, Result};
use seed_workspace::process::{self, Ended, Patience, find_program};
use seed_workspace::scratch::{self, Scratch};
use seed_workspace::{Snapshot, resolve_links};

use super::Sandbox;
use super::check::{Check, REPORT};
use seed_settings::Settings;

const FIXED: [(&str, &str); 6] = [
    ("CI", "1"),
    ("NO_COLOR", "1"),
    ("COLUMNS", "300"),
    ("PYTHONUTF8", "1"),
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("PYTEST_ADDOPTS", "-rpfEs --tb=short --color=no --maxfail=0 --continue-on-collection-errors"),
];
const OFFLINE: [(&str, &str); 2] = [("CARGO_NET_OFFLINE", "true"), ("GOPROXY", "off")];
const MAX_REPORT: u64 = 32 << 20;

pub(super) struct Shadow {
    pub(super) sandbox: Option<&'static Sandbox>,
    /// Holds what one run's build leaves for the next, where there is no sandbox.
    builds: Scratch,
}

pub(super) struct Run {
    pub(super) ended: Ended,
    /// What the command wrote to the file that `SEED_REPORT` names.
    pub(super) report: String,
}

impl Shadow {
    pub(super) fn new(settings: &Settings) -> Result<Self> {
        Ok(Self { sandbox: Sandbox::find(settings).ok(), builds: Scratch::new()? })
    }

    pub(super) async fn run(&self, check: &Check, snapshot: &Snapshot, settings: &Settings) -> Result<Run> {
        let (root, scratch) = (snapshot.root(), Scratch::new()?);
        if std::env::home_dir().is_some_and(|home| resolve_links(&home).starts_with(root)) {
            return Err(Error::refused("the project holds your whole home folder"));
        }
        let name = &check.words[0];
        let program = find_program(name, &check.path, &check.folder)
            .ok_or_else(|| Error::refused(format!("`{name}` is not installed; install it, or set `test_command`")))?;
        let out = scratch.folder("out")?;
        let report = out.join("report");
        let options = settings.sandbox.clone().unwrap_or_default();
        let place = if self.sandbox.is_some() { root.to_owned() } else { scratch.folder("project")? };
        let moved = |path: &Path| path.strip_prefix(root).map_or(path.to_owned(), |inside| place.join(inside));
        let mut command = match self.sandbox {
            Some(sandbox) => {
                let real = resolve_links(&program).parent().map(Path::to_owned);
                let programs: Vec<_> = check.path.iter().cloned().chain(real).collect();
                let mut command = sandbox.command(root, &snapshot.unsaved(), &scratch, &programs, &options)?;
                command.arg("--bind").args([&out, &out]).arg("--chdir").arg(&check.folder).arg("--").arg(&program);
                command.env_clear().envs(OFFLINE.into_iter().filter(|_| options.network != Some(true)));
                command
            }
            None => {
                snapshot.copy_for_tests(&snapshot.unsaved(), &place)?;
                let mut command = Command::new(moved(&program));
                command.current_dir(moved(&check.folder)).env_clear().env("TMPDIR", scratch.folder("tmp")?);
                command
            }
        };
        command.args(check.words[1..].iter().map(|word| word.replace(REPORT, &report.to_string_lossy())));
        let asked_for = options.variables().iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let joined = |folders: &[PathBuf]| -> OsString {
            std::env::join_paths(folders.iter().map(|folder| moved(folder))).unwrap_or_default()
        };
        command.envs(FIXED).envs(process::plain_environment()).envs(asked_for);
        command.env("PATH", joined(&check.path)).env("SEED_REPORT", &report);
        // Ahead of an editable install, which would lead a copy's tests back to the original.
        command.env("PYTHONPATH", joined(&check.import_roots));
        if self.sandbox.is_none() {
            command.env("CARGO_TARGET_DIR", self.builds.path());
        }
        let ended = process::run(command.into(), "", Patience::InAll(settings.test_timeout()), &|_| {}).await;
        let mut ended = ended.map_err(|error| Error::refused(format!("`{name}` cannot start: {error}")))?;
        // A test may have put a link or a pipe there.
        let is_plain = report.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() < MAX_REPORT);
        let mut report =
            if is_plain { std::fs::read_to_string(report).map_err(scratch::failed)? } else { String::new() };
        // Names must be the same from one run to the next.
        let prefix = format!("{}{}", place.display(), std::path::MAIN_SEPARATOR);
        for text in [&mut ended.stdout, &mut ended.stderr, &mut report] {
            *text = text.replace(&prefix, "");
        }
        Ok(Run { ended, report })
    }
}
