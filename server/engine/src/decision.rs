//! The one place that decides whether a change lands, for the editor and the command line alike.

use crate::{Proposal, Verdict};
use seed_settings::Mode;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Lands,
    /// It needs the user's yes.
    Waits,
    /// It waits too. On the command line a yes is not enough, since it could allow what the user has not.
    ChangesSeed,
    /// It is known to be broken, and lands only by an action that says so.
    Refused,
}

impl Proposal {
    pub fn decide(&self, mode: Mode) -> Decision {
        let is_unproven = self.is_models_code && !matches!(self.verdict, Verdict::Passed(_));
        if self.verdict.is_failure() {
            Decision::Refused
        } else if self.changes_seed {
            Decision::ChangesSeed
        } else if !self.warnings.is_empty() || mode >= Mode::Confirm || (mode == Mode::Checked && is_unproven) {
            Decision::Waits
        } else {
            Decision::Lands
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Warning;

    #[test]
    fn the_first_rule_that_fits_counts() {
        use Decision::*;
        let failed = Verdict::Failed { summary: String::new(), feedback: String::new(), output: String::new() };
        let (passed, warnings) = (Verdict::Passed("1 passed".into()), vec![Warning::OtherFile("deletes a".into())]);
        let models = Proposal { is_models_code: true, ..Proposal::default() };
        for (proposal, expected) in [
            (Proposal { verdict: failed, changes_seed: true, ..Proposal::default() }, [Refused; 3]),
            (Proposal { changes_seed: true, warnings: warnings.clone(), ..Proposal::default() }, [ChangesSeed; 3]),
            (Proposal { verdict: passed.clone(), warnings, ..Proposal::default() }, [Waits; 3]),
            (models.clone(), [Lands, Waits, Waits]),
            (Proposal { verdict: passed, ..models }, [Lands, Lands, Waits]),
            (Proposal::default(), [Lands, Lands, Waits]),
        ] {
            assert_eq!([Mode::Auto, Mode::Checked, Mode::Confirm].map(|mode| proposal.decide(mode)), expected);
        }
    }
}
