//! The job, and all that it needs whoever starts it: settings and trust, checks, and history.

mod connect;
pub mod history;
mod job;
mod landing;
mod outcome;
pub mod settings;
mod state;

pub use connect::{Choice, Engine};
pub use job::{Event, Job, Task, check_pasted};
pub use landing::{carry, write_to_disk};
pub use outcome::{Finished, Outcome, Proposal};
pub use state::{recover_writes, save_view};
