//! Open documents over the disk, what must stay home, writing to disk safely, scratch copies and child processes.

mod access;
mod agent_copy;
pub mod disk;
mod document;
pub mod git;
mod listing;
mod masks;
mod paths;
mod privacy;
pub mod process;
pub mod scratch;
mod secrets;
mod snapshot;
mod walk;

pub use access::Access;
pub use agent_copy::{AgentCopy, AgentWork, Stamps};
pub use document::{Document, Reparse};
pub use masks::Masked;
pub use paths::{Stamp, find_root, resolve_links, root_as_written, stamp};
pub use privacy::{Exclusions, PrivateValues, check_exclude};
pub use secrets::{REDACTED, find_secrets, redact, redact_file, secrets_in};
pub use snapshot::{Cache, Snapshot, UNTITLED};

/// Locks a mutex whose data a panic elsewhere cannot have left half-changed in a way that matters.
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// A thread's result. Its panic goes on in this thread.
pub fn joined<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
