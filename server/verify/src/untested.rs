//! Why a change was not tested.

use seed_runners::{Inconclusive, NoCommand, Rejected};
use seed_sandbox::RunError;

/// It displays as a clause.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Untested {
    #[error("`run_commands` is never")]
    Forbidden,
    #[error("`seed trust` lets tests run")]
    NotTrusted,
    #[error("`{0}` was not approved")]
    NotApproved(String),
    #[error("there are too many commands")]
    TooManyCommands,
    #[error(transparent)]
    Rejected(#[from] Rejected),
    #[error(transparent)]
    NoCommand(#[from] NoCommand),
    #[error(transparent)]
    NotRun(#[from] RunError),
    #[error(transparent)]
    Inconclusive(#[from] Inconclusive),

    #[error("the tests fail without the change too")]
    FailedBefore,
    #[error("Seed cannot tell whether the tests reach it")]
    ReachUnknown,
    #[error("no passing test reaches the change")]
    NotReached,
    #[error("nothing ran its example")]
    DocExample,
    #[error("the code changed after the tests ran")]
    Stale,

    #[error("the new tests are not in the file that Seed would run")]
    TestsElsewhere,
    #[error("no case passes until you fill it in")]
    OutlineOpen,
    #[error("the run names none of the new tests")]
    TestsNotNamed,
    #[error("`{0}` is not installed")]
    PackageMissing(String),
    #[error("the test file does not load")]
    TestFileBroken,
    #[error("the code has no grammar")]
    NoGrammar,
    #[error("the new tests remove the code that they test")]
    TargetRemoved,
    #[error("the code cannot be broken on purpose")]
    Unbreakable,
}
