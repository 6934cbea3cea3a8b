//! Reads one layer of settings, and says where it is wrong.

use std::path::Path;

use seed_protocol::{Error, Result, limits};
use serde_json::{Map, Value, json};

use super::{BackendConfig, McpServer, SandboxSettings, Settings};

#[derive(Debug, Default)]
pub(super) struct Layer {
    pub(super) values: Map<String, Value>,
    pub(super) notes: Vec<String>,
    /// The value of a key that was probably meant to be `model_provider`.
    pub(super) meant_provider: Option<(String, String)>,
}

pub(super) fn nearest<'k>(word: &str, known: impl Iterator<Item = &'k str>) -> Option<&'k str> {
    let word = word.to_lowercase();
    let likeness = |name: &str| {
        strsim::normalized_damerau_levenshtein(&word, name)
            + if word.len() > 3 && name.contains(&word) { 0.3 } else { 0.0 }
    };
    known
        .map(|name| (likeness(name), name))
        .filter(|(score, _)| *score >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// The warnings for a settings file, or the error that makes it unusable.
pub fn check_file(path: &Path) -> Result<Vec<String>> {
    let missing = || Error::usage(format!("{} does not exist. Check the path.", path.display()));
    Ok(Layer::of_file(path)?.ok_or_else(missing)?.notes)
}

impl Layer {
    pub(super) fn of_file(path: &Path) -> Result<Option<Self>> {
        let place = path.display();
        let unreadable = |error: std::io::Error| {
            Error::usage(format!("{place} cannot be read: {error}. It must be a UTF-8 text file."))
        };
        let metadata = match path.metadata() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            other => other.map_err(unreadable)?,
        };
        if !metadata.is_file() {
            return Err(Error::usage(format!("{place} is not a plain file. Put the settings in one.")));
        }
        let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
        limits::SETTINGS_FILE.check(&place, size).map_err(|error| Error::usage(error.message))?;
        let text = std::fs::read_to_string(path).map_err(unreadable)?;
        // A snippet would show the lines nearby, and someone may have pasted a key there.
        let invalid =
            |error: serde_saphyr::Error| Error::usage(format!("{place}: {}. Mend that line.", error.without_snippet()));
        let typed: Option<Settings> = serde_saphyr::from_str(&text).map_err(invalid)?;
        let raw: Option<Value> = serde_saphyr::from_str(&text).map_err(invalid)?;
        let line_of = |key: &str| {
            let is_key = |line: &str| {
                seed_edit::words::positions(line, key).any(|at| {
                    line[at + key.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':')
                        && !line[..at].contains('#')
                })
            };
            format!("{place}:{}", text.lines().position(is_key).unwrap_or(0) + 1)
        };
        Ok(Some(Self::new(&typed.unwrap_or_default(), &raw.unwrap_or_default(), &line_of)))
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
                let note = format!("{}: there is no setting `{key}`. {advice}", place_of(key));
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
