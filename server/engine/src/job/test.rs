//! Which tests an outcome gets.

use std::sync::Arc;

use seed_protocol::{Intent, Request};

use super::{Attempt, Job, MAX_SPLITS};
use crate::{Event, Finished, Host as _, Outcome, Verdict};

impl Job {
    /// Gives what to tell the backend, if the tests fail. Joined parts have no one request.
    pub(super) async fn test(
        &self,
        finished: &mut Finished,
        request: Option<&Request>,
        attempt: Attempt<'_>,
    ) -> Option<String> {
        let (tester, host, is_built_in) = (attempt.tester?, attempt.host, attempt.choice.config.is_built_in());
        let maker = finished.credit();
        let proposal = match &mut finished.outcome {
            Outcome::Change(proposal) if !proposal.change.is_empty() => proposal,
            Outcome::Commands { commands, notes } if request.is_some() => {
                *notes = tester.try_commands(commands, &self.snapshot, &self.scope.file).await;
                return None;
            }
            _ => return None,
        };
        let is_code = self.intent != Intent::DocGeneration;
        match (tester.must_ask(), self.intent) {
            _ if !is_code && proposal.validation_steps.is_empty() => {
                if proposal.is_models_code {
                    proposal.verdict = Verdict::Untested(Some("nothing ran its example".into()));
                }
            }
            (Err(reason), _) => proposal.verdict = Verdict::Untested(Some(reason)),
            // The built-in rewrites keep behaviour, and are not worth a question.
            (Ok(true), Intent::CodeRefactor) if is_built_in => {}
            (_, Intent::TestGeneration) => {
                let tests = request?.context_scope.test_file.as_ref()?;
                // A draft can be applied, and no part may land alone.
                if attempt.splits_left == MAX_SPLITS {
                    host.event(&Event::Testing { draft: &Arc::new(proposal.clone()), maker: &maker });
                }
                match tester.test_new_tests(proposal, &self.snapshot, (&self.scope, tests), is_built_in).await {
                    Err(reason) => proposal.verdict = Verdict::Untested(Some(reason)),
                    // It counted the outline's open cases.
                    Ok(()) if is_built_in => finished.summary = None,
                    Ok(()) => {}
                }
            }
            _ => {
                host.event(&Event::Testing { draft: &Arc::new(proposal.clone()), maker: &maker });
                tester.test_change(proposal, &self.snapshot, is_code).await;
            }
        }
        host.event(&Event::Tested(proposal));
        if let Verdict::Failed { feedback, .. } = &proposal.verdict { Some(feedback.clone()) } else { None }
    }
}
