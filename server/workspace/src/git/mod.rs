//! Calls git so that a repository's own configuration can run nothing.
//!
//! Only plumbing that reads ignore rules, or reads or writes objects, is used. Whatever looks at the working tree, such as `git diff` and
//! `git add`, would run the repository's filters, so those comparisons are made here.

mod ignore;

use std::io::Write as _;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};

use seed_edit::{Change, FileChange, Files, Source, with_endings_of};
use seed_protocol::{Error, Result};

pub(crate) use self::ignore::{IgnoreCheck, share_repository};
use crate::process::{find_program, search_path};
use crate::scratch::{self, Scratch};
use crate::{Snapshot, lock};

/// A git hook sets these for its own repository and its own paths.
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

struct Git<'a> {
    root: &'a Path,
    index: Option<&'a Path>,
}

impl Git<'_> {
    fn run(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments, input)?).into_owned())
    }

    fn command(&self, arguments: &[&str]) -> Result<Command> {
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

    fn bytes(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let failed = |problem: &str| Error::unavailable(format!("git {} failed: {}", arguments[0], problem.trim()));
        let spawned =
            self.command(arguments)?.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| failed(&error.to_string()))?;
        let output = std::thread::scope(|scope| {
            let stdin = child.stdin.take().filter(|_| !input.is_empty());
            stdin.map(|mut stdin| scope.spawn(move || stdin.write_all(input)));
            child.wait_with_output()
        });
        match output.map_err(|error| failed(&error.to_string()))? {
            output if output.status.success() => Ok(output.stdout),
            output => Err(failed(String::from_utf8_lossy(&output.stderr).trim().lines().next().unwrap_or_default())),
        }
    }

    fn line(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        Ok(self.run(arguments, input)?.trim_end().to_owned())
    }
}

pub fn version() -> Result<String> {
    Git { root: Path::new("."), index: None }.line(&["--version"], b"")
}

/// The file that was last read from a commit, since starting git takes longer than the rest of a quick job.
#[derive(Default)]
pub(crate) struct LastCommitted(Mutex<Option<Committed>>);

struct Committed {
    path: PathBuf,
    commit: String,
    text: Option<Arc<str>>,
}

/// There is none where finding it takes git, as for a packed branch or a linked worktree.
fn head_commit(root: &Path) -> Option<String> {
    let read = |name: &str| crate::snapshot::read_text(&root.join(".git").join(name), "").ok()?;
    let head = read("HEAD")?;
    let commit = head.strip_prefix("ref: ").map_or(Some(head.clone()), |branch| read(branch.trim()))?;
    let is_hash = |word: &&str| word.len() >= 40 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    Some(commit.trim()).filter(is_hash).map(String::from)
}

fn committed_text(snapshot: &Snapshot, file: &Source) -> Option<Arc<str>> {
    let (root, last) = (snapshot.root(), &snapshot.cache.committed.0);
    let git = root.join(".git").exists().then_some(Git { root, index: None })?;
    let read =
        |commit: &str| git.run(&["cat-file", "blob", &format!("{commit}:./{}", file.name)], b"").ok().map(Arc::from);
    let Some(commit) = head_commit(root) else { return read("HEAD") };
    if let Some(last) = lock(last).as_ref().filter(|last| last.path == file.path && last.commit == commit) {
        return last.text.clone();
    }
    let text = read(&commit);
    *lock(last) = Some(Committed { path: file.path.clone(), commit, text: text.clone() });
    text
}

/// How a file differs from the last commit, unsaved text included. There is nothing for an untracked file.
pub fn uncommitted(snapshot: &Snapshot, file: &Arc<Source>) -> Option<Change> {
    let committed = committed_text(snapshot, file)?;
    // Git may keep other line endings than the working tree has.
    let committed = with_endings_of(&file.text, committed.trim_start_matches('\u{feff}'));
    let change = Change::new([FileChange::Edit { old: Arc::new(file.with_text(&committed)), new: file.clone() }]);
    (!change.is_empty()).then_some(change)
}

/// Records the project as it is, unsaved text included, as a stash entry. The files and the index stay as they are.
pub fn stash(snapshot: &Snapshot, change: &Change, message: &str) -> Result<()> {
    let root = snapshot.root();
    let failed = |error: std::io::Error| Error::unavailable(format!("a temporary index cannot be made: {error}"));
    let folder = tempfile::tempdir().map_err(failed)?;
    let index = folder.path().join("index");
    let real_index = Git { root, index: None }.line(&["rev-parse", "--git-path", "index"], b"")?;
    let git = Git { root, index: Some(&index) };
    git.line(&["rev-parse", "--verify", "HEAD"], b"")?;
    std::fs::copy(root.join(real_index), &index).map_err(failed)?;
    let staged = git.line(&["commit-tree", &git.line(&["write-tree"], b"")?, "-p", "HEAD", "-m", "index"], b"")?;

    let listing = git.run(&["ls-files", "--stage", "-z"], b"")?;
    let tracked = listing.split_terminator('\0').filter_map(|entry| Some((entry.get(..6)?, entry.split_once('\t')?.1)));
    let plain: Vec<_> = tracked
        .filter(|(mode, name)| mode.starts_with("100") && !name.contains('\n') && !name.starts_with('"'))
        .collect();
    let (present, missing): (Vec<_>, Vec<_>) = plain.iter().partition(|(_, name)| root.join(name).is_file());
    let names: String = present.iter().map(|(_, name): &&(&str, &str)| format!("{name}\n")).collect();
    let hashes = git.run(&["hash-object", "-w", "--no-filters", "--stdin-paths"], names.as_bytes())?;
    let mut entries: String =
        present.iter().zip(hashes.lines()).map(|((mode, name), hash)| format!("{mode} {hash}\t{name}\0")).collect();
    entries.extend(missing.iter().map(|(_, name)| format!("0 {}\t{name}\0", "0".repeat(staged.len()))));
    let unsaved = snapshot.open.keys().filter_map(|path| snapshot.read(path).ok().flatten());
    for file in unsaved.chain(change.paths().filter_map(|file| file.old.cloned())) {
        let hash = git.line(&["hash-object", "-w", "--no-filters", "--stdin"], file.saved_text().as_bytes())?;
        let mode = plain.iter().find(|(_, name)| *name == file.name).map_or("100644", |(mode, _)| mode);
        entries += &format!("{mode} {hash}\t{}\0", file.name);
    }
    git.run(&["update-index", "-z", "--index-info"], entries.as_bytes())?;
    let commit =
        git.line(&["commit-tree", &git.line(&["write-tree"], b"")?, "-p", "HEAD", "-p", &staged, "-m", message], b"")?;
    git.run(&["update-ref", "--create-reflog", "-m", message, "refs/stash", &commit], b"").map(drop)
}

/// Writes one folder of a repository's revision into `to`. There is no checkout, so no hook or filter runs.
pub fn export(url: &str, revision: &str, folder: &str, to: &Path) -> Result<()> {
    const MAX_BYTES: u64 = 50 << 20;
    let clone = Scratch::new()?;
    let (place, git) = (clone.path().to_string_lossy(), Git { root: clone.path(), index: None });
    Git { root: Path::new("."), index: None }
        .run(&["clone", "--quiet", "--bare", "--template=", "--", url, &place], b"")?;
    let tree = format!("{revision}:{}", folder.trim_matches('/'));
    let (listing, mut total) = (git.run(&["ls-tree", "-r", "-l", "-z", "--end-of-options", &tree], b"")?, 0);
    for (about, name) in listing.split_terminator('\0').filter_map(|entry| entry.split_once('\t')) {
        let [mode, _, hash, size] = about.split_whitespace().collect::<Vec<_>>()[..] else { continue };
        total += size.parse::<u64>().unwrap_or(0);
        if !mode.starts_with("100") || !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(Error::refused(format!("{name} is a link or a submodule, which may lead outside the package")));
        } else if total > MAX_BYTES {
            return Err(Error::refused("it holds over 50 MB"));
        }
        let (path, bytes) = (to.join(name), git.bytes(&["cat-file", "blob", hash], b"")?);
        std::fs::create_dir_all(path.parent().unwrap_or(to))
            .and_then(|()| std::fs::write(&path, bytes))
            .map_err(scratch::failed)?;
    }
    Ok(())
}
