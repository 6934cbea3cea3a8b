//! Diffs and reports, as files for an editor to open.

use std::path::PathBuf;

use seed_protocol::Result;
use seed_settings::state;

/// Writes a diff or a report for an editor to open. The name is fresh each time, since editors do not reread one.
pub fn save_view(title: &str, extension: &str, text: &str) -> Result<PathBuf> {
    let folder = state::folder("views")?;
    let words: Vec<_> =
        title.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let name: String = words.join("-").to_lowercase().chars().take(40).collect();
    let path = folder.join(format!("{name}-{}.{extension}", &uuid::Uuid::new_v4().simple().to_string()[..6]));
    state::write(&path, text)?;
    state::prune(&folder, 100, 50 << 20);
    Ok(seed_workspace::resolve_links(&path))
}
