//! Which files must stay home.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use seed_protocol::{Error, Result};

use crate::lock;

pub(crate) struct Privacy {
    root: PathBuf,
    excluded: Gitignore,
    by_folder: Mutex<HashMap<PathBuf, Gitignore>>,
    /// The repository's `info/exclude`, and the user's global file.
    unshared: OnceLock<[Gitignore; 2]>,
}

impl Privacy {
    pub(crate) fn new(root: &Path, exclude: &[String]) -> Result<Self> {
        let invalid =
            |error: ignore::Error| Error::usage(format!("The `exclude` setting has a bad glob: {error}. Mend it."));
        let mut excluded = GitignoreBuilder::new(root);
        // A `!` would let one layer of settings take back what another excludes.
        for glob in exclude.iter().filter(|glob| !glob.starts_with('!')) {
            let glob = glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob);
            excluded.add_line(None, glob).map_err(invalid)?;
        }
        Ok(Self {
            root: root.to_owned(),
            excluded: excluded.build().map_err(invalid)?,
            by_folder: Mutex::default(),
            unshared: OnceLock::new(),
        })
    }

    /// Why a file may not be read or changed, as the end of a sentence and a next step. `path` has no links in it.
    pub(crate) fn objection(&self, path: &Path) -> Option<&'static str> {
        let Ok(relative) = path.strip_prefix(&self.root) else {
            return Some("is outside the project, or behind a link that leads out of it. Run Seed in its own project");
        };
        self.objection_by_name(relative, false).or_else(|| {
            self.is_ignored(path).then_some(
                "is ignored by git, so it stays on this machine. `git check-ignore -v` shows the rule to take out",
            )
        })
    }

    /// All but git's rules, which a folder walk applies by itself.
    pub(crate) fn objection_by_name(&self, relative: &Path, is_folder: bool) -> Option<&'static str> {
        if relative.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            Some("is in .git, which Seed never touches. Use git for it")
        } else if !is_folder
            && relative.file_name().is_some_and(|name| holds_keys(&name.to_string_lossy().to_lowercase()))
        {
            Some("is a file for keys, so it stays on this machine. Edit it by hand")
        } else if self.excluded.matched_path_or_any_parents(relative, is_folder).is_ignore() {
            Some("matches the `exclude` setting, so it stays on this machine. Take it out of `exclude` to use it")
        } else {
            None
        }
    }

    /// As in git: the deepest rule wins, and nothing brings back a file in an ignored folder.
    pub(crate) fn is_ignored(&self, path: &Path) -> bool {
        let mut by_folder = lock(&self.by_folder);
        let folders = |path| Path::ancestors(path).skip(1).take_while(|folder| folder.starts_with(&self.root));
        for folder in folders(path) {
            by_folder.entry(folder.to_owned()).or_insert_with(|| Gitignore::new(folder.join(".gitignore")).0);
        }
        let unshared = self.unshared.get_or_init(|| {
            let mut local = GitignoreBuilder::new(&self.root);
            local.add(shared_git_folder(&self.root).join("info/exclude"));
            [local.build().unwrap_or_else(|_| Gitignore::empty()), GitignoreBuilder::new(&self.root).build_global().0]
        });
        path.ancestors().take_while(|entry| *entry != self.root).any(|entry| {
            let rules = folders(entry).map(|folder| &by_folder[folder]).chain(unshared);
            rules
                .map(|rules| rules.matched(entry, entry != path))
                .find(|found| !found.is_none())
                .as_ref()
                .is_some_and(Match::is_ignore)
        })
    }
}

/// In a linked worktree or a submodule, `.git` is a file that names the real folder.
fn shared_git_folder(root: &Path) -> PathBuf {
    let named_in = |file: PathBuf, prefix: &str| {
        let text = std::fs::read_to_string(Some(&file).filter(|file| file.is_file())?).ok()?;
        Some(file.parent()?.join(text.strip_prefix(prefix)?.trim()))
    };
    let own = named_in(root.join(".git"), "gitdir:").unwrap_or_else(|| root.join(".git"));
    named_in(own.join("commondir"), "").unwrap_or(own)
}

fn holds_keys(name: &str) -> bool {
    const NAMES: [&str; 11] = [
        ".envrc",
        ".netrc",
        "_netrc",
        ".npmrc",
        ".pypirc",
        ".pgpass",
        ".htpasswd",
        ".git-credentials",
        "credentials",
        "credentials.json",
        "secrets.json",
    ];
    const ENDINGS: [&str; 10] =
        [".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".kdbx", ".tfvars"];
    NAMES.contains(&name)
        || name.starts_with(".env.")
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|start| name.starts_with(start))
}
