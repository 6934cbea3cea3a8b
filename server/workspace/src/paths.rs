//! Finds a project's root, and a file's real path.

use std::path::{Path, PathBuf};

/// The git top level above `folder`; else the nearest folder with Seed's settings; else `fallback`.
pub fn find_root(folder: &Path, fallback: &Path) -> PathBuf {
    resolve_links(root_as_written(folder, fallback))
}

/// As `find_root`, with any links in it left as they are.
pub fn root_as_written<'p>(folder: &'p Path, fallback: &'p Path) -> &'p Path {
    let nearest_with =
        |names: &[&str]| folder.ancestors().find(|above| names.iter().any(|name| above.join(name).exists()));
    nearest_with(&[".git"]).or_else(|| nearest_with(&["seed-config.yaml", ".seed"])).unwrap_or(fallback)
}

/// The canonical path of a file that may not exist yet. A dangling link is followed too.
pub fn resolve_links(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let exists = |above: &&Path| above.symlink_metadata().is_ok();
        let Some(existing) = path.ancestors().find(exists) else { break };
        let with_rest = |base: PathBuf| {
            base.components().chain(path.components().skip(existing.components().count())).collect::<PathBuf>()
        };
        path = match (dunce::canonicalize(existing), existing.read_link()) {
            (Ok(real), _) if !with_rest(real.clone()).iter().any(|part| part == "..") => return with_rest(real),
            (Ok(real), _) => path_clean::clean(with_rest(real)),
            (_, Ok(target)) => with_rest(existing.parent().unwrap_or(existing).join(target)),
            _ => break,
        };
    }
    path_clean::clean(path)
}
