//! Puts the layers of settings together. Later ones win.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use seed_protocol::{Error, Result};
use seed_skills::{Catalog, Freshness};
use serde_json::{Map, Value, json};

use super::names::misspelt_route;
use super::read::Layer;
use super::trust::{self, Trust};
use super::{Mode, RunCommands, Settings};
use crate::Choice;
use crate::skills::Homes;

pub(crate) const PROJECT_FILE: &str = "seed-config.yaml";

/// The keys that choose an endpoint, read a key, spend money or run a command.
const NEEDS_TRUST: [&str; 12] = [
    "model_provider",
    "model",
    "backends",
    "routes",
    "fallback",
    "max_repairs",
    "run_commands",
    "allowed_commands",
    "test_command",
    "test_timeout_seconds",
    "sandbox",
    "mcp_servers",
];

/// The layers that do not depend on the project.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// `initializationOptions`, and then the `seed` section.
    pub editor: [Value; 2],
    pub config_file: Option<PathBuf>,
    pub flags: Value,
    /// Folders that the user has trusted in the editor itself.
    pub trusted_folders: Vec<PathBuf>,
}

#[derive(Debug, Clone, Default)]
pub struct Loaded {
    pub settings: Settings,
    /// What the user should be told once.
    pub notes: Vec<String>,
    pub trust: Trust,
    /// What the project's file sets that needs trust.
    pub guarded: Map<String, Value>,
    /// What the settings would be if the project were trusted, while the user has not decided.
    if_trusted: Option<Settings>,
    /// What they would be with no key misspelt, and the notes about those keys.
    if_spelt_right: Option<(Settings, String)>,
    homes: Homes,
    skills: OnceLock<Catalog>,
}

pub fn user_file() -> Result<PathBuf> {
    Ok(crate::state::config_folder()?.join("config.yaml"))
}

/// Maps merge key by key, and null sets nothing.
pub(super) fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(over)) => {
            over.into_iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value))
        }
        (base, over) => *base = over,
    }
}

fn combine<'l>(layers: impl Iterator<Item = &'l Map<String, Value>>) -> Settings {
    let mut merged = json!({});
    let mut excluded = Vec::new();
    for layer in layers {
        // One provider's model means nothing to another.
        if layer
            .get("model_provider")
            .is_some_and(|provider| merged.get("model_provider").is_some_and(|earlier| earlier != provider))
        {
            merged["model"] = Value::Null;
        }
        excluded.extend(
            layer
                .get("exclude")
                .into_iter()
                .flat_map(|globs| globs.as_array().cloned().unwrap_or_else(|| vec![globs.clone()])),
        );
        merge(&mut merged, Value::Object(layer.clone()));
    }
    merged["exclude"] = excluded.into();
    serde_json::from_value(merged).unwrap_or_default()
}

impl Sources {
    /// The files that `load` reads, whether or not they exist.
    pub(super) fn files(&self, root: &Path) -> Vec<PathBuf> {
        [user_file().ok(), Some(root.join(PROJECT_FILE)), self.config_file.clone(), trust::file_of(root).ok()]
            .into_iter()
            .flatten()
            .collect()
    }

    pub fn load(&self, root: &Path) -> Result<Loaded> {
        let user = user_file().map_or(Ok(None), |file| Layer::of_file(&file))?.unwrap_or_default();
        let project = Layer::of_file(&root.join(PROJECT_FILE))?.unwrap_or_default();
        let mut later = self
            .editor
            .iter()
            .map(|value| Layer::of_json(value, "the editor's settings"))
            .collect::<Result<Vec<_>>>()?;
        if let Some(file) = &self.config_file {
            later.push(
                Layer::of_file(file)?
                    .ok_or_else(|| Error::usage(format!("{} does not exist. Check --config.", file.display())))?,
            );
        }
        later.push(Layer::of_json(&self.flags, "the flags")?);
        let with_project = |project: &Map<String, Value>| {
            combine([&user.values, project].into_iter().chain(later.iter().map(|layer| &layer.values)))
        };

        let (guarded, mut open): (Map<_, _>, Map<_, _>) =
            project.values.clone().into_iter().partition(|(key, _)| NEEDS_TRUST.contains(&key.as_str()));
        let trust = match trust::of(root, &guarded)? {
            Trust::Undecided if self.trusted_folders.iter().any(|folder| root.starts_with(folder)) => Trust::Trusted,
            recorded => recorded,
        };
        let all = || [&user, &project].into_iter().chain(&later);
        let mut notes: Vec<String> = all().flat_map(|layer| layer.notes.clone()).collect();
        notes.dedup();
        let mode_in = |values: &Map<String, Value>| {
            values.get("mode").and_then(|mode| serde_json::from_value::<Mode>(mode.clone()).ok())
        };
        if mode_in(&open) < Some(mode_in(&user.values).unwrap_or_default()) {
            open.remove("mode");
        }
        let is_undecided = trust == Trust::Undecided && !guarded.is_empty();
        if is_undecided {
            let keys = guarded.keys().cloned().collect::<Vec<_>>().join(", ");
            notes.push(format!(
                "{PROJECT_FILE} sets {keys}, skipped until you run `seed trust` or `seed trust --deny`."
            ));
        }
        let mut settings = with_project(if trust == Trust::Trusted { &project.values } else { &open });
        let mut if_trusted = is_undecided.then(|| with_project(&project.values));
        let slips: Vec<_> = all().flat_map(|layer| layer.slips.clone()).collect();
        let mut meant = (!slips.is_empty()).then(|| {
            let mut projects = project.meant.clone();
            projects.retain(|key, _| trust != Trust::Denied || !NEEDS_TRUST.contains(&key.as_str()));
            combine([&user.meant, &projects].into_iter().chain(later.iter().map(|layer| &layer.meant)))
        });
        // A misspelt key may still hold something back. It never allows more.
        if let Some(meant) = &meant {
            settings.exclude.clone_from(&meant.exclude);
            let is_stricter = match meant.run_commands {
                Some(RunCommands::Never) => true,
                Some(RunCommands::Ask) => trust == Trust::Trusted && settings.run_commands != Some(RunCommands::Never),
                _ => false,
            };
            if is_stricter && all().any(|layer| layer.is_misspelt("run_commands")) {
                settings.run_commands = meant.run_commands;
            }
        }
        // A provider that a flag names is the one to use.
        if self.flags["model_provider"].is_string() {
            if_trusted.iter_mut().chain(&mut meant).chain([&mut settings]).for_each(|settings| settings.routes = None);
        }
        Ok(Loaded {
            settings,
            if_trusted,
            notes,
            trust,
            guarded,
            if_spelt_right: meant.zip(Some(slips.join(" "))),
            homes: Homes::of(root),
            skills: OnceLock::new(),
        })
    }
}

impl Loaded {
    /// They are read when they are first needed.
    pub fn skills(&self) -> &Catalog {
        self.skills.get_or_init(|| self.catalog(Freshness::Exact))
    }

    pub fn catalog(&self, freshness: Freshness) -> Catalog {
        self.homes.catalog(self.trust == Trust::Trusted, freshness)
    }

    /// The backends for a skill. It refuses where the settings may have meant the code to go somewhere else.
    pub fn route(&self, names: &[&str]) -> Result<Vec<Choice>> {
        let places = |settings: &Settings| {
            let route = settings.route(names).ok()?;
            Some(
                route
                    .into_iter()
                    .map(|choice| (choice.name, choice.config.kind, choice.config.url, choice.config.command))
                    .collect::<Vec<_>>(),
            )
        };
        if self.if_trusted.as_ref().is_some_and(|trusted| places(trusted) != places(&self.settings)) {
            return Err(Error::usage(format!(
                "{PROJECT_FILE} chooses another backend, so nothing was sent. Run `seed trust` to use it, or `seed trust --deny` to use yours."
            )));
        }
        let first_place = |settings: &Settings| places(settings)?.into_iter().next();
        let by_key =
            self.if_spelt_right.as_ref().filter(|(meant, _)| first_place(meant) != first_place(&self.settings));
        let by_route = || {
            self.settings.routes.as_ref()?;
            let (sentence, backend) = misspelt_route(&self.settings, names, self.skills())?;
            (backend != self.settings.provider()).then(|| format!("In `routes`: {sentence}"))
        };
        match by_key.map(|(_, slips)| slips.clone()).or_else(by_route) {
            Some(slip) => Err(Error::usage(format!("Nothing was sent. {slip}"))),
            None => self.settings.route(names),
        }
    }
}
