//! Reads one layer of settings, and says where it is wrong.

use std::path::Path;

use seed_protocol::{Error, Result};
use seed_skills::{Problem, line_of_key, nearest, read_text};
use serde_json::{Map, Value, json};

use super::{BackendConfig, McpServer, SandboxSettings, Settings};

#[derive(Debug, Default)]
pub(super) struct Layer {
    pub(super) values: Map<String, Value>,
    pub(super) notes: Vec<String>,
    /// Each key that is no setting, with a sentence about it.
    unknown: Vec<(String, String)>,
    /// The value of a key that was probably meant to be `model_provider`, and the note about it.
    pub(super) meant_provider: Option<(String, String)>,
}

pub(crate) fn problems_in(path: &Path, text: &str) -> Vec<Problem> {
    let located = |(key, sentence): (String, String)| Problem::new(path, line_of_key(text, &key), sentence);
    Layer::of_text(path, text)
        .map_or_else(|problem| vec![problem], |layer| layer.unknown.into_iter().map(located).collect())
}

impl Layer {
    pub(super) fn of_file(path: &Path) -> Result<Option<Self>> {
        if path.try_exists().is_ok_and(|exists| !exists) {
            return Ok(None);
        }
        let layer = read_text(path).and_then(|text| Self::of_text(path, &text));
        layer.map(Some).map_err(|problem| Problem::as_error(&[problem]))
    }

    fn of_text(path: &Path, text: &str) -> Result<Self, Problem> {
        let invalid = |error| Problem::of_yaml(path, &error);
        let typed: Option<Settings> = serde_saphyr::from_str(text).map_err(invalid)?;
        let raw: Option<Value> = serde_saphyr::from_str(text).map_err(invalid)?;
        let place_of = |key: &str| format!("{}:{}", path.display(), line_of_key(text, key));
        Ok(Self::new(&typed.unwrap_or_default(), &raw.unwrap_or_default(), &place_of))
    }

    /// `place` says in messages where the value came from.
    pub(super) fn of_json(value: &Value, place: &str) -> Result<Self> {
        let mut value = value.get("seed").unwrap_or(value).clone();
        // Lua has one empty table, which arrives as a list.
        if let Some(object) = value.as_object_mut() {
            object.retain(|key, value| {
                *value != json!([]) || !matches!(key.as_str(), "backends" | "routes" | "sandbox" | "mcp_servers")
            });
        } else {
            return Ok(Self::default());
        }
        let typed = serde_path_to_error::deserialize(&value)
            .map_err(|error| Error::usage(format!("In {place}, {error}. Mend that setting.")))?;
        Ok(Self::new(&typed, &value, &|_| format!("In {place}")))
    }

    fn new(typed: &Settings, raw: &Value, place_of: &dyn Fn(&str) -> String) -> Self {
        let mut layer = Self { values: json!(typed).as_object().cloned().unwrap_or_default(), ..Self::default() };
        let top_keys: Vec<&str> = layer.values.keys().map(String::as_str).collect();
        let mut unknown = |object: &Value, known: &[&str]| {
            for (key, value) in object
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(key, _)| !known.contains(&key.as_str()) && *key != "$schema")
            {
                let near = nearest(key, known.iter().copied());
                let advice = near.map_or("Remove it.".into(), |near| format!("Did you mean `{near}`?"));
                let sentence = format!("There is no setting `{key}`. {advice}");
                let note = format!("{}: {sentence}", place_of(key));
                layer.unknown.push((key.clone(), sentence));
                if let Some((name, "model_provider")) = value.as_str().zip(near) {
                    layer.meant_provider = Some((name.to_owned(), note.clone()));
                }
                layer.notes.push(note);
            }
        };
        unknown(raw, &top_keys);
        let each_of = |key: &str| raw[key].as_object().into_iter().flat_map(Map::values).collect::<Vec<_>>();
        for (objects, blank) in [
            (each_of("backends"), json!(BackendConfig::default())),
            (each_of("mcp_servers"), json!(McpServer::default())),
            (vec![&raw["sandbox"]], json!(SandboxSettings::default())),
        ] {
            let keys: Vec<&str> = blank.as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
            objects.into_iter().for_each(|object| unknown(object, &keys));
        }
        layer.values.retain(|_, value| !value.is_null());
        layer
    }
}
