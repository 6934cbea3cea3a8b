//! The state of one editor's connection. No lock here is held across an `await`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use futures_util::FutureExt as _;
use seed_engine::Engine;
use seed_engine::settings::{Loaded, RecentSettings, Sources};
use seed_protocol::{Error, Result};
use seed_skills::Freshness;
use tokio::runtime::Runtime;
use tokio::sync::{Notify, Semaphore, watch};
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::{ConfigurationItem, Diagnostic, ShowDocumentParams};

use crate::buffers::Buffers;
use crate::editor::Editor;
use crate::jobs::Jobs;
use crate::outbox::Outbox;

pub(crate) struct Session {
    pub(crate) client: Client,
    pub(crate) outbox: Outbox,
    pub(crate) engine: Engine,
    state: Mutex<State>,
    recent_settings: RecentSettings,
    /// An editor that restores a session opens all its files at once, and each parse takes a thread.
    parse_slots: Semaphore,
    /// Fires when a buffer changes, a parse ends or settings arrive.
    changed: watch::Sender<()>,
    /// Edits go to the editor one at a time, each on top of the last.
    pub(crate) delivery: tokio::sync::Mutex<()>,
    workers: OnceLock<std::io::Result<&'static Runtime>>,
    pub(crate) is_shut_down: AtomicBool,
    pub(crate) editor_gone: Arc<Notify>,
    /// Each background task holds a receiver.
    pub(crate) tasks: watch::Sender<()>,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) editor: Editor,
    pub(crate) buffers: Buffers,
    pub(crate) jobs: Jobs,
    pub(crate) sources: Sources,
    /// Requests for the editor's settings that it has not answered yet.
    pending_settings: usize,
    told: HashSet<String>,
    parsing: HashSet<PathBuf>,
    prepared_roots: HashSet<PathBuf>,
    /// What is wrong in open files of Seed's own.
    pub(crate) problems: HashMap<PathBuf, Vec<Diagnostic>>,
    published: HashMap<PathBuf, Vec<Diagnostic>>,
}

/// A file up to this size parses in a few milliseconds, so it is parsed after every change.
pub(crate) const SMALL_FILE: usize = 64 << 10;
/// A larger one waits for a pause in the typing.
const PARSE_PAUSE: Duration = Duration::from_millis(150);
const WORKER_STACK: usize = 32 << 20;

impl Session {
    pub(crate) fn new(client: Client, config_file: Option<PathBuf>) -> Arc<Self> {
        Arc::new(Self {
            outbox: Outbox::new(client.clone()),
            client,
            engine: Engine::long_lived(),
            state: Mutex::new(State { sources: Sources { config_file, ..Sources::default() }, ..State::default() }),
            recent_settings: RecentSettings::default(),
            parse_slots: Semaphore::new(4),
            changed: watch::Sender::new(()),
            delivery: tokio::sync::Mutex::default(),
            workers: OnceLock::new(),
            is_shut_down: AtomicBool::new(false),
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

    /// Call it after a buffer was opened, changed or closed.
    pub(crate) fn buffer_changed(self: &Arc<Self>, state: &mut State, path: &Path) {
        self.check_own_file(state, path);
        self.publish_marks(state, path);
        self.changed.send_replace(());
        if state.buffers.by_path.get(path).is_some_and(|buffer| buffer.document.language().is_some())
            && state.parsing.insert(path.to_owned())
        {
            tokio::spawn(self.clone().keep_parsed(path.to_owned()));
        }
    }

    async fn keep_parsed(self: Arc<Self>, path: PathBuf) {
        loop {
            let is_slow = |buffer: &crate::buffers::Buffer| {
                buffer.document.rope().len_bytes() > SMALL_FILE && buffer.document.tree().is_some()
            };
            let version = || {
                self.state().buffers.by_path.get(&path).filter(|buffer| is_slow(buffer)).map(|buffer| buffer.version)
            };
            let mut seen = None;
            while let Some(now) = version().filter(|now| Some(*now) != seen) {
                seen = Some(now);
                tokio::time::sleep(PARSE_PAUSE).await;
            }
            let _slot = self.parse_slots.acquire().await;
            let parse = self.state().buffers.by_path.get_mut(&path).and_then(|buffer| buffer.document.start_parse());
            let Some(parse) = parse else { break };
            let Ok(parse) = tokio::task::spawn_blocking(|| parse.run()).await else { break };
            if let Some(buffer) = self.state().buffers.by_path.get_mut(&path) {
                buffer.document.finish_parse(parse);
            }
            self.changed.send_replace(());
        }
        self.state().parsing.remove(&path);
    }

    /// Sends a file's diagnostics, if they are not what was sent last.
    pub(crate) fn publish_marks(&self, state: &mut State, path: &Path) {
        let Some(buffer) = state.buffers.by_path.get(path) else {
            state.published.remove(path);
            return;
        };
        let mut marks = state.jobs.marks(path, buffer.document.rope());
        marks.extend(state.problems.get(path).into_iter().flatten().cloned());
        if state.published.get(path).map_or(&[][..], Vec::as_slice) != marks {
            self.outbox.publish(buffer.uri.clone(), marks.clone());
            state.published.insert(path.to_owned(), marks);
        }
    }

    pub(crate) fn has_published(state: &State, path: &Path) -> bool {
        state.published.get(path).is_some_and(|marks| !marks.is_empty())
    }

    /// Asks for the editor's `seed` section in the background.
    pub(crate) fn pull_settings(self: &Arc<Self>) {
        let mut state = self.state();
        if !state.editor.has_configuration {
            return;
        }
        state.pending_settings += 1;
        let session = self.clone();
        tokio::spawn(async move {
            let answer = session
                .client
                .configuration(vec![ConfigurationItem { scope_uri: None, section: Some("seed".into()) }])
                .await;
            let mut state = session.state();
            if let Some(section) = answer.unwrap_or_default().pop().filter(|section| !section.is_null()) {
                state.sources.editor[1] = section;
            }
            state.pending_settings -= 1;
            session.changed.send_replace(());
        });
    }

    /// The files are read again each time, so a change takes effect without a restart or a file watcher.
    pub(crate) fn settings_now(&self, root: &Path) -> Result<Loaded> {
        let sources = self.state().sources.clone();
        sources.load(root)
    }

    pub(crate) fn settings_for_menu(&self, root: &Path) -> Arc<Loaded> {
        let sources = self.state().sources.clone();
        self.recent_settings.get(sources, root)
    }

    /// Reads a project's skills before its first menu needs them.
    pub(crate) fn prepare_menu(self: &Arc<Self>, state: &mut State, path: &Path) {
        let root = state.buffers.root_of(path);
        if !state.prepared_roots.insert(root.clone()) {
            return;
        }
        let session = self.clone();
        tokio::task::spawn_blocking(move || {
            session.settings_for_menu(&root).catalog(Freshness::Quick).standard().count()
        });
    }

    /// The settings for a job. It tells the user each warning once.
    pub(crate) async fn settings(&self, root: &Path) -> Result<Loaded> {
        self.wait_until(Duration::from_secs(3), || self.state().pending_settings == 0).await;
        let loaded = self.settings_now(root)?;
        for note in
            loaded.notes.iter().chain(&loaded.skills().notes()).filter(|note| self.state().told.insert((*note).clone()))
        {
            self.outbox.warn(note);
        }
        Ok(loaded)
    }

    /// Opens a file in the editor, and says whether it did. Helix does not say that it can, and can.
    pub(crate) async fn show(&self, path: &Path, take_focus: bool) -> bool {
        let uri = self
            .state()
            .buffers
            .by_path
            .get(path)
            .map_or_else(|| crate::uri::from_path(path), |buffer| buffer.uri.clone());
        let request = self.client.show_document(ShowDocumentParams {
            uri,
            external: None,
            take_focus: Some(take_focus),
            selection: None,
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
