//! The one verifier of every change: from old and new text to [`Evidence`]. It needs no model, and knows of none.

mod baselines;
mod batch;
mod evidence;
mod existing;
mod generated;
mod host;
mod policy;
mod recording;
mod session;
mod subject;
mod untested;
mod verifier;
mod words;

pub use self::baselines::Shared;
pub use self::evidence::{Evidence, Failure, FailureCause, NewTests, Note, Pass, Verdict};
pub use self::host::Host;
pub use self::policy::{Permission, Policy};
pub use self::subject::{ChangeKind, Subject};
pub use self::untested::Untested;
pub use self::verifier::{Verified, Verifier};
