//! Which projects may choose a backend. A decision holds only for the settings that it was made about.

use std::path::{Path, PathBuf};

use seed_protocol::{ContentHash, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::state;

const FORMAT_VERSION: u32 = 1;
const MAX_PROJECTS: usize = 2000;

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

fn file_name(root: &Path) -> String {
    format!("{}.json", ContentHash::of(&root.to_string_lossy()).short())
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

pub(super) fn of(root: &Path, guarded: &Map<String, Value>) -> Result<Trust> {
    let stored = state::path_of("trust").ok().and_then(|folder| std::fs::read(folder.join(file_name(root))).ok());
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
    state::write(&folder.join(file_name(root)), &text)?;
    state::prune(&folder, MAX_PROJECTS, u64::MAX);
    Ok(())
}
