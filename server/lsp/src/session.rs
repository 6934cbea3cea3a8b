//! The state of one editor's connection. No lock here is held across an `await`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use futures_util::FutureExt as _;
use seed_engine::Engine;
use seed_protocol::{Error, Result};
use seed_settings::RecentSettings;
use tokio::runtime::Runtime;
use tokio::sync::{Notify, watch};
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::{Diagnostic, Range, ShowDocumentParams, Uri};

use crate::buffers::{Buffers, Changes};
use crate::editor::Editor;
use crate::jobs::Jobs;
use crate::outbox::Outbox;
use crate::parsing::Parsing;
use crate::settings::Settings;

pub(crate) struct Session {
    pub(crate) client: Client,
    pub(crate) outbox: Outbox,
    pub(crate) engine: Engine,
    state: Mutex<State>,
    pub(crate) recent_settings: RecentSettings,
    /// Fires when a buffer changes, a parse ends or settings arrive.
    pub(crate) changed: watch::Sender<()>,
    /// Edits go to the editor one at a time, each on top of the last.
    pub(crate) delivery: tokio::sync::Mutex<()>,
    workers: OnceLock<std::io::Result<&'static Runtime>>,
    pub(crate) editor_gone: Arc<Notify>,
    /// Each background task holds a receiver.
    pub(crate) tasks: watch::Sender<()>,
}

#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    #[default]
    Starting,
    Serving,
    ShutDown,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) phase: Phase,
    pub(crate) editor: Editor,
    pub(crate) buffers: Buffers,
    pub(crate) jobs: Jobs,
    pub(crate) settings: Settings,
    pub(crate) parsing: Parsing,
    /// What is wrong in open files of Seed's own.
    pub(crate) problems: HashMap<PathBuf, Vec<Diagnostic>>,
    published: HashMap<PathBuf, (Uri, Vec<Diagnostic>)>,
}

const WORKER_STACK: usize = 32 << 20;

impl Session {
    pub(crate) fn new(client: Client, config_file: Option<PathBuf>) -> Arc<Self> {
        let mut state = State::default();
        state.settings.sources_mut().config_file = config_file;
        Arc::new(Self {
            outbox: Outbox::new(client.clone()),
            client,
            engine: Engine::long_lived(),
            state: Mutex::new(state),
            recent_settings: RecentSettings::default(),
            changed: watch::Sender::new(()),
            delivery: tokio::sync::Mutex::default(),
            workers: OnceLock::new(),
            editor_gone: Arc::default(),
            tasks: watch::Sender::new(()),
        })
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        seed_workspace::lock(&self.state)
    }

    /// Jobs parse and diff as they go, so they run on threads of their own, and the message loop never does.
    pub(crate) fn workers(&self) -> Result<&'static Runtime> {
        let start = || {
            let runtime = tokio::runtime::Builder::new_multi_thread()
                .worker_threads(4)
                .thread_stack_size(WORKER_STACK)
                .enable_all()
                .build()?;
            // From now on there may be child processes, which must not outlive us.
            let (inside, editor_gone) = (runtime.enter(), self.editor_gone.clone());
            let signal = seed_workspace::process::stop_signal()?;
            drop(inside);
            runtime.spawn(signal.map(move |()| editor_gone.notify_one()));
            Ok(&*Box::leak(Box::new(runtime)))
        };
        let started = self.workers.get_or_init(start).as_ref().copied();
        started.map_err(|error| Error::unavailable(format!("No thread can be started: {error}. Restart the server.")))
    }

    /// Waits until `is_done`, for at most `limit`, and says whether it came true.
    pub(crate) async fn wait_until(&self, limit: Duration, mut is_done: impl FnMut() -> bool) -> bool {
        let mut changes = self.changed.subscribe();
        let waiting = async { while !is_done() && changes.changed().await.is_ok() {} };
        tokio::time::timeout(limit, waiting).await.is_ok()
    }

    pub(crate) fn change(self: &Arc<Self>, changes: Changes) {
        let state = &mut *self.state();
        if let Some(path) = state.buffers.change(changes, &mut state.jobs) {
            self.buffer_changed(state, &path);
        }
    }

    /// Call it after a buffer was opened, changed or closed.
    pub(crate) fn buffer_changed(self: &Arc<Self>, state: &mut State, path: &Path) {
        self.check_own_file(state, path);
        self.publish_marks(state, path);
        self.changed.send_replace(());
        self.parse_soon(state, path);
    }

    /// Call it before a request about a buffer, which may be one of several on its file.
    pub(crate) fn focus(self: &Arc<Self>, uri: &Uri) {
        let state = &mut *self.state();
        if let Some(path) = state.buffers.bring_forward(uri, &mut state.jobs) {
            self.buffer_changed(state, &path);
        }
    }

    /// Sends a file's diagnostics, if they are not what was sent last.
    pub(crate) fn publish_marks(&self, state: &mut State, path: &Path) {
        let buffer = state.buffers.by_path.get(path);
        let mut earlier = state.published.remove(path);
        if let Some((gone, _)) = earlier.take_if(|(uri, _)| buffer.is_none_or(|buffer| buffer.uri != *uri)) {
            self.outbox.publish(gone, Vec::new());
        }
        let Some(buffer) = buffer else { return };
        let mut marks = state.jobs.marks(path, buffer.document.rope());
        marks.extend(state.problems.get(path).into_iter().flatten().cloned());
        if earlier.map(|(_, marks)| marks).unwrap_or_default() != marks {
            self.outbox.publish(buffer.uri.clone(), marks.clone());
        }
        if !marks.is_empty() {
            state.published.insert(path.to_owned(), (buffer.uri.clone(), marks));
        }
    }

    /// Opens a file in the editor, and says whether it did. Helix does not say that it can, and can.
    pub(crate) async fn show(&self, path: &Path, selection: Option<Range>) -> bool {
        let uri = self
            .state()
            .buffers
            .by_path
            .get(path)
            .map_or_else(|| crate::uri::from_path(path), |buffer| buffer.uri.clone());
        let request = self.client.show_document(ShowDocumentParams {
            uri,
            external: None,
            // What arrives late must not take the keys being typed.
            take_focus: Some(false),
            selection,
        });
        matches!(tokio::time::timeout(Duration::from_secs(2), request).await, Ok(Ok(true)))
    }

    /// Stops the jobs, so that their connections and child processes end with the server.
    pub(crate) async fn finish_up(&self) {
        self.state().jobs.abort_all();
        let _ = tokio::time::timeout(Duration::from_millis(700), self.tasks.closed()).await;
        self.engine.stop_servers();
    }
}
