//! What a skill needs in order to run, and how it has done.

mod health;
mod needs;

use seed_grammars::Language;
use seed_settings::Settings;
use seed_skills::Skill;

pub use self::health::{Health, Standing};
pub(crate) use self::needs::check_dependencies;

/// Whether a skill would go to the built-in engine, which cannot do it.
pub fn needs_model(settings: &Settings, skill: &Skill, language: Option<&Language>) -> bool {
    settings.goes_only_to_rules(&skill.names()) && !seed_rules::can_do(&skill.name, language)
}
