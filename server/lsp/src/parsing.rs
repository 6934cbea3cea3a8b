//! Keeps the open buffers parsed, off the message loop.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tower_lsp_server::gen_lsp_types::Uri;

use crate::buffers::Buffer;
use crate::session::{Session, State};

/// A file up to this size parses in a few milliseconds, so it is parsed after every change.
const SMALL_FILE: usize = 64 << 10;
/// A larger one waits for a pause in the typing.
const PAUSE: Duration = Duration::from_millis(150);
/// The longest that a menu waits for a small file's parse, so that it can name the function.
const MENU_PATIENCE: Duration = Duration::from_millis(250);

/// An editor that restores a session opens all its files at once, and each parse takes a thread.
static SLOTS: Semaphore = Semaphore::const_new(4);

/// The buffers that are being parsed, or soon will be.
#[derive(Default)]
pub(crate) struct Parsing(HashSet<PathBuf>);

fn is_small(buffer: &Buffer) -> bool {
    buffer.document.rope().len_bytes() <= SMALL_FILE
}

impl Session {
    pub(crate) fn parse_soon(self: &Arc<Self>, state: &mut State, path: &Path) {
        let has_grammar = state.buffers.by_path.get(path).is_some_and(|buffer| buffer.document.language().is_some());
        if has_grammar && state.parsing.0.insert(path.to_owned()) {
            tokio::spawn(self.clone().keep_parsed(path.to_owned()));
        }
    }

    pub(crate) async fn wait_for_quick_parse(&self, uri: &Uri) {
        let is_ready = || {
            self.state().buffers.find(uri).is_none_or(|(_, buffer)| {
                buffer.document.is_parsed() || buffer.document.language().is_none() || !is_small(buffer)
            })
        };
        if !is_ready() {
            self.wait_until(MENU_PATIENCE, is_ready).await;
        }
    }

    async fn keep_parsed(self: Arc<Self>, path: PathBuf) {
        let is_slow = |buffer: &&Buffer| !is_small(buffer) && buffer.document.tree().is_some();
        let version = || self.state().buffers.by_path.get(&path).filter(is_slow).map(|buffer| buffer.version);
        loop {
            let mut seen = None;
            while let Some(now) = version().filter(|now| Some(*now) != seen) {
                seen = Some(now);
                tokio::time::sleep(PAUSE).await;
            }
            let _slot = SLOTS.acquire().await;
            let parse = self.state().buffers.by_path.get_mut(&path).and_then(|buffer| buffer.document.start_parse());
            let Some(parse) = parse else { break };
            let Ok(parse) = tokio::task::spawn_blocking(|| parse.run()).await else { break };
            if let Some(buffer) = self.state().buffers.by_path.get_mut(&path) {
                buffer.document.finish_parse(parse);
            }
            self.changed.send_replace(());
        }
        self.state().parsing.0.remove(&path);
    }
}
