use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use crate::{Error, Result};

/// Reads a typed value. A failure gives the JSON pointer of the bad field.
pub(crate) fn read<T: DeserializeOwned>(value: &Value) -> Result<T> {
    if !value.is_object() {
        return Err(Error::at("", "expected a JSON object."));
    }
    serde_path_to_error::deserialize(value).map_err(|error| {
        let mut pointer = String::new();
        for segment in error.path() {
            match segment {
                Segment::Seq { index } => pointer += &format!("/{index}"),
                Segment::Map { key } => pointer += &format!("/{}", key.replace('~', "~0").replace('/', "~1")),
                Segment::Enum { .. } | Segment::Unknown => {}
            }
        }
        let problem = error.inner().to_string();
        if let Some(field) = problem.strip_prefix("missing field `") {
            pointer += &format!("/{}", field.trim_end_matches('`'));
        }
        Error::at(&pointer, format!("{problem}."))
    })
}
