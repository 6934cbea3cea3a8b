//! The settings for whatever Seed may run.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Names, listed};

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

impl SandboxSettings {
    pub fn variables(&self) -> &[String] {
        listed(self.env.as_ref())
    }

    pub fn readable(&self) -> &[String] {
        listed(self.read.as_ref())
    }
}
