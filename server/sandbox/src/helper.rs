//! The hidden subcommand with which Seed starts itself, to confine a command or to probe a sandbox from inside.

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;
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

/// Call this first in `main`, and exit with the code if there is one. A program that does not call it has no sandbox.
pub fn act_as_helper() -> Option<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    if words.next().is_none_or(|word| word != SUBCOMMAND) {
        IS_OFFERED.store(true, Ordering::Relaxed);
        return None;
    }
    let words: Vec<OsString> = words.collect();
    let outcome = match words.split_first() {
        Some((task, rest)) if task == PROBE => crate::probe::try_the_walls(rest),
        #[cfg(target_os = "linux")]
        Some((task, rest)) if task == CONFINE => crate::confinement::landlock::confine_and_start(rest),
        _ => Err(HelperError::Usage),
    };
    let Err(error) = outcome else { return Some(ExitCode::SUCCESS) };
    eprintln!("{COMPLAINT}{error}");
    Some(ExitCode::from(126))
}

/// Whether this program answers to the subcommand.
pub(crate) fn is_offered() -> bool {
    IS_OFFERED.load(Ordering::Relaxed)
}
