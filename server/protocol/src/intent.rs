use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind};

/// What the tool wants done.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    CodeRefactor,
    TestGeneration,
    SecurityAudit,
    DocGeneration,
    DataAnalysis,
    GenerateReport,
}

/// The shape of a successful answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OutputFormat {
    CodeDiff,
    MarkdownReport,
    JsonSchema,
    ShellCommands,
}

impl Intent {
    pub const ALL: [Self; 6] = [
        Self::CodeRefactor,
        Self::TestGeneration,
        Self::SecurityAudit,
        Self::DocGeneration,
        Self::DataAnalysis,
        Self::GenerateReport,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::CodeRefactor => "code_refactor",
            Self::TestGeneration => "test_generation",
            Self::SecurityAudit => "security_audit",
            Self::DocGeneration => "doc_generation",
            Self::DataAnalysis => "data_analysis",
            Self::GenerateReport => "generate_report",
        }
    }

    /// The format of a request that names none.
    pub(crate) fn default_format(self) -> OutputFormat {
        match self {
            Self::CodeRefactor | Self::DocGeneration => OutputFormat::CodeDiff,
            Self::TestGeneration => OutputFormat::ShellCommands,
            Self::SecurityAudit | Self::DataAnalysis => OutputFormat::JsonSchema,
            Self::GenerateReport => OutputFormat::MarkdownReport,
        }
    }
}

impl OutputFormat {
    pub const ALL: [Self; 4] = [Self::CodeDiff, Self::MarkdownReport, Self::JsonSchema, Self::ShellCommands];

    pub fn name(self) -> &'static str {
        match self {
            Self::CodeDiff => "code_diff",
            Self::MarkdownReport => "markdown_report",
            Self::JsonSchema => "json_schema",
            Self::ShellCommands => "shell_commands",
        }
    }
}

impl FromStr for Intent {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|intent| intent.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name);
            let mut error = Error::new(ErrorKind::UnknownIntent, format!("`{name}` is not an intent."))
                .hint(format!("Use one of {}.", known.join(", ")));
            error.recovery_suggestion.supported_intent_types = known.map(String::from).to_vec();
            error
        })
    }
}

impl FromStr for OutputFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|format| format.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            Error::at("/output_format", format!("`{name}` is not an output format."))
                .hint(format!("Use one of {known}."))
        })
    }
}

impl fmt::Display for Intent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for OutputFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
