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
pub mod skills;
pub mod testing;
mod tools;
pub mod trajectory;
mod views;
mod warning;

pub use connect::Engine;
pub use decision::Decision;
pub use history::write_to_disk;
pub use host::{Consent, Event, Host, Question};
pub use job::{Caller, Job, Task};
pub use landing::{carry, recover_writes, stash_before};
pub use outcome::{Finished, Outcome, Proposal, Verdict};
pub use problems::FileKind;
pub use views::save_view;
pub use warning::Warning;
