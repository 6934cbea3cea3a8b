//! The actions that trust a project or decline it.

use seed_protocol::ContentHash;
use seed_settings::Trust;
use seed_settings::{BackendKind, Loaded, RunCommands};
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::Uri;

use super::{ACTION, Action};
use crate::trust::settings_hash;

/// `shown` is the hash of the settings that the user last saw. `has_job` says that there is a job at the cursor.
pub(super) fn trust_actions(uri: &Uri, loaded: &Loaded, shown: Option<ContentHash>, has_job: bool) -> Vec<Action> {
    let action = |title: &str, argument: Value| Action {
        title: title.into(),
        kind: ACTION,
        command: "seed.trust",
        arguments: vec![argument],
    };
    let trust = |title: &str| action(title, json!({"uri": uri, "deny": false}));
    let decline = || action("Decline this project's settings", json!({"uri": uri, "deny": true}));
    let settings = &loaded.settings;
    if loaded.has_skipped_settings() && shown.is_some_and(|shown| shown == settings_hash(loaded)) {
        let confirmation = json!({"uri": uri, "shown": settings_hash(loaded)});
        vec![action("Trust this project, with the settings shown", confirmation), decline()]
    } else if loaded.has_undecided_settings() {
        vec![trust("Trust this project (shows its settings first)"), decline()]
    } else if loaded.trust != Trust::Undecided {
        Vec::new()
    } else if settings.run_commands != Some(RunCommands::Always)
        && settings.kind_of(settings.provider()) == Some(BackendKind::Agent)
    {
        vec![trust("Trust this project, and let the agent run")]
    } else if has_job && settings.run_commands.unwrap_or_default() == RunCommands::Sandboxed {
        vec![trust("Trust this project, and run its tests")]
    } else {
        Vec::new()
    }
}
