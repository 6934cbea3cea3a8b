//! The job, and all that it needs whoever starts it: settings and trust, checks and the sandbox, and history.

mod connect;
mod decision;
pub mod history;
mod host;
mod job;
mod join;
mod landing;
mod outcome;
mod problems;
pub mod project;
pub mod settings;
pub mod skills;
mod state;
pub mod testing;
mod tools;
pub mod trajectory;
mod warning;

pub use connect::{Choice, Engine};
pub use decision::Decision;
pub use host::{Consent, Event, Host, Question};
pub use job::{Caller, Job, Task};
pub use landing::{carry, write_to_disk};
pub use outcome::{Finished, Outcome, Proposal, Verdict};
pub use problems::FileKind;
pub use state::{recover_writes, save_view};
pub use warning::Warning;
