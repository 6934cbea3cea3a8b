use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::{Error, Result};

/// The Draft-07 schema of what `T` accepts.
pub fn draft7_schema<T: JsonSchema>() -> Value {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<T>().to_value()
}

/// Checks a `json_schema` output's `data`.
pub fn check_data(schema: &Value, data: &Value) -> Result<()> {
    let validator = jsonschema::draft7::new(schema)
        .map_err(|error| Error::at("/json_schema", format!("this is not a usable Draft-07 schema: {error}.")))?;
    validator.validate(data).map_err(|error| Error::at(&format!("/data{}", error.instance_path()), format!("{error}.")))
}

/// Checks that a schema is Draft-07, and can be used as it is.
pub fn check_schema(schema: &Value) -> Result<()> {
    let unusable = |error: jsonschema::ValidationError<'_>| {
        Error::at(error.instance_path().as_str(), format!("this is not a usable Draft-07 schema: {error}."))
    };
    jsonschema::draft7::new(schema).map(drop).map_err(unusable)
}
