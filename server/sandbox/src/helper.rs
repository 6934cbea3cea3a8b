//! The hidden subcommand with which Seed starts itself, to confine a command or to probe a sandbox from inside.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) const SUBCOMMAND: &str = "__sandbox";
pub(crate) const PROBE: &str = "probe";
#[cfg(target_os = "linux")]
pub(crate) const CONFINE: &str = "confine";
/// Starts the line that tells why a command was not started.
pub(crate) const COMPLAINT: &str = "seed-sandbox: ";

static IS_OFFERED: AtomicBool = AtomicBool::new(false);

#[derive(Debug, thiserror::Error)]
pub(crate) enum HelperError {
    #[error("this subcommand is for Seed's own use")]
    Usage,
    #[cfg(target_os = "linux")]
    #[error("the kernel must be 6.2 or newer, with Landlock on")]
    NoLandlock,
    #[cfg(target_os = "linux")]
    #[error(transparent)]
    Landlock(#[from] landlock::RulesetError),
    #[cfg(target_os = "linux")]
    #[error(transparent)]
    Seccomp(#[from] seccompiler::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Whether this program answers to the subcommand.
pub(crate) fn is_offered() -> bool {
    IS_OFFERED.load(Ordering::Relaxed)
}

pub(crate) fn offer() {
    IS_OFFERED.store(true, Ordering::Relaxed);
}
