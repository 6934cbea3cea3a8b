//! Calls git so that a repository's own configuration can run nothing.
//!
//! Only plumbing that reads ignore rules, or reads or writes objects, is used. Commands that look at the working tree,
//! such as `git diff` and `git add`, would run the repository's filters, so Seed makes those comparisons itself.

pub(crate) mod command;
mod export;
pub(crate) mod ignore;
mod stash;
mod uncommitted;
pub mod working_tree;

pub use self::command::version;
pub use self::export::export;
pub use self::stash::stash;
pub use self::uncommitted::uncommitted;
