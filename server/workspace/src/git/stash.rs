//! Saves the project as a stash entry before a change is applied.

use std::path::Path;

use seed_edit::{Change, Files as _};
use seed_protocol::{Error, Result};

use super::command::Git;
use crate::Snapshot;

struct TrackedFile<'a> {
    mode: &'a str,
    name: &'a str,
}

/// Records the project as it is, unsaved text included, as a stash entry. The files and the index stay as they are.
pub fn stash(snapshot: &Snapshot, change: &Change, message: &str) -> Result<()> {
    let root = snapshot.root();
    let failed = |error: std::io::Error| {
        Error::unavailable(format!("a temporary index cannot be made: {error}")).caused_by(error)
    };
    let folder = tempfile::tempdir().map_err(failed)?;
    let index = folder.path().join("index");
    let real_index = Git::new(root).line(&["rev-parse", "--git-path", "index"], b"")?;
    let git = Git::with_index(root, &index);
    git.line(&["rev-parse", "--verify", "HEAD"], b"")?;
    std::fs::copy(root.join(real_index), &index).map_err(failed)?;
    let staged = git.line(&["commit-tree", &git.line(&["write-tree"], b"")?, "-p", "HEAD", "-m", "index"], b"")?;

    let listing = git.run(&["ls-files", "--stage", "-z"], b"")?;
    let tracked: Vec<_> = listing.split_terminator('\0').filter_map(regular_file).collect();
    let mut entries = entries_from_disk(&git, root, &tracked, staged.len())?;
    let open = snapshot.open.keys().filter_map(|path| snapshot.read(path).ok().flatten());
    for file in open.chain(change.paths().filter_map(|file| file.old.cloned())) {
        let hash = git.line(&["hash-object", "-w", "--no-filters", "--stdin"], file.saved_text().as_bytes())?;
        let mode = tracked.iter().find(|tracked| tracked.name == file.name).map_or("100644", |tracked| tracked.mode);
        entries += &index_entry(mode, &hash, &file.name);
    }
    git.run(&["update-index", "-z", "--index-info"], entries.as_bytes())?;

    let tree = git.line(&["write-tree"], b"")?;
    let commit = git.line(&["commit-tree", &tree, "-p", "HEAD", "-p", &staged, "-m", message], b"")?;
    git.run(&["update-ref", "--create-reflog", "-m", message, "refs/stash", &commit], b"").map(drop)
}

/// Parses an entry of `ls-files --stage`. Skips links, submodules, and names that `--stdin-paths` would misread.
fn regular_file(entry: &str) -> Option<TrackedFile<'_>> {
    let (mode, name) = (entry.get(..6)?, entry.split_once('\t')?.1);
    (mode.starts_with("100") && !name.contains('\n') && !name.starts_with('"')).then_some(TrackedFile { mode, name })
}

/// Stores each tracked file as it is on disk, and returns the index entries for them.
fn entries_from_disk(git: &Git<'_>, root: &Path, tracked: &[TrackedFile<'_>], hash_length: usize) -> Result<String> {
    let (present, deleted): (Vec<_>, Vec<_>) = tracked.iter().partition(|file| root.join(file.name).is_file());
    let names: String = present.iter().map(|file| format!("{}\n", file.name)).collect();
    let hashes = git.run(&["hash-object", "-w", "--no-filters", "--stdin-paths"], names.as_bytes())?;
    let mut entries = String::new();
    for (file, hash) in present.iter().zip(hashes.lines()) {
        entries += &index_entry(file.mode, hash, file.name);
    }
    for file in deleted {
        entries += &index_entry("0", &"0".repeat(hash_length), file.name);
    }
    Ok(entries)
}

fn index_entry(mode: &str, hash: &str, name: &str) -> String {
    format!("{mode} {hash}\t{name}\0")
}
