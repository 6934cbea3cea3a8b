//! The project's own tools: which command runs some tests, whether a command may run, and what its output says.

mod allow;
mod cases;
mod check;
mod environment;
mod linters;
mod output;
mod results;
mod runner;
mod spelling;

pub use self::allow::{AllowList, Rejected};
pub use self::cases::{Case, Cases, Status};
pub use self::check::{Check, Kind, NoCommand, suggested_command};
pub use self::environment::virtual_environment;
pub use self::results::{Inconclusive, Results};
