//! Seed over the Language Server Protocol. Positions, URIs and editors' quirks end in this crate.

mod buffers;
mod commands;
mod deliver;
mod editor;
mod jobs;
mod menu;
mod outbox;
mod parsing;
mod position;
mod problems;
mod server;
mod session;
mod settings;
mod status;
mod transport;
mod trust;
mod uri;

use std::path::PathBuf;
use std::process::ExitCode;

use tower_lsp_server::LspService;

use crate::server::SeedServer;
use crate::session::{Phase, Session};

/// Where stdin and stdout cannot be polled they share these, so there are well more of them than parses may take.
const BLOCKING_THREADS: usize = 10;

/// Serves one editor on stdin and stdout, until it says to exit or goes away.
pub fn serve(config_file: Option<PathBuf>) -> std::io::Result<ExitCode> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().max_blocking_threads(BLOCKING_THREADS).enable_all().build()?;
    let was_shut_down = runtime.block_on(async {
        let (service, socket) = LspService::build(|client| SeedServer(Session::new(client, config_file)))
            .custom_method("window/workDoneProgress/cancel", SeedServer::cancel_progress)
            .finish();
        let session = service.inner().0.clone();
        tokio::select! {
            () = transport::serve(service, socket) => {}
            () = session.editor_gone.notified() => {}
        }
        session.finish_up().await;
        session.state().phase == Phase::ShutDown
    });
    runtime.shutdown_background();
    Ok(if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
