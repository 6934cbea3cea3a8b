use crate::{Error, OutputFormat, Result};

pub const VERSION_HEADER: &str = "X-Seed-Version";

/// The versions of Seed that differ in a way that we act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    V2_0,
    /// Adds the `json_schema` output.
    V2_1,
}

impl Version {
    pub const OURS: &str = "2.1";

    /// Reads a peer's header. No header means 2.0, and a later minor version is read as ours.
    pub fn of_peer(header: Option<&str>) -> Result<Self> {
        let Some(header) = header else { return Ok(Self::V2_0) };
        let mut numbers = header.trim().split('.').map(str::parse::<u32>);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(2)), None | Some(Ok(0))) => Ok(Self::V2_0),
            (Some(Ok(2)), Some(Ok(_))) => Ok(Self::V2_1),
            _ => Err(Error::invalid(format!(
                "The peer speaks Seed version {header}, and this side speaks {}.",
                Self::OURS
            ))
            .hint("Upgrade the older one.")),
        }
    }

    /// The format to ask of, or give to, a peer of this version in place of `wanted`.
    pub fn nearest_format(self, wanted: OutputFormat) -> OutputFormat {
        match (self, wanted) {
            (Self::V2_0, OutputFormat::JsonSchema) => OutputFormat::MarkdownReport,
            _ => wanted,
        }
    }
}
