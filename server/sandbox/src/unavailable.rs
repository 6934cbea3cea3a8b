//! The reasons for having no sandbox.

use std::io;
use std::sync::Arc;

/// Why there is no sandbox, as a clause.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Unavailable {
    #[error("`sandbox.enabled` is false")]
    Disabled,
    #[error("it needs Linux or macOS")]
    Unsupported,
    #[error("this program is not `seed`")]
    NotSeed,
    #[error("bubblewrap is not installed")]
    NotInstalled,
    #[error("overlays need bubblewrap 0.11 or newer")]
    TooOld,
    #[error("{name} cannot start here ({complaint})")]
    Forbidden { name: &'static str, complaint: String },
    #[error("{name} let a probe {breach}")]
    Leaks { name: &'static str, breach: &'static str },
    #[error("{name} cannot be probed ({source})")]
    NotProbed { name: &'static str, source: Arc<io::Error> },
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join(", and "))]
    Several(Vec<Unavailable>),
}
