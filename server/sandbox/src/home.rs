//! A throwaway home folder, for a confinement that can forbid the real one but cannot put another in its place.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use seed_workspace::{resolve_links, scratch};

use crate::reach::{Reach, keep_outermost};
use crate::toolchains::folder_in;
use crate::view::link;

/// What cargo reads from its own home. Its credentials are not among these.
const CARGO_PARTS: [&str; 4] = ["bin", "config.toml", "registry", "git"];

/// Fills `home` with links to what the command may read in the real one, so that tools find their files as usual.
pub(crate) fn furnish(home: &Path, reach: &mut Reach) -> io::Result<()> {
    scratch::remove(home);
    fs::create_dir(home)?;
    let written = std::env::home_dir().unwrap_or_default();
    let real = resolve_links(&written);
    let cargo = folder_in("CARGO_HOME").unwrap_or_else(|| real.join(".cargo"));
    fs::create_dir(home.join(".cargo"))?;
    for part in CARGO_PARTS {
        if cargo.join(part).exists() {
            link(&cargo.join(part), &home.join(".cargo").join(part))?;
            reach.show([cargo.join(part)]);
        }
    }
    let go = folder_in("GOPATH").and_then(|paths| std::env::split_paths(&paths).next());
    reach.show([folder_in("GOMODCACHE").unwrap_or_else(|| go.unwrap_or_else(|| real.join("go")).join("pkg/mod"))]);

    let inside = |path: &PathBuf| Some(path.strip_prefix(&real).or(path.strip_prefix(&written)).ok()?.to_owned());
    let mut names: Vec<_> = reach.shown.iter().chain(&reach.granted).filter_map(inside).collect();
    names.retain(|name| !name.starts_with(".cargo") && name.file_name().is_some() && !name.iter().any(|it| it == ".."));
    // A link made below another link would land in the real home folder.
    keep_outermost(&mut names);
    for name in names {
        let at = home.join(&name);
        fs::create_dir_all(at.parent().unwrap_or(home))?;
        link(&real.join(name), &at)?;
    }
    Ok(())
}
