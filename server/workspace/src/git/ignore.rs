//! Asks git which paths it ignores, through one long-running `git check-ignore` for each repository.

use std::io::{self, BufRead as _, BufReader, Write as _};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use seed_protocol::{Error, Result};

use super::command::Git;
use crate::scratch::{self, Scratch};

/// A batch of this size fits in any pipe, so writing it cannot block on answers that have not been read.
const BATCH_BYTES: usize = 4096;

pub(crate) struct IgnoreCheck {
    top: PathBuf,
    process: Child,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    /// Git needs a repository, so a folder without one gets an empty stand-in.
    empty_repository: Option<Scratch>,
}

impl IgnoreCheck {
    /// `top` is a repository's top level, or a plain folder whose `.gitignore` files count all the same.
    pub(crate) fn start(top: &Path) -> Result<Self> {
        let has_repository = top.join(".git").exists();
        Self::spawn(top, if has_repository { None } else { Some(empty_repository()?) })
    }

    fn spawn(top: &Path, empty_repository: Option<Scratch>) -> Result<Self> {
        let repository = empty_repository.as_ref().map_or_else(|| top.join(".git"), |empty| empty.path().to_owned());
        // Without the index, a file that was committed in spite of a rule counts as ignored too.
        let arguments = ["check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"];
        let mut command = Git::new(top).command(&arguments)?;
        command.env("GIT_DIR", repository).env("GIT_WORK_TREE", top).env("GIT_FLUSH", "1");
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut process = spawned.map_err(|_| failed(top))?;
        let (stdin, stdout) = process.stdin.take().zip(process.stdout.take()).ok_or_else(|| failed(top))?;
        Ok(Self { top: top.to_owned(), process, stdin, stdout: BufReader::new(stdout), empty_repository })
    }

    /// For each path under the top level, whether git ignores it.
    pub(crate) fn ask(&mut self, paths: &[&Path]) -> Result<Vec<bool>> {
        if let Ok(answers) = self.exchange(paths) {
            return Ok(answers);
        }
        // A `.git` file may point to a missing folder, as a worktree's does inside a container.
        let git = Git::new(&self.top);
        if self.empty_repository.is_none() && git.line(&["rev-parse", "--resolve-git-dir", ".git"], b"").is_err() {
            *self = Self::spawn(&self.top, Some(empty_repository()?))?;
            return self.ask(paths);
        }
        Err(failed(&self.top))
    }

    fn exchange(&mut self, paths: &[&Path]) -> io::Result<Vec<bool>> {
        let (mut ignored, mut batch) = (Vec::with_capacity(paths.len()), Vec::new());
        for (index, path) in paths.iter().enumerate() {
            // The `./` keeps git from reading a leading colon as pathspec magic.
            let relative = Path::new(".").join(path.strip_prefix(&self.top).map_err(io::Error::other)?);
            batch.extend(relative.as_os_str().as_encoded_bytes().iter().filter(|byte| **byte != 0));
            batch.push(0);
            if batch.len() >= BATCH_BYTES / 2 || index + 1 == paths.len() {
                self.stdin.write_all(&std::mem::take(&mut batch))?;
                while ignored.len() <= index {
                    ignored.push(self.read_answer()?);
                }
            }
        }
        Ok(ignored)
    }

    /// An answer is the rule's file, its line, its pattern and the path. With no rule, the first three are empty.
    fn read_answer(&mut self) -> io::Result<bool> {
        let mut fields: [Vec<u8>; 4] = Default::default();
        for field in &mut fields {
            self.stdout.read_until(0, field)?;
            if field.pop() != Some(0) {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(!matches!(fields[2].first(), None | Some(b'!')))
    }
}

impl Drop for IgnoreCheck {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn failed(top: &Path) -> Error {
    Error::refused(format!("Git cannot say what it ignores in {}.", top.display()))
        .hint("Run `git status` there to see why.")
}

/// Creates the smallest folder that git accepts as a repository.
fn empty_repository() -> Result<Scratch> {
    let repository = Scratch::new()?;
    repository.folder("objects")?;
    repository.folder("refs")?;
    std::fs::write(repository.path().join("HEAD"), "ref: refs/heads/main\n").map_err(scratch::failed)?;
    Ok(repository)
}

/// Whether two top levels are worktrees of one repository.
pub(crate) fn share_repository(first: &Path, second: &Path) -> bool {
    let repository = |top: &Path| {
        let folder = Git::new(top).line(&["rev-parse", "--git-common-dir"], b"").ok()?;
        Some(crate::resolve_links(&top.join(folder)))
    };
    first.join(".git").is_file() && repository(first).is_some_and(|own| Some(own) == repository(second))
}
