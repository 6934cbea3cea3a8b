//! Copies a folder out of another repository.

use std::path::{Component, Path};

use seed_protocol::{Error, Result};

use super::command::Git;
use crate::scratch::{self, Scratch};

/// Writes one folder of a repository's revision into `to`. There is no checkout, so no hook or filter runs.
pub fn export(url: &str, revision: &str, folder: &str, to: &Path) -> Result<()> {
    const MAX_BYTES: u64 = 50 << 20;
    let clone = Scratch::new()?;
    let (clone_path, git) = (clone.path().to_string_lossy(), Git::new(clone.path()));
    Git::new(Path::new(".")).run(&["clone", "--quiet", "--bare", "--template=", "--", url, &clone_path], b"")?;
    let tree = format!("{revision}:{}", folder.trim_matches('/'));
    let (listing, mut total) = (git.run(&["ls-tree", "-r", "-l", "-z", "--end-of-options", &tree], b"")?, 0);
    for (metadata, name) in listing.split_terminator('\0').filter_map(|entry| entry.split_once('\t')) {
        let [mode, _, hash, size] = metadata.split_whitespace().collect::<Vec<_>>()[..] else { continue };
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
