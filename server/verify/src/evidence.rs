//! What running the project's tools showed about a change. `words.rs` turns it into labels and sentences.

use crate::untested::Untested;

#[derive(Debug, Clone, Default)]
pub struct Evidence {
    pub verdict: Verdict,
    pub notes: Vec<Note>,
}

#[derive(Debug, Clone)]
pub enum Verdict {
    /// With the reason, where there is more to say.
    Untested(Option<Untested>),
    /// One pass for each of the changes that were joined into this one.
    Passed(Vec<Pass>),
    Failed(Failure),
}

#[derive(Debug, Clone)]
pub enum Pass {
    /// The project's tests passed, and reach the change.
    Tests {
        passed: usize,
        failed_before: usize,
    },
    /// A command that names no tests passed, and reaches the change.
    Command(String),
    NewTests(NewTests),
}

#[derive(Debug, Clone)]
pub struct NewTests {
    pub passed: usize,
    /// Their expected values were recorded from the code as it is.
    pub are_recorded: bool,
    /// The names of the tests that were left out for failing.
    pub failed: Vec<String>,
    /// How many were left out for not noticing broken code.
    pub weak: usize,
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub cause: FailureCause,
    /// The first failures, with nothing in them that must stay home.
    pub details: String,
    /// The end of the run's output, for the user.
    pub output: String,
}

#[derive(Debug, Clone)]
pub enum FailureCause {
    /// Tests that passed before no longer do.
    Tests {
        count: usize,
        first: String,
    },
    /// A command that names no tests passed before, and now fails.
    Command(String),
    /// None of the new tests both passes and notices broken code.
    NoUsefulTest(NewTests),
    NewTestsDoNotLoad,
}

/// Something that was run or left out, and does not decide the verdict.
#[derive(Debug, Clone)]
pub enum Note {
    NoNewFailure { command: String },
    ProvesNothing { command: String, reason: Untested },
    NotRun { command: String, reason: Untested },
    FailingTestDropped { name: String, message: String },
    WeakTestDropped { name: String },
}

impl Default for Verdict {
    fn default() -> Self {
        Self::Untested(None)
    }
}

impl Verdict {
    /// The verdict on two changes as one, which is the worse of the two.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Failed(failure), _) | (_, Self::Failed(failure)) => Self::Failed(failure),
            (Self::Passed(first), Self::Passed(second)) => Self::Passed([first, second].concat()),
            (Self::Untested(Some(reason)), _) | (_, Self::Untested(Some(reason))) => Self::Untested(Some(reason)),
            _ => Self::Untested(None),
        }
    }
}

impl Evidence {
    pub(crate) fn untested(reason: Untested) -> Self {
        Self { verdict: Verdict::Untested(Some(reason)), notes: Vec::new() }
    }

    pub fn is_pass(&self) -> bool {
        matches!(self.verdict, Verdict::Passed(_))
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Verdict::Failed(failure) = &self.verdict { Some(failure) } else { None }
    }

    pub fn is_failure(&self) -> bool {
        self.failure().is_some()
    }

    /// Whether this rests on runs of the project's tests with one change each, and none with all of the changes.
    pub fn passed_only_apart(&self) -> bool {
        let Verdict::Passed(passes) = &self.verdict else { return false };
        passes.iter().filter(|pass| !matches!(pass, Pass::NewTests(_))).count() > 1
    }

    /// Whether this says what became of a suggested command.
    pub fn accounts_for(&self, suggested: &str) -> bool {
        let is_about = |note: &Note| match note {
            Note::NoNewFailure { command } | Note::ProvesNothing { command, .. } | Note::NotRun { command, .. } => {
                command.contains(suggested)
            }
            Note::FailingTestDropped { .. } | Note::WeakTestDropped { .. } => false,
        };
        !matches!(self.verdict, Verdict::Untested(_)) || self.notes.iter().any(is_about)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joined_changes_get_the_worse_verdict() {
        let passed = |passed| Verdict::Passed(vec![Pass::Tests { passed, failed_before: 0 }]);
        let cause = FailureCause::Command("make test".into());
        let failed = Verdict::Failed(Failure { cause, details: String::new(), output: String::new() });
        let unreached = Verdict::Untested(Some(Untested::NotReached));
        let from_worst = [failed, unreached, Verdict::Untested(None), passed(1)];
        for (index, worse) in from_worst.iter().enumerate() {
            for better in &from_worst[index + 1..] {
                assert_eq!(worse.clone().and(better.clone()).to_string(), worse.to_string());
                assert_eq!(better.clone().and(worse.clone()).to_string(), worse.to_string());
            }
        }
        assert_eq!(passed(1).and(passed(2)).to_string(), "tested: 1 passed; 2 passed");
        assert!((1..20).map(passed).reduce(Verdict::and).unwrap().to_string().ends_with("7 passed…"));
    }
}
