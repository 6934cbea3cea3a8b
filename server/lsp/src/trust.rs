//! The `seed.trust` command. The project's own settings are shown first, and only what was shown is trusted.

use seed_engine::save_view;
use seed_protocol::{ContentHash, Result};
use seed_settings::Loaded;
use seed_settings::Trust;
use serde_json::{Value, json};

use crate::session::Session;

pub(crate) fn settings_hash(loaded: &Loaded) -> ContentHash {
    ContentHash::of(&loaded.guarded_settings())
}

/// The argument is `{uri?, deny?, shown?, quiet?}`. Where there are settings to see, the reply is `{settings, shown}`,
/// and a second call with that `shown` trusts them. With `quiet`, the caller shows them.
pub(crate) async fn decide(session: &Session, argument: &Value) -> Result<Option<Value>> {
    let root = session.state().buffers.root_for(argument["uri"].as_str());
    let loaded = session.wait_for_settings(&root).await?;
    let trust = if argument["deny"] == true { Trust::Denied } else { Trust::Trusted };
    let shown = settings_hash(&loaded);
    if trust == Trust::Denied || !loaded.has_skipped_settings() || argument["shown"] == json!(shown) {
        loaded.record_trust(&root, trust)?;
        session.state().settings.shown_for_trust.remove(&root);
        session.outbox.info(&format!(
            "{} is now {}. That counts from the next action.",
            root.display(),
            trust.describe()
        ));
        return Ok(None);
    }
    let settings = loaded.guarded_settings();
    if argument["quiet"] != true {
        let page = format!(
            "# Trust this project?\n\nIt brings these settings, which can choose where your code and keys go, and what runs.\n\n\
             ```yaml\n{settings}```\n\nTo accept them, pick \"Trust this project, with the settings shown\" in the code actions of one of its files.\n"
        );
        let view = save_view("trust", "md", &page)?;
        session.state().settings.shown_for_trust.insert(root, shown.clone());
        let place = if session.show(&view, None).await { "now open".into() } else { format!("in {}", view.display()) };
        session.outbox.info(&format!(
            "Nothing is trusted yet. Read the project's settings, {place}, then confirm in the code actions."
        ));
    }
    Ok(Some(json!({"settings": settings, "shown": shown})))
}
