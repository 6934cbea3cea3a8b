//! The settings, which have the same keys in every place that can set them.

mod approvals;
mod commands;
mod files;
mod guarded;
mod layers;
mod loaded;
mod names;
mod presets;
mod read;
mod recent;
mod repository;
pub mod trust;
mod write;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
pub use seed_backends::{BackendConfig, BackendKind};
use seed_protocol::{Error, Result};
use seed_skills::Skill;
use seed_workspace::Exclusions;
use serde::{Deserialize, Serialize};

pub(crate) use self::approvals::Approvals;
pub use self::commands::{McpServer, RunCommands, SandboxSettings};
pub use self::files::user_file;
pub(crate) use self::files::{PROJECT_FILE, is_project_file};
pub use self::layers::Sources;
pub use self::loaded::Loaded;
pub use self::presets::{PRESETS, Preset};
pub(crate) use self::read::problems_in;
pub use self::recent::RecentSettings;
pub use self::write::save_choice;
use crate::Choice;

pub const BUILT_IN_ENGINE: &str = "rules";

/// Every key is optional. A project's file sets those marked † only once the user trusts the project.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Settings {
    /// † A preset, or a key of `backends`. The default is `rules`, the built-in engine.
    pub model_provider: Option<String>,
    /// † The model of `model_provider`. The default is the backend's own.
    pub model: Option<String>,
    /// † Backends by name. One with a preset's name adjusts that preset.
    pub backends: Option<BTreeMap<String, Option<BackendConfig>>>,
    /// † A backend by a workflow's step, by skill or by intent.
    pub routes: Option<BTreeMap<String, String>>,
    /// † Backends to try, in order, when one is unavailable.
    pub fallback: Option<Names>,
    /// The most tokens that a model is shown. The default is the backend's own, or else 8192.
    pub max_context_tokens: Option<std::num::NonZeroUsize>,
    /// How long a backend may say nothing. The default is 300.
    pub timeout_seconds: Option<Seconds>,
    /// † How often a reply that is malformed or fails tests is asked for again. The default is 2.
    pub max_repairs: Option<u8>,
    /// When an edit lands by itself. The default is `checked`, and a project needs your trust to loosen it.
    pub mode: Option<Mode>,
    /// The skills, intents or workflows to list in the menu. The default is all.
    pub actions: Option<Names>,
    /// The language of reports and findings. The default is the instruction's, or else English.
    pub language: Option<String>,
    /// Files that are never read or sent, written as in `.gitignore`. The layers add up.
    pub exclude: Option<Names>,
    /// † When a check on the allow-list runs. The default is `sandboxed`.
    pub run_commands: Option<RunCommands>,
    /// † The leading words of the commands that may run as checks. It replaces the default list.
    pub allowed_commands: Option<Names>,
    /// † The command that runs the tests, from the project's root. The default is detected, and runs only the related ones.
    pub test_command: Option<Names>,
    /// † How long one command may take. The default is 60, and a time-out means untested.
    pub test_timeout_seconds: Option<Seconds>,
    /// † What a check may reach.
    pub sandbox: Option<SandboxSettings>,
    /// † MCP servers by name, whose tools a backend may call.
    pub mcp_servers: Option<BTreeMap<String, McpServer>>,
    /// † Also record a git stash entry before each change. It is off, since that changes what `git stash pop` restores.
    pub git_stash: Option<bool>,
    /// The editor's folders, from which `exclude` holds as it does from the root.
    #[serde(skip)]
    pub workspace_folders: Vec<PathBuf>,
}

/// From the most lenient to the strictest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// An edit lands unless it carries a warning.
    Auto,
    /// As `auto`, but a model's code also waits unless tests passed on it.
    #[default]
    Checked,
    /// Every edit waits as a proposal.
    Confirm,
    /// As `confirm`, and the request waits before it is sent.
    Guided,
}

/// A list, or one name alone.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a list of names")]
pub enum Names {
    List(Vec<String>),
    One(String),
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(inline, extend("exclusiveMinimum" = 0))]
pub struct Seconds(f64);

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        if seconds > 0.0 && seconds <= 1e7 { Ok(Self(seconds)) } else { Err("expected a number of seconds above 0") }
    }
}

pub(crate) fn listed(names: Option<&Names>) -> &[String] {
    match names {
        Some(Names::List(names)) => names,
        Some(Names::One(name)) => std::slice::from_ref(name),
        None => &[],
    }
}

impl Settings {
    pub fn provider(&self) -> &str {
        self.model_provider.as_deref().unwrap_or(BUILT_IN_ENGINE)
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs_f64(self.timeout_seconds.map_or(300.0, |seconds| seconds.0))
    }

    /// The user's own patterns. A project's are read folder by folder, since each starts from its own.
    pub fn excluded(&self) -> &[String] {
        listed(self.exclude.as_ref())
    }

    pub fn exclusions(&self) -> Exclusions {
        let (patterns, workspace_folders) = (self.excluded().to_vec(), self.workspace_folders.clone());
        Exclusions { patterns, workspace_folders, patterns_in: files::exclude_in }
    }

    /// Every backend that code may go to, the provider first.
    pub fn destinations(&self) -> Result<Vec<Choice>> {
        let others = self.routes.iter().flat_map(BTreeMap::values).chain(listed(self.fallback.as_ref()));
        let mut choices = vec![self.choose(self.provider())?];
        for choice in others.filter_map(|name| self.choose(name).ok()) {
            if !choice.config.is_built_in() && !choices.contains(&choice) {
                choices.push(choice);
            }
        }
        Ok(choices)
    }

    /// Whether the menu has an action that goes by any of these names.
    pub fn lists(&self, names: &[&str]) -> bool {
        self.actions.is_none() || listed(self.actions.as_ref()).iter().any(|name| names.contains(&name.as_str()))
    }

    /// Whether a skill would go to the built-in engine, which cannot do it.
    pub fn needs_model(&self, skill: &Skill, language: Option<&seed_grammars::Language>) -> bool {
        self.route_names(&skill.names()).all(|name| self.kind_of(name) == Some(BackendKind::Rules))
            && !seed_backends::rules::can_do(&skill.name, language)
    }

    /// Quicker than `choose`, for the menu.
    pub fn kind_of(&self, backend: &str) -> Option<BackendKind> {
        let own = self.backends.as_ref().and_then(|backends| backends.get(backend)?.as_ref()?.kind);
        own.or_else(|| Some(PRESETS.iter().find(|preset| preset.name == backend)?.kind))
    }

    fn route_names(&self, names: &[&str]) -> impl Iterator<Item = &str> + use<'_> {
        let own = |name: &&str| self.routes.as_ref()?.get(*name).map(String::as_str);
        let (first, fallbacks) = match names.contains(&"extract") && own(&"extract").is_none() {
            true => (BUILT_IN_ENGINE, &[][..]),
            false => (names.iter().find_map(own).unwrap_or(self.provider()), listed(self.fallback.as_ref())),
        };
        std::iter::once(first).chain(fallbacks.iter().map(String::as_str).filter(move |name| *name != first))
    }

    /// The backend for the first of these names that has one, and then its fallbacks.
    pub fn route(&self, names: &[&str]) -> Result<Vec<Choice>> {
        self.route_names(names).map(|name| self.choose(name)).collect()
    }

    /// A backend's preset, with the user's adjustments over it.
    pub fn choose(&self, name: &str) -> Result<Choice> {
        let own =
            self.backends.as_ref().and_then(|backends| backends.get(name)).map(|own| own.clone().unwrap_or_default());
        let preset = PRESETS.iter().find(|preset| preset.name == name).map(Preset::config);
        if own.is_none() && preset.is_none() {
            let mut known: Vec<&str> = self.backends.iter().flatten().map(|(name, _)| name.as_str()).collect();
            known.extend(PRESETS.iter().map(|preset| preset.name));
            let advice = seed_skills::nearest(name, known.iter().copied())
                .map_or_else(|| format!("Use one of {}.", known.join(", ")), |near| format!("Did you mean `{near}`?"));
            return Err(Error::usage(format!("There is no backend `{name}`. {advice}")));
        }
        let mut merged = serde_json::json!(preset.unwrap_or_default());
        layers::merge(&mut merged, serde_json::json!(own));
        let mut config: BackendConfig = serde_json::from_value(merged).unwrap_or_default();
        config.model = self.model.clone().filter(|_| name == self.provider()).or(config.model);
        config.max_context_tokens = self.max_context_tokens.or(config.max_context_tokens);
        Ok(Choice { name: name.to_owned(), config })
    }
}
