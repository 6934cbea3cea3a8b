//! Skill packages and workflows. The built-in actions are packages too, compiled into the binary.

mod built_in;
mod cases;
mod catalog;
mod embedded;
mod lines;
mod manifest;
mod names;
mod package;
mod plan;
mod problem;
mod read;
pub mod search;
mod shelf;
mod template;
mod workflow;

pub use built_in::{built_in, default_for};
pub use cases::Case;
pub use catalog::Catalog;
pub use embedded::{AS_REPORT, SYSTEM_PROMPT, built_in_file};
pub use lines::line_of_key;
pub use manifest::{Origin, Skill, version_range};
pub use names::nearest;
pub use package::{MANIFEST, Package};
pub use problem::Problem;
pub use read::read_text;
pub use shelf::{Freshness, Shelf};
pub use template::{Template, TemplateError};
pub use workflow::{Step, Workflow};
