//! Starts git with hooks, file monitors, signing and network access turned off.

use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use seed_protocol::{Error, Result};

use crate::process::{find_program, search_path};

/// Git sets these variables when it runs a hook. If Seed runs in a hook, they would point at the wrong repository.
const REDIRECTING_VARIABLES: [&str; 8] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

fn program() -> Option<&'static PathBuf> {
    static PROGRAM: OnceLock<Option<PathBuf>> = OnceLock::new();
    PROGRAM.get_or_init(|| find_program("git", &search_path(), Path::new("/"))).as_ref()
}

pub(crate) fn is_installed() -> bool {
    program().is_some()
}

pub(super) struct Git<'a> {
    root: &'a Path,
    index: Option<&'a Path>,
}

impl<'a> Git<'a> {
    pub(super) fn new(root: &'a Path) -> Self {
        Self { root, index: None }
    }

    /// Uses another index file, so that the repository's own index is left alone.
    pub(super) fn with_index(root: &'a Path, index: &'a Path) -> Self {
        Self { root, index: Some(index) }
    }

    pub(super) fn run(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments, input)?).into_owned())
    }

    pub(super) fn command(&self, arguments: &[&str]) -> Result<Command> {
        let missing = || Error::unavailable(format!("git {} failed: it is not on PATH", arguments[0]));
        let mut command = Command::new(program().ok_or_else(missing)?);
        for setting in
            ["core.fsmonitor=false", "core.hooksPath=/dev/null", "protocol.allow=never", "commit.gpgSign=false"]
        {
            command.args(["-c", setting]);
        }
        for variable in REDIRECTING_VARIABLES {
            command.env_remove(variable);
        }
        // A partial clone would otherwise fetch a missing object, through a command that the repository names.
        let protocols = if arguments[0] == "clone" { "file:git:http:https:ssh" } else { "none" };
        command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", protocols), ("GIT_OPTIONAL_LOCKS", "0")]);
        command.envs([("GIT_AUTHOR_NAME", "Seed"), ("GIT_COMMITTER_NAME", "Seed"), ("EMAIL", "seed@localhost")]);
        command.envs(self.index.map(|index| ("GIT_INDEX_FILE", index))).args(arguments).current_dir(self.root);
        Ok(command)
    }

    pub(super) fn bytes(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let failed = |problem: &str| Error::unavailable(format!("git {} failed: {}", arguments[0], problem.trim()));
        let spawned =
            self.command(arguments)?.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| failed(&error.to_string()))?;
        let output = std::thread::scope(|scope| {
            if let Some(mut stdin) = child.stdin.take()
                && !input.is_empty()
            {
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output()
        });
        let output = output.map_err(|error| failed(&error.to_string()))?;
        if !output.status.success() {
            return Err(failed(String::from_utf8_lossy(&output.stderr).trim().lines().next().unwrap_or_default()));
        }
        Ok(output.stdout)
    }

    pub(super) fn line(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        Ok(self.run(arguments, input)?.trim_end().to_owned())
    }
}

pub fn version() -> Result<String> {
    Git::new(Path::new(".")).line(&["--version"], b"")
}
