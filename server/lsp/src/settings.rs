//! The editor's layers of the settings, and reading them all for a menu or a job.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use seed_protocol::{ContentHash, Error, Result};
use seed_settings::{Loaded, Sources};
use seed_skills::Freshness;
use serde_json::Value;
use tower_lsp_server::gen_lsp_types::ConfigurationItem;

use crate::session::{Session, State};

const PULL_PATIENCE: Duration = Duration::from_secs(3);
const UNANSWERED: &str = "The editor has not answered `workspace/configuration`, so Seed does not know your settings. \
                          Try again, or turn that capability off and put them in `initializationOptions`.";

#[derive(Default)]
pub(crate) struct Settings {
    sources: Arc<Sources>,
    /// Requests for the editor's section that it has not answered yet.
    pending: usize,
    /// An editor that pushes its section may answer null when it is asked for it.
    is_pushed: bool,
    told: HashSet<String>,
    /// For each project, the hash of the guarded settings that the user was last shown.
    pub(crate) shown: HashMap<PathBuf, ContentHash>,
    prepared_roots: HashSet<PathBuf>,
}

impl Settings {
    pub(crate) fn sources_mut(&mut self) -> &mut Sources {
        Arc::make_mut(&mut self.sources)
    }
}

impl Session {
    /// `pushed` is what came with `didChangeConfiguration`.
    pub(crate) fn settings_changed(self: &Arc<Self>, pushed: Value) {
        let mut state = self.state();
        if pushed.get("seed").is_some() || pushed.is_object() && !state.editor.has_configuration {
            state.settings.sources_mut().editor[1] = pushed;
            state.settings.is_pushed = true;
        } else if state.editor.has_configuration {
            state.settings.pending += 1;
            tokio::spawn(self.clone().pull_settings());
        }
    }

    async fn pull_settings(self: Arc<Self>) {
        let item = ConfigurationItem { scope_uri: None, section: Some("seed".into()) };
        let answer = self.client.configuration(vec![item]).await;
        let settings = &mut self.state().settings;
        if let Some(section) = answer.unwrap_or_default().pop().filter(|it| !it.is_null() || !settings.is_pushed) {
            settings.sources_mut().editor[1] = section;
            settings.is_pushed = false;
        }
        settings.pending -= 1;
        self.changed.send_replace(());
    }

    /// The files are read again each time, so a change takes effect without a restart or a file watcher.
    pub(crate) fn settings_now(&self, root: &Path) -> Result<Loaded> {
        let sources = self.state().settings.sources.clone();
        sources.load(root)
    }

    pub(crate) fn recent_settings(&self, root: &Path) -> Arc<Loaded> {
        let sources = self.state().settings.sources.clone();
        self.recent_settings.get(sources, root)
    }

    /// Reads a project's skills before its first menu needs them.
    pub(crate) fn prepare_menu(self: &Arc<Self>, state: &mut State, path: &Path) {
        let root = state.buffers.root_of(path);
        if !state.settings.prepared_roots.insert(root.clone()) {
            return;
        }
        let session = self.clone();
        tokio::task::spawn_blocking(move || {
            session.recent_settings(&root).catalog(Freshness::Quick).standard().count()
        });
    }

    /// The settings once the editor has given its own, which may keep a file home or choose the backend.
    pub(crate) async fn complete_settings(&self, root: &Path) -> Result<Loaded> {
        if !self.wait_until(PULL_PATIENCE, || self.state().settings.pending == 0).await {
            return Err(Error::usage(UNANSWERED));
        }
        self.settings_now(root)
    }

    /// The settings for a job. It tells the user each warning once.
    pub(crate) async fn settings(&self, root: &Path) -> Result<Loaded> {
        let loaded = self.complete_settings(root).await?;
        for note in loaded.notes.iter().cloned().chain(loaded.skills().notes()) {
            if self.state().settings.told.insert(note.clone()) {
                self.outbox.warn(&note);
            }
        }
        Ok(loaded)
    }
}
