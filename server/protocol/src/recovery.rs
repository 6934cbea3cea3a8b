//! The parts of an error that are for programs: its code, and how to recover.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{FilePath, LineRange, NonEmpty};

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
