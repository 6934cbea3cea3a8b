//! The job, and all that it needs whoever starts it: settings and trust, checks and the sandbox, and history.

mod connect;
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

pub use connect::{Choice, Engine};
pub use host::{Consent, Event, Host, Question};
pub use job::{Job, Task};
pub use landing::{carry, write_to_disk};
pub use outcome::{Finished, Outcome, Proposal, Verdict};
pub use problems::FileKind;
pub use state::{recover_writes, save_view};
