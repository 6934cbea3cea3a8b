//! Why a tool call failed. The backend reads these words as the call's result.

use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ToolError {
    #[error("No tools are on offer. Answer without them.")]
    NoTools,
    #[error("There is no such tool. Use one of {}.", offered.join(", "))]
    UnknownTool { offered: Vec<String> },
    #[error("The user did not approve this call. Go on without it.")]
    NotApproved,
    #[error("The parameters do not fit: {0}.")]
    Parameters(#[source] serde_json::Error),
    #[error("Give a name.")]
    NoName,
    #[error("Give `query` or `pattern`.")]
    NoQuery,
    #[error("That is not a regular expression: {0}")]
    Pattern(#[source] regex::Error),
    #[error("{name} does not exist.")]
    MissingFile { name: String },
    #[error("The file has {lines} lines, and that range holds none of them.")]
    EmptyRange { lines: usize },
    #[error("The search took too long. Use {alternatives}.")]
    SlowSearch { alternatives: &'static str },
    #[error("The call failed: {0}.")]
    Server(#[from] ServerError),
    /// An MCP tool ran, and marked its own output as an error.
    #[error("{output}")]
    Reported { output: String },
    #[error(transparent)]
    Other(#[from] seed_protocol::Error),
}

/// Why an MCP server cannot be used, as a clause that follows "since".
#[derive(Debug, thiserror::Error)]
pub(crate) enum ServerError {
    #[error("it has no command")]
    NoCommand,
    #[error("the state folder cannot be written")]
    StateFolder(#[source] seed_protocol::Error),
    #[error("`{program}` is not on PATH")]
    NotOnPath { program: String },
    #[error("it cannot start: {0}")]
    Spawn(#[source] std::io::Error),
    #[error("it has no pipes")]
    NoPipes,
    #[error("it did not answer")]
    NoGreeting,
    #[error("it ended, or does not speak MCP")]
    Handshake,
    #[error("it timed out after {} s", .0.as_secs_f32())]
    TimedOut(Duration),
    #[error(transparent)]
    Service(Box<rmcp::ServiceError>),
}
