//! Runs async work from a subcommand.

use seed_protocol::{Error, Result};

/// Large, because checking a change recurses through the syntax tree.
pub(crate) const STACK_SIZE: usize = 32 << 20;

pub(crate) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_multi_thread().thread_stack_size(STACK_SIZE).enable_all().build();
    runtime
        .map_err(|error| {
            Error::unavailable(format!("No thread can be started: {error}.")).hint("Try again.").caused_by(error)
        })?
        .block_on(work)
}

/// On Ctrl-C the work is dropped, which kills its child processes and removes its scratch folders.
pub(crate) fn until_stopped<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    block_on(async {
        let Ok(stopped) = seed_workspace::process::stop_signal() else { return work.await };
        tokio::select! {
            result = work => result,
            () = stopped => Err(Error::refused("Stopped. No file was changed.")),
        }
    })
}
