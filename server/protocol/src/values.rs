//! Small values that check themselves when they are made.

use std::fmt::{self, Write as _};
use std::num::NonZeroUsize;
use std::ops::Deref;
use std::path::Path;

use ring::digest::{SHA256, digest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Why a value was rejected. Serde adds where it stands in the document.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum InvalidValue {
    #[error("a hash must be `sha256:` and 64 lower-case hex digits")]
    Hash,
    #[error("this is not the hash of `content`")]
    WrongHash,
    #[error("a path must be UTF-8")]
    PathEncoding,
    #[error("a path must name one file, with no wildcards")]
    PathPattern,
    #[error("start {start} is after end {end}")]
    BackwardSpan { start: NonZeroUsize, end: NonZeroUsize },
    #[error("the list must have at least one item")]
    EmptyList,
    #[error("expected a Draft-07 schema, or \"schema.json\"")]
    Schema,
}

/// `sha256:` and the lower-case hex digest of a text's UTF-8 bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(extend("pattern" = "^sha256:[0-9a-f]{64}$"))]
pub struct ContentHash(String);

impl ContentHash {
    pub fn of(text: &str) -> Self {
        let mut hash = String::from("sha256:");
        for byte in digest(&SHA256, text.as_bytes()).as_ref() {
            let _ = write!(hash, "{byte:02x}");
        }
        Self(hash)
    }

    /// Enough of the digest for a file's name.
    pub fn short(&self) -> &str {
        &self.0["sha256:".len()..][..16]
    }
}

impl TryFrom<String> for ContentHash {
    type Error = InvalidValue;

    fn try_from(hash: String) -> Result<Self, Self::Error> {
        let is_digest = |hex: &str| hex.len() == 64 && hex.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'));
        if !hash.strip_prefix("sha256:").is_some_and(is_digest) {
            return Err(InvalidValue::Hash);
        }
        Ok(Self(hash))
    }
}

/// One file: absolute, or relative to the workspace root. No wildcards.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(extend("pattern" = "^[^*?]+$"))]
pub struct FilePath(String);

impl TryFrom<String> for FilePath {
    type Error = InvalidValue;

    fn try_from(path: String) -> Result<Self, Self::Error> {
        // Brackets and braces are common in real names, such as `[id].tsx`.
        if path.is_empty() || path.contains(['*', '?']) {
            return Err(InvalidValue::PathPattern);
        }
        Ok(Self(path))
    }
}

impl Deref for FilePath {
    type Target = Path;

    fn deref(&self) -> &Path {
        Path::new(&self.0)
    }
}

impl fmt::Display for FilePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Lines counted from 1, with both ends included and `start <= end`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "UncheckedSpan")]
pub struct Span {
    start: usize,
    end: usize,
}

#[derive(Deserialize, JsonSchema)]
struct UncheckedSpan {
    start: NonZeroUsize,
    end: NonZeroUsize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Option<Self> {
        (1 <= start && start <= end).then_some(Self { start, end })
    }

    /// From lines counted from 0.
    pub fn from_indexes(first: usize, last: usize) -> Self {
        Self { start: first + 1, end: last.max(first) + 1 }
    }

    pub fn start(self) -> usize {
        self.start
    }

    pub fn end(self) -> usize {
        self.end
    }
}

impl TryFrom<UncheckedSpan> for Span {
    type Error = InvalidValue;

    fn try_from(UncheckedSpan { start, end }: UncheckedSpan) -> Result<Self, Self::Error> {
        Self::new(start.get(), end.get()).ok_or(InvalidValue::BackwardSpan { start, end })
    }
}

/// Lines of one file, counted from 1, with both ends included and `start <= end`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "UncheckedRange")]
pub struct LineRange {
    #[serde(flatten)]
    pub span: Span,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_path: Option<FilePath>,
}

// Not flattened, since serde would then lose the path to a bad field.
#[derive(Deserialize, JsonSchema)]
struct UncheckedRange {
    start: NonZeroUsize,
    end: NonZeroUsize,
    /// Defaults to the first of `file_paths`.
    file_path: Option<FilePath>,
}

impl TryFrom<UncheckedRange> for LineRange {
    type Error = InvalidValue;

    fn try_from(UncheckedRange { start, end, file_path }: UncheckedRange) -> Result<Self, Self::Error> {
        Ok(Self { span: UncheckedSpan { start, end }.try_into()?, file_path })
    }
}

/// A list with at least one item.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<T>")]
#[schemars(inline, extend("minItems" = 1))]
pub struct NonEmpty<T>(Vec<T>);

impl<T> NonEmpty<T> {
    pub fn one(item: T) -> Self {
        Self(vec![item])
    }

    pub fn first(&self) -> &T {
        &self.0[0]
    }
}

impl<T> TryFrom<Vec<T>> for NonEmpty<T> {
    type Error = InvalidValue;

    fn try_from(items: Vec<T>) -> Result<Self, Self::Error> {
        if items.is_empty() { Err(InvalidValue::EmptyList) } else { Ok(Self(items)) }
    }
}

impl<T> Deref for NonEmpty<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}
