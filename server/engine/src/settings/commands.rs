//! The settings for whatever Seed may run.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Names, Settings, listed};

const ALLOWED_BY_DEFAULT: [&str; 14] = [
    "pytest",
    "python -m pytest",
    "python -m unittest",
    "vitest",
    "jest",
    "node --test",
    "npm test",
    "cargo test",
    "cargo check",
    "go test",
    "ruff",
    "black",
    "mypy",
    "tsc",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunCommands {
    /// Unasked, in a trusted project, inside the sandbox. With no sandbox, as `ask`.
    #[default]
    Sandboxed,
    /// Unasked, in any project, in the sandbox if there is one.
    Always,
    /// After you approve its exact words.
    Ask,
    Never,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct SandboxSettings {
    /// The default is true. With false, checks run in a scratch copy.
    pub enabled: Option<bool>,
    /// The default is false. With true, checks share this machine's network.
    pub network: Option<bool>,
    /// The names of more environment variables to pass on.
    pub env: Option<Names>,
    /// More folders that checks may read, for what they need from your home folder.
    pub read: Option<Names>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct McpServer {
    /// The command that starts it, to talk over stdin and stdout.
    pub command: Option<Names>,
    /// More words for the command.
    pub args: Option<Vec<String>>,
    /// Environment variables for it. `$NAME` as a value passes on your own variable.
    pub env: Option<BTreeMap<String, String>>,
    /// The names of the tools that may be called without asking.
    pub allow: Option<Names>,
}

impl Names {
    /// As a command: a list is its words, and one line is split as a shell would split it.
    pub(crate) fn words(&self) -> Option<Vec<String>> {
        match self {
            Self::List(words) => Some(words.clone()),
            Self::One(line) => shlex::split(line),
        }
        .filter(|words| !words.is_empty())
    }
}

impl SandboxSettings {
    pub(crate) fn variables(&self) -> &[String] {
        listed(self.env.as_ref())
    }

    pub(crate) fn readable(&self) -> &[String] {
        listed(self.read.as_ref())
    }
}

impl Settings {
    pub(crate) fn allowed_commands(&self) -> Vec<Vec<String>> {
        let lines: Vec<&str> = match &self.allowed_commands {
            None => ALLOWED_BY_DEFAULT.into(),
            own => listed(own.as_ref()).iter().map(String::as_str).collect(),
        };
        lines.into_iter().filter_map(shlex::split).filter(|words| !words.is_empty()).collect()
    }

    pub(crate) fn test_timeout(&self) -> Duration {
        Duration::from_secs_f64(self.test_timeout_seconds.map_or(60.0, |seconds| seconds.0))
    }
}
