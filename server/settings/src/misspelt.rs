//! Names in the settings that are nearly those of a backend or an action. A name that is near to none may be defined in
//! another layer, so it is left alone.

use std::path::Path;

use seed_protocol::Intent;
use seed_skills::{Catalog, Problem, line_of_key, nearest};

use crate::read::Layer;
use crate::{PRESETS, Settings, listed, user_file};

/// What is wrong in a settings file.
pub fn problems_in(path: &Path, text: &str, catalog: &Catalog) -> Vec<Problem> {
    let layer = match Layer::of_text(path, text) {
        Ok(layer) => layer,
        Err(problem) => return vec![problem],
    };
    let settings = serde_json::from_value(layer.values.into()).unwrap_or_default();
    let all = layer.unknown.into_iter().chain(misspelt(&settings, catalog));
    all.map(|(key, sentence)| Problem::new(path, line_of_key(text, &key), sentence)).collect()
}

/// All that `routes` and `actions` can name.
fn actions(catalog: &Catalog) -> Vec<&str> {
    let skills = catalog.standard().chain(catalog.added()).map(|skill| skill.name.as_str());
    let workflows = catalog.workflows().flat_map(|workflow| workflow.step_ids().chain([workflow.name.as_str()]));
    Intent::ALL.map(Intent::name).into_iter().chain(skills).chain(workflows).collect()
}

fn slip(what: &str, name: &str, known: &[&str]) -> Option<String> {
    if known.contains(&name) {
        return None;
    }
    let near = nearest(name, known.iter().copied())?;
    Some(format!("There is no {what} `{name}`. Did you mean `{near}`?"))
}

/// A sentence on a key of `routes` that was probably meant to be one of `names`, with the backend that it names.
pub(crate) fn misspelt_route<'s>(
    settings: &'s Settings,
    names: &[&str],
    catalog: &Catalog,
) -> Option<(String, &'s str)> {
    let routes = settings.routes.as_ref().filter(|routes| !names.iter().any(|name| routes.contains_key(*name)))?;
    let known = actions(catalog);
    routes.iter().find_map(|(key, backend)| {
        nearest(key, known.iter().copied()).filter(|near| names.contains(near))?;
        Some((slip("action", key, &known)?, backend.as_str()))
    })
}

/// A sentence on each misspelt name, with the key on whose line the name stands.
fn misspelt(settings: &Settings, catalog: &Catalog) -> Vec<(String, String)> {
    let users = user_file().and_then(|file| Layer::of_file(&file)).ok().flatten().unwrap_or_default().values;
    let users = users.get("backends").and_then(|backends| backends.as_object()).into_iter().flat_map(|it| it.keys());
    let defined = settings.backends.iter().flat_map(|backends| backends.keys()).chain(users).map(String::as_str);
    let backends: Vec<_> = defined.chain(PRESETS.iter().map(|preset| preset.name)).collect();
    let actions = actions(catalog);
    let mut found = Vec::new();
    let mut check = |key: &str, what: &str, name: &str, known: &[&str]| {
        found.extend(slip(what, name, known).map(|sentence| (key.to_owned(), sentence)));
    };
    settings.model_provider.iter().for_each(|name| check("model_provider", "backend", name, &backends));
    listed(settings.fallback.as_ref()).iter().for_each(|name| check("fallback", "backend", name, &backends));
    listed(settings.actions.as_ref()).iter().for_each(|name| check("actions", "action", name, &actions));
    for (action, backend) in settings.routes.iter().flatten() {
        check(action, "action", action, &actions);
        check(action, "backend", backend, &backends);
    }
    found
}
