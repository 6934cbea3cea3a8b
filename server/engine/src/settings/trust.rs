//! Which projects may choose a backend and run their tests. A decision holds only for the settings that it was made about.

use std::path::{Path, PathBuf};

use seed_protocol::{ContentHash, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Approvals;
use crate::state;

const FORMAT_VERSION: u32 = 1;
pub(super) const MAX_PROJECTS: usize = 2000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    #[default]
    Undecided,
    Trusted,
    Denied,
}

impl Trust {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Undecided => "not trusted",
            Self::Trusted => "trusted",
            Self::Denied => "declined",
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Decision {
    version: u32,
    root: PathBuf,
    trust: Trust,
    /// Only a hash, since settings can hold what should not be copied around.
    settings: ContentHash,
}

/// Nulls and the order of keys are left out, so that a release with more settings keeps earlier decisions.
fn fingerprint(guarded: &Map<String, Value>) -> ContentHash {
    fn bare(value: &Value) -> Value {
        value.as_object().map_or_else(
            || value.clone(),
            |object| {
                object
                    .iter()
                    .filter(|(_, value)| !value.is_null())
                    .map(|(key, value)| (key.clone(), bare(value)))
                    .collect()
            },
        )
    }
    let mut value = bare(&Value::Object(guarded.clone()));
    value.sort_all_objects();
    ContentHash::of(&value.to_string())
}

pub(super) fn file_of(root: &Path) -> Result<PathBuf> {
    Ok(state::path_of("trust")?.join(state::file_for(root)))
}

pub(super) fn of(root: &Path, guarded: &Map<String, Value>) -> Result<Trust> {
    let stored = file_of(root).ok().and_then(|file| std::fs::read(file).ok());
    match stored.and_then(|bytes| serde_json::from_slice::<Decision>(&bytes).ok()) {
        Some(decision) if decision.version > FORMAT_VERSION => {
            Err(Error::usage("A newer Seed recorded this project's trust. Upgrade Seed."))
        }
        Some(decision) if decision.root == root && decision.settings == fingerprint(guarded) => Ok(decision.trust),
        _ => Ok(Trust::Undecided),
    }
}

pub fn record(root: &Path, guarded: &Map<String, Value>, trust: Trust) -> Result<()> {
    let folder = state::folder("trust")?;
    let decision = Decision { version: FORMAT_VERSION, root: root.to_owned(), trust, settings: fingerprint(guarded) };
    let text = serde_json::to_string(&decision)
        .map_err(|error| Error::refused(format!("The project's path cannot be recorded: {error}. Rename it.")))?;
    state::write(&folder.join(state::file_for(root)), &text)?;
    state::prune(&folder, MAX_PROJECTS, u64::MAX);
    if trust == Trust::Denied {
        Approvals::forget(root);
    }
    Ok(())
}
