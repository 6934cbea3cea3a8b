//! Does the work of the hidden subcommand.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::helper::{self, COMPLAINT, HelperError, PROBE, SUBCOMMAND};

/// Call this first in `main`, and exit with the code if there is one. A program that does not call it has no sandbox.
pub fn act_as_helper() -> Option<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    if words.next().is_none_or(|word| word != SUBCOMMAND) {
        helper::offer();
        return None;
    }
    let words: Vec<OsString> = words.collect();
    let outcome = match words.split_first() {
        Some((task, rest)) if task == PROBE => crate::probe::try_the_walls(rest),
        #[cfg(target_os = "linux")]
        Some((task, rest)) if task == helper::CONFINE => crate::confinement::landlock::confine_and_start(rest),
        _ => Err(HelperError::Usage),
    };
    let Err(error) = outcome else { return Some(ExitCode::SUCCESS) };
    eprintln!("{COMPLAINT}{error}");
    Some(ExitCode::from(126))
}
