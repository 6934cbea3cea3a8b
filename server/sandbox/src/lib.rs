//! Runs a command on the project with a change laid over it, without touching the user's files.

mod bubblewrap;
mod copy;
mod layer;
mod options;
mod shadow;
mod toolchains;

pub use self::bubblewrap::{Sandbox, Unavailable};
pub use self::options::Options;
pub use self::shadow::{Invocation, REPORT, Run, RunError, Shadow};
