//! Where skills are kept, which are disabled, and how they are doing.

mod health;
mod needs;

use std::path::{Path, PathBuf};

use seed_protocol::{Error, Result};
use seed_skills::{Catalog, Freshness, Origin, Shelf};
use serde::{Deserialize, Serialize};

pub use self::health::{Health, Standing};
pub(crate) use self::needs::check_dependencies;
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

pub(crate) fn catalog(root: &Path, is_trusted: bool, freshness: Freshness) -> Catalog {
    let shelf = |origin| Some(Shelf::of(&home_of(origin, root).ok()?, origin, freshness));
    Catalog { project: shelf(Origin::Project), user: shelf(Origin::User), is_trusted, disabled: disabled().names }
}

fn disabled() -> Disabled {
    let stored = state::path_of("skills").ok().and_then(|folder| std::fs::read(folder.join(DISABLED)).ok());
    stored.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

/// It holds for that name in every project.
pub fn set_enabled(name: &str, is_enabled: bool) -> Result<()> {
    let Disabled { version, mut names } = disabled();
    if version > FORMAT_VERSION {
        return Err(Error::refused("A newer Seed recorded which skills are disabled. Upgrade Seed."));
    }
    names.retain(|other| other != name);
    names.extend((!is_enabled).then(|| name.to_owned()));
    let text = serde_json::json!(Disabled { version: FORMAT_VERSION, names }).to_string();
    state::write(&state::folder("skills")?.join(DISABLED), &text)
}
