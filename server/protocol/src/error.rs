use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{FilePath, LineRange, NonEmpty};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, and a way to recover from it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Error {
    pub error_code: ErrorCode,
    /// For people: the cause, then the next step.
    #[serde(default)]
    pub message: String,
    pub recovery_suggestion: Box<Recovery>,
    /// The caller's usage or settings were wrong, so no work was tried.
    #[serde(skip)]
    pub is_usage: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorCode {
    ContextOverflow,
    ValidationFailed,
    ToolUnavailable,
    UnknownIntentType,
    InvalidRequest,
    StaleContext,
}

/// Advice that a program can act on.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Recovery {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reduce_line_ranges: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split_into_subtasks: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suggested_splits: Vec<Split>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_with_strict_mode: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub use_fallback_backend: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supported_intent_types: Vec<String>,
    /// The JSON pointer of the bad field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_again: Option<bool>,
}

/// One part of a scope that was too large.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Split {
    pub file_paths: NonEmpty<FilePath>,
    #[serde(default)]
    pub line_ranges: Vec<LineRange>,
}

impl Error {
    /// An error with the recovery that is usual for its code.
    pub fn new(error_code: ErrorCode, message: impl Into<String>) -> Self {
        let mut recovery = Recovery::default();
        match error_code {
            ErrorCode::ContextOverflow => recovery.reduce_line_ranges = Some(true),
            ErrorCode::ValidationFailed => recovery.retry_with_strict_mode = Some(false),
            ErrorCode::ToolUnavailable => recovery.use_fallback_backend = Some(true),
            ErrorCode::UnknownIntentType => {}
            ErrorCode::InvalidRequest => recovery.pointer = Some(String::new()),
            ErrorCode::StaleContext => recovery.run_again = Some(true),
        }
        Self { error_code, message: message.into(), recovery_suggestion: Box::new(recovery), is_usage: false }
    }

    /// Something that asking again would not mend.
    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::ValidationFailed, message)
    }

    /// A bad answer, which a backend may mend when it is told why.
    pub fn malformed(message: impl Into<String>) -> Self {
        let mut error = Self::refused(message);
        error.recovery_suggestion.retry_with_strict_mode = Some(true);
        error
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::ToolUnavailable, message)
    }

    pub fn stale(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::StaleContext, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidRequest, message)
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self { is_usage: true, ..Self::invalid(message) }
    }

    /// A bad field of a JSON document.
    pub fn at(pointer: &str, problem: impl fmt::Display) -> Self {
        let place = if pointer.is_empty() { "the top level" } else { pointer };
        let mut error = Self::invalid(format!("At {place}: {problem}"));
        error.recovery_suggestion.pointer = Some(pointer.to_owned());
        error
    }

    pub fn is_malformed(&self) -> bool {
        self.error_code == ErrorCode::ValidationFailed && self.recovery_suggestion.retry_with_strict_mode == Some(true)
    }

    /// The same error in other words, such as with its source in front.
    #[must_use]
    pub fn reword(mut self, words: impl FnOnce(&str) -> String) -> Self {
        self.message = words(&self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl ErrorCode {
    const ALL: [Self; 6] = [
        Self::ContextOverflow,
        Self::ValidationFailed,
        Self::ToolUnavailable,
        Self::UnknownIntentType,
        Self::InvalidRequest,
        Self::StaleContext,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::ContextOverflow => "CONTEXT_OVERFLOW",
            Self::ValidationFailed => "VALIDATION_FAILED",
            Self::ToolUnavailable => "TOOL_UNAVAILABLE",
            Self::UnknownIntentType => "UNKNOWN_INTENT_TYPE",
            Self::InvalidRequest => "INVALID_REQUEST",
            Self::StaleContext => "STALE_CONTEXT",
        }
    }
}

impl<'de> Deserialize<'de> for ErrorCode {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::ALL.into_iter().find(|code| code.name().eq_ignore_ascii_case(&name)).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            serde::de::Error::custom(format!("`{name}` is not an error code; expected one of {known}"))
        })
    }
}

impl JsonSchema for ErrorCode {
    fn schema_name() -> Cow<'static, str> {
        "ErrorCode".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names = Self::ALL.iter().flat_map(|code| [code.name().to_owned(), code.name().to_lowercase()]);
        json_schema!({"type": "string", "enum": names.collect::<Vec<_>>()})
    }
}
