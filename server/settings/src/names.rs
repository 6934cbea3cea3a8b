//! A setting that is a list of words, and may be written as one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A list, or one name alone.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a list of names")]
pub enum Names {
    List(Vec<String>),
    One(String),
}

pub fn listed(names: Option<&Names>) -> &[String] {
    match names {
        Some(Names::List(names)) => names,
        Some(Names::One(name)) => std::slice::from_ref(name),
        None => &[],
    }
}

impl Names {
    /// As a command: a list is its words, and one line is split as a shell would split it.
    pub fn words(&self) -> Option<Vec<String>> {
        match self {
            Self::List(words) => Some(words.clone()),
            Self::One(line) => shlex::split(line),
        }
        .filter(|words| !words.is_empty())
    }
}
