//! Where skills are kept, and which are disabled.

use std::path::{Path, PathBuf};

use seed_protocol::{Error, Result};
use seed_skills::{Catalog, Freshness, Origin, Shelf};
use serde::{Deserialize, Serialize};

use crate::state;

const FORMAT_VERSION: u32 = 1;
const DISABLED: &str = "disabled.json";

#[derive(Default, Serialize, Deserialize)]
struct Disabled {
    version: u32,
    names: Vec<String>,
}

/// The folder that holds `skills` and `workflows`.
pub fn home_of(origin: Origin, root: &Path) -> Result<PathBuf> {
    if origin == Origin::Project { Ok(root.join(".seed")) } else { state::config_folder() }
}

/// Where a project's catalog is read from.
#[derive(Debug, Clone, Default)]
pub(crate) struct Homes {
    project: Option<PathBuf>,
    user: Option<PathBuf>,
    disabled: Option<PathBuf>,
}

impl Homes {
    pub(crate) fn of(root: &Path) -> Self {
        let home = |origin| home_of(origin, root).ok();
        Self { project: home(Origin::Project), user: home(Origin::User), disabled: disabled_file().ok() }
    }

    pub(crate) fn catalog(&self, is_trusted: bool, freshness: Freshness) -> Catalog {
        Catalog {
            project: self.project.as_deref().map(|home| Shelf::of(home, Origin::Project, freshness)),
            user: self.user.as_deref().map(|home| Shelf::of(home, Origin::User, freshness)),
            is_trusted,
            disabled: self.disabled.as_deref().map(disabled_in).unwrap_or_default().names,
        }
    }
}

fn disabled_file() -> Result<PathBuf> {
    Ok(state::path_of("skills")?.join(DISABLED))
}

fn disabled_in(file: &Path) -> Disabled {
    std::fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

/// Enables or disables the skill of this name, in every project.
pub fn set_enabled(name: &str, is_enabled: bool) -> Result<()> {
    let Disabled { version, mut names } = disabled_in(&disabled_file()?);
    if version > FORMAT_VERSION {
        return Err(Error::refused("A newer Seed recorded which skills are disabled.").hint("Upgrade Seed."));
    }
    names.retain(|other| other != name);
    if !is_enabled {
        names.push(name.to_owned());
    }
    let text = serde_json::json!(Disabled { version: FORMAT_VERSION, names }).to_string();
    state::write(&state::folder("skills")?.join(DISABLED), &text)
}
