//! The built-in engine: offline, instant, small and exact. It declines whenever it cannot be sure.

mod audit;
mod document;
mod extract;
pub mod outline;
mod paths;
mod refactor;
mod syntax;

use seed_grammars::Language;

pub use self::audit::findings;
pub use self::document::documented;
pub use self::extract::extracted;
pub use self::refactor::simplified;

/// The skills that the built-in engine can do.
pub const SKILLS: [&str; 5] = ["refactor", "extract", "document", "test", "audit"];

/// Whether the built-in engine can do a skill in a language.
pub fn can_do(skill: &str, language: Option<&Language>) -> bool {
    SKILLS.contains(&skill) && language.is_some_and(Language::has_rules)
}

/// As `can_do`, for a request that may have an instruction. Extract Function reads one as the new function's name.
pub fn can_take(skill: &str, language: Option<&Language>, has_instruction: bool) -> bool {
    can_do(skill, language) && (!has_instruction || skill == "extract")
}

#[cfg(test)]
mod tests;
