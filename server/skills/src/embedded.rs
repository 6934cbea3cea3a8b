//! The files of the `builtin` folder, which are compiled into the binary.

use include_dir::{Dir, include_dir};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/builtin");

/// The text that comes before any skill's prompt.
pub const SYSTEM_PROMPT: &str = include_str!("../builtin/system.md");
/// The text that ends a prompt when a report is wanted from a skill that normally makes something else.
pub const AS_REPORT: &str = include_str!("../builtin/as_report.md");

/// A file by its path, such as `audit/schema.json`.
pub fn built_in_file(path: &str) -> Option<&'static str> {
    FILES.get_file(path)?.contents_utf8()
}
