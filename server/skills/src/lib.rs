//! Skill packages and workflows. The built-in actions are packages too, compiled into the binary.

mod built_in;
mod cases;
mod catalog;
mod manifest;
mod package;
mod problem;
pub mod search;
mod shelf;
mod template;
mod template_names;
mod workflow;

pub use built_in::{AS_REPORT, SYSTEM_PROMPT, built_in, built_in_file, default_for};
pub use cases::Case;
pub use catalog::Catalog;
pub use manifest::{Origin, Skill, version_range};
pub use package::{MANIFEST, Package};
pub use problem::{Problem, line_of_key, nearest, read_text};
pub use shelf::{Freshness, Shelf};
pub use template::Template;
pub use workflow::{Step, Workflow};
