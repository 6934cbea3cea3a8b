//! Reads one layer of settings, and says where it is wrong.

use std::path::Path;

use seed_protocol::{Error, Result};
use seed_skills::{Catalog, Problem, line_of_key, nearest, read_text};
use serde::Deserialize as _;
use serde_json::{Map, Value, json};

use super::{BackendConfig, McpServer, SandboxSettings, Settings, names};

#[derive(Debug, Default)]
pub(super) struct Layer {
    pub(super) values: Map<String, Value>,
    pub(super) notes: Vec<String>,
    /// Each key that is no setting, with a sentence about it.
    unknown: Vec<(String, String)>,
    /// The values if each misspelt key were the one that it is nearest to.
    pub(super) meant: Map<String, Value>,
    /// The notes about those keys.
    pub(super) slips: Vec<String>,
}

pub(crate) fn problems_in(path: &Path, text: &str, catalog: &Catalog) -> Vec<Problem> {
    let layer = match Layer::of_text(path, text) {
        Ok(layer) => layer,
        Err(problem) => return vec![problem],
    };
    let settings = serde_json::from_value(layer.values.into()).unwrap_or_default();
    let all = layer.unknown.into_iter().chain(names::misspelt(&settings, catalog));
    all.map(|(key, sentence)| Problem::new(path, line_of_key(text, &key), sentence)).collect()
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

    pub(super) fn is_misspelt(&self, key: &str) -> bool {
        self.meant.get(key) != self.values.get(key)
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
        let (mut layer, mut meant) = (Self::default(), json!(typed));
        for (parents, blank) in maps_in(raw) {
            let object = parents.iter().fold(raw, |value, key| &value[key]);
            let known = || blank.as_object().into_iter().flat_map(Map::keys).map(String::as_str);
            let is_unknown = |key: &str| blank.get(key).is_none() && key != "$schema";
            for (key, value) in object.as_object().into_iter().flatten().filter(|(key, _)| is_unknown(key)) {
                let near = nearest(key, known());
                let advice = near.map_or("Remove it.".into(), |near| format!("Did you mean `{near}`?"));
                let sentence = format!("There is no setting `{key}`. {advice}");
                let note = format!("{}: {sentence}", place_of(key));
                if let Some(near) = near.filter(|near| object[near].is_null()) {
                    let mut tried = meant.clone();
                    parents.iter().fold(&mut tried, |value, key| &mut value[key])[near] = value.clone();
                    if Settings::deserialize(&tried).is_ok() {
                        meant = tried;
                        layer.slips.push(note.clone());
                    }
                }
                layer.unknown.push((key.clone(), sentence));
                layer.notes.push(note);
            }
        }
        let set =
            |all: Value| all.as_object().cloned().into_iter().flatten().filter(|(_, value)| !value.is_null()).collect();
        Self { values: set(json!(typed)), meant: set(meant), ..layer }
    }
}

/// Each map with fixed keys: the keys that lead to it, and a blank one of its kind.
fn maps_in(raw: &Value) -> Vec<(Vec<&str>, Value)> {
    let mut maps = vec![(Vec::new(), json!(Settings::default())), (vec!["sandbox"], json!(SandboxSettings::default()))];
    for (key, blank) in [("backends", json!(BackendConfig::default())), ("mcp_servers", json!(McpServer::default()))] {
        let names = raw[key].as_object().into_iter().flat_map(Map::keys);
        maps.extend(names.map(|name| (vec![key, name], blank.clone())));
    }
    maps
}
