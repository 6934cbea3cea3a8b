//! The LSP handlers. Each change is recorded before any `await`, which keeps them in order, and no handler waits for
//! the editor.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{
    CodeActionParams, CodeActionResponse, DidChangeConfigurationParams, DidChangeTextDocumentParams,
    DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, DidSaveTextDocumentParams,
    ExecuteCommandParams, InitializeParams, InitializeResult, InitializedParams, ProgressToken,
    WorkDoneProgressCancelParams, WorkspaceFolders,
};
use tower_lsp_server::{LanguageServer, jsonrpc};

use crate::editor::Editor;
use crate::session::{SMALL_FILE, Session, State};
use crate::{commands, menu, uri};

pub(crate) struct SeedServer(pub(crate) Arc<Session>);

/// The longest that a menu waits for a small file's parse, so that it can name the function.
const MENU_PATIENCE: Duration = Duration::from_millis(250);

impl SeedServer {
    pub(crate) async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        if let ProgressToken::String(token) = params.token
            && let Some(id) = token.strip_prefix("seed/").and_then(|rest| rest.split('/').next())
        {
            commands::execute(&self.0, "seed.cancel", &[id.into()]);
        }
    }
}

impl LanguageServer for SeedServer {
    async fn initialize(&self, params: InitializeParams) -> jsonrpc::Result<InitializeResult> {
        let mut state = self.0.state();
        state.editor = Editor::of(&params);
        state.sources.editor[0] = params.initialization_options.unwrap_or_default();
        #[expect(deprecated, reason = "a client with no workspace folders sends only this")]
        let root = params.root_uri;
        state.buffers.folders = match params.workspace_folders_initialize_params.workspace_folders {
            Some(WorkspaceFolders::WorkspaceFolderList(folders)) if !folders.is_empty() => {
                folders.iter().filter_map(|folder| uri::to_path(&folder.uri)).collect()
            }
            _ => root.iter().filter_map(uri::to_path).collect(),
        };
        if params.capabilities.experimental.is_some_and(|own| own["seedWorkspaceTrust"] == true) {
            state.sources.trusted_folders =
                state.buffers.folders.iter().map(|it| seed_workspace::resolve_links(it)).collect();
        }
        #[cfg(unix)]
        tokio::spawn(watch_editor(self.0.clone(), params.process_id));
        let result = json!({
            "serverInfo": {"name": "seed", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": {"openClose": true, "change": 2},
                "codeActionProvider": {"codeActionKinds": [menu::QUICK_FIX, menu::ACTION]},
                "executeCommandProvider": {"commands": commands::ALL},
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        });
        serde_json::from_value(result).map_err(|_| jsonrpc::Error::internal_error())
    }

    async fn initialized(&self, _: InitializedParams) {
        self.0.pull_settings();
        let session = self.0.clone();
        tokio::task::spawn_blocking(move || {
            if seed_engine::recover_writes() {
                session.outbox.warn("A write to disk was interrupted earlier, and its files are back as they were.");
            }
        });
    }

    async fn shutdown(&self) -> jsonrpc::Result<()> {
        self.0.is_shut_down.store(true, Ordering::Relaxed);
        self.0.state().jobs.abort_all();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let state = &mut *self.0.state();
        let State { buffers, jobs, .. } = state;
        let path = buffers.open(params.text_document, &mut |path, replaced, added| jobs.follow(path, replaced, added));
        self.0.prepare_menu(state, &path);
        self.0.buffer_changed(state, &path);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let state = &mut *self.0.state();
        let (State { buffers, jobs, .. }, document) = (&mut *state, params.text_document);
        let uri = &document.text_document_identifier.uri;
        if let Some(path) =
            buffers.change(uri, document.version, params.content_changes, &mut |path, replaced, added| {
                jobs.follow(path, replaced, added)
            })
        {
            self.0.buffer_changed(state, &path);
        }
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {}

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let state = &mut *self.0.state();
        if let Some((path, buffer)) = state.buffers.close(&params.text_document.uri) {
            if Session::has_published(state, &path) {
                self.0.outbox.publish(buffer.uri, Vec::new());
            }
            self.0.buffer_changed(state, &path);
        }
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if params.settings.get("seed").is_some() {
            self.0.state().sources.editor[1] = params.settings;
        } else if self.0.state().editor.has_configuration {
            self.0.pull_settings();
        } else if params.settings.is_object() {
            self.0.state().sources.editor[1] = params.settings;
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let folders = &mut self.0.state().buffers.folders;
        folders.retain(|folder| {
            !params.event.removed.iter().any(|removed| uri::to_path(&removed.uri).as_ref() == Some(folder))
        });
        folders.extend(params.event.added.iter().filter_map(|added| uri::to_path(&added.uri)));
    }

    async fn code_action(&self, params: CodeActionParams) -> jsonrpc::Result<Option<Vec<CodeActionResponse>>> {
        let is_ready = || {
            let state = self.0.state();
            let document = state.buffers.find(&params.text_document.uri).map(|(_, buffer)| &buffer.document);
            document.is_none_or(|document| {
                document.is_parsed() || document.language().is_none() || document.rope().len_bytes() > SMALL_FILE
            })
        };
        if !is_ready() {
            self.0.wait_until(MENU_PATIENCE, is_ready).await;
        }
        Ok(Some(menu::actions(&self.0, &params)))
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> jsonrpc::Result<Option<Value>> {
        if !commands::ALL.contains(&params.command.as_str()) {
            return Err(jsonrpc::Error::invalid_params(format!("Seed has no command `{}`.", params.command)));
        }
        Ok(commands::execute(&self.0, &params.command, &params.arguments.unwrap_or_default()))
    }
}

/// An editor that is killed may leave our stdin open in some other process of its own.
#[cfg(unix)]
async fn watch_editor(session: Arc<Session>, process_id: Option<i32>) {
    use rustix::process::{Pid, test_kill_process};
    let is_alive = |id: &Pid| test_kill_process(*id) != Err(rustix::io::Errno::SRCH);
    // From inside a container, the editor's id names no process at all.
    let Some(id) = process_id.filter(|&id| id > 0).and_then(Pid::from_raw).filter(is_alive) else { return };
    while is_alive(&id) {
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
    session.editor_gone.notify_one();
}
