//! The LSP handlers. Each change is recorded before any `await`, which keeps them in order, and no handler waits for
//! the editor. Keystrokes and the menu are not among them: `transport` passes those on directly.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{
    DidChangeConfigurationParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, DidSaveTextDocumentParams, ExecuteCommandParams, InitializeParams, InitializeResult,
    InitializedParams, ProgressToken, WorkDoneProgressCancelParams, WorkspaceFolders,
};
use tower_lsp_server::{LanguageServer, jsonrpc};

use crate::editor::Editor;
use crate::session::{Phase, Session};
use crate::{commands, menu, uri};

pub(crate) struct SeedServer(pub(crate) Arc<Session>);

impl SeedServer {
    pub(crate) async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        if let ProgressToken::String(token) = params.token
            && let Some(id) = token.strip_prefix("seed/").and_then(|rest| rest.split('/').next())
        {
            commands::execute(&self.0, "seed.cancel", &[id.into()]).await;
        }
    }
}

impl LanguageServer for SeedServer {
    async fn initialize(&self, params: InitializeParams) -> jsonrpc::Result<InitializeResult> {
        let mut state = self.0.state();
        (state.phase, state.editor) = (Phase::Serving, Editor::of(&params));
        state.settings.sources_mut().editor[0] = params.initialization_options.unwrap_or_default();
        #[expect(deprecated, reason = "a client with no workspace folders sends only this")]
        let root = params.root_uri;
        state.buffers.folders = match params.workspace_folders_initialize_params.workspace_folders {
            Some(WorkspaceFolders::WorkspaceFolderList(folders)) if !folders.is_empty() => {
                folders.iter().filter_map(|folder| uri::to_path(&folder.uri)).collect()
            }
            _ => root.iter().filter_map(uri::to_path).collect(),
        };
        if params.capabilities.experimental.is_some_and(|own| own["seedWorkspaceTrust"] == true) {
            state.settings.sources_mut().trusted_folders = state.buffers.real_folders();
        }
        state.settings.sources_mut().workspace_folders = state.buffers.real_folders();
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
        self.0.settings_changed(Value::Null);
        let session = self.0.clone();
        tokio::task::spawn_blocking(move || {
            if seed_engine::recover_writes() {
                session.outbox.warn(
                    "A write to disk was interrupted earlier, and its files are back as they were. Run that again.",
                );
            }
        });
    }

    async fn shutdown(&self) -> jsonrpc::Result<()> {
        let state = &mut *self.0.state();
        state.phase = Phase::ShutDown;
        state.jobs.abort_all();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let state = &mut *self.0.state();
        let path = state.buffers.open(params.text_document, &mut state.jobs);
        self.0.prepare_menu(state, &path);
        self.0.buffer_changed(state, &path);
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {}

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let state = &mut *self.0.state();
        if let Some(path) = state.buffers.close(&params.text_document.uri, &mut state.jobs) {
            self.0.buffer_changed(state, &path);
        }
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.0.settings_changed(params.settings);
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let state = &mut *self.0.state();
        let folders = &mut state.buffers.folders;
        folders.retain(|folder| {
            !params.event.removed.iter().any(|removed| uri::to_path(&removed.uri).as_ref() == Some(folder))
        });
        folders.extend(params.event.added.iter().filter_map(|added| uri::to_path(&added.uri)));
        state.settings.sources_mut().workspace_folders = state.buffers.real_folders();
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> jsonrpc::Result<Option<Value>> {
        let (command, arguments) = (params.command, params.arguments.unwrap_or_default());
        if !commands::ALL.contains(&command.as_str()) {
            let known = commands::ALL.join(", ");
            return Err(jsonrpc::Error::invalid_params(format!(
                "Seed has no command `{command}`. Use one of {known}."
            )));
        }
        Ok(commands::execute(&self.0, &command, &arguments).await)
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
