//! New tests are judged one by one, from runs of them all. A test is kept if it passes twice, and fails when its
//! target is broken on purpose.

use std::sync::Arc;

use seed_context::Scope;
use seed_context::testing::RelatedTests;
use seed_edit::sabotage::{self, Damage};
use seed_edit::words::mentions;
use seed_edit::{Change, FileChange};
use seed_protocol::TestFile;
use seed_runners::{Check, Kind, Results, Status};

use crate::batch::Batch;
use crate::checks::suggested_checks;
use crate::evidence::{Evidence, Failure, FailureCause, NewTests, Note, Pass, Verdict};
use crate::observe::{Stop, Versions, failure, newly_failed, observe};
use crate::recording;
use crate::session::Session;
use crate::subject::Subject;
use crate::untested::Untested;

/// A test that panics can keep the later ones from running, so a run may have to be repeated without it.
const MAX_ROUNDS: usize = 4;

pub(crate) struct NewTestsJudge<'a> {
    pub(crate) session: &'a Session<'a>,
    pub(crate) subject: Subject<'a>,
    pub(crate) scope: &'a Scope,
    pub(crate) outline_skip_reason: Option<&'a str>,
}

impl NewTestsJudge<'_> {
    /// In an outline, a skipped case is a place to fill in, and stays.
    fn is_outline(&self) -> bool {
        self.outline_skip_reason.is_some()
    }

    /// The evidence, and the change with only the tests that are worth keeping.
    pub(crate) async fn judge(&self, tests: &TestFile) -> Result<(Evidence, Option<Change>), Untested> {
        let (session, Subject { change, before, .. }) = (self.session, self.subject);
        let written = change.files.iter().find(|file| file.subject().path == *tests.file_path);
        let (old, file) =
            written.and_then(|file| Some((file.texts().0, file.after()?.clone()))).ok_or(Untested::TestsElsewhere)?;
        let related = RelatedTests { framework: tests.framework.clone(), files: vec![file.path.clone()] };
        let check = match session.policy.configured_check(before, &self.scope.file) {
            Some(configured) => configured,
            None => Check::for_tests(&related, before, &self.scope.file, &session.policy.allowed)?,
        };
        let mut batch = Batch { before, change, old, file, failing: Vec::new(), weak: Vec::new() };
        let are_recorded = self.record(&check, &mut batch).await?;

        let first = session.results(&check, &batch.snapshot(), "the new tests").await?;
        if first.is_by_exit_code || batch.with_status(&first, None).len() == batch.tests().len() {
            let verdict = Verdict::Failed(self.blame_for_no_tests(&check, &first, &batch).await?);
            return Ok((Evidence { verdict, ..Evidence::default() }, None));
        }
        let last = self.thin_out(&check, &mut batch, first.clone()).await?;
        let mut notes = self.notes_on_dropped(&batch);
        let tests = NewTests {
            passed: batch.with_status(&last, Some(Status::Passed)).len(),
            are_recorded,
            failed: batch.failing.iter().map(|(name, _)| name.clone()).collect(),
            weak: batch.weak.len(),
        };
        if tests.passed == 0 {
            let verdict = if self.is_outline() {
                Verdict::Untested(Some(Untested::OutlineOpen))
            } else {
                Verdict::Failed(self.failure(FailureCause::NoUsefulTest(tests), &first))
            };
            return Ok((Evidence { verdict, notes, ..Evidence::default() }, None));
        }
        let revised = batch.change_to(&batch.file.text);
        let verdict = match self.harm_done(&check, &last, &batch, &mut notes).await {
            Some(failure) => Verdict::Failed(failure),
            None => Verdict::Passed(vec![Pass::NewTests(tests)]),
        };
        Ok((Evidence { verdict, notes, ..Evidence::default() }, Some(revised)))
    }

    /// Fills in an outline's open cases with what the code does today, and says whether it filled in any.
    async fn record(&self, check: &Check, batch: &mut Batch<'_>) -> Result<bool, Untested> {
        let Some(skip_reason) = self.outline_skip_reason else { return Ok(false) };
        let Some(recorder) = recording::recorder(batch.old, &batch.file, skip_reason) else { return Ok(false) };
        let snapshot = batch.before.with_change(&batch.change_to(&recorder));
        let run = self.session.run(check, &snapshot, "what the code does today").await?;
        let report = if self.session.knows_all_private_values() {
            self.session.host.redacted(&run.report)
        } else {
            String::new()
        };
        let recorded = recording::recorded(batch.old, &batch.file, skip_reason, &report, self.scope.text());
        let has_changed = recorded != *batch.file.text;
        batch.file = Arc::new(batch.file.with_text(&recorded));
        Ok(has_changed)
    }

    /// Drops the tests that fail or are weak, and gives the last run.
    async fn thin_out(&self, check: &Check, batch: &mut Batch<'_>, mut results: Results) -> Result<Results, Untested> {
        for _ in 0..MAX_ROUNDS {
            if !batch.drop_failing(&results) || batch.with_status(&results, None).is_empty() || self.is_outline() {
                break;
            }
            results = self.session.results(check, &batch.snapshot(), "the rest of the new tests").await?;
        }
        if !self.is_outline() {
            let idle = [None, Some(Status::Skipped)].map(|status| batch.with_status(&results, status)).concat();
            batch.drop_named(&idle);
            batch.weak.extend(idle);
        }
        let mut unproven = batch.with_status(&results, Some(Status::Passed));
        let family = self.scope.file.language.ok_or(Untested::NoGrammar)?.family();
        for &damage in Damage::for_new_tests(family) {
            self.prove(check, batch, damage, &mut unproven).await?;
        }
        batch.drop_named(&unproven);
        batch.weak.extend(unproven);
        if !batch.with_status(&results, Some(Status::Passed)).is_empty() {
            results = self.session.results(check, &batch.snapshot(), "the new tests again").await?;
            batch.drop_failing(&results);
        }
        Ok(results)
    }

    /// Breaks the target on purpose, and takes the tests that notice out of `unproven`.
    async fn prove(
        &self,
        check: &Check,
        batch: &Batch<'_>,
        damage: Damage,
        unproven: &mut Vec<String>,
    ) -> Result<(), Untested> {
        // Each round goes without the tests that have noticed, since they may have stopped the run.
        let mut rest = Batch { file: batch.file.clone(), failing: Vec::new(), weak: Vec::new(), ..*batch };
        while !unproven.is_empty() {
            let snapshot = rest.snapshot();
            let target = snapshot.get(&self.scope.file.path).ok_or(Untested::TargetRemoved)?;
            let ranges = std::slice::from_ref(&self.scope.range);
            let text = sabotage::broken(&target, ranges, damage).ok_or(Untested::Unbreakable)?;
            let snapshot = snapshot.with_change(&Change::new([FileChange::edit(&target, &text)]));
            let check = check.narrowed_to(unproven);
            let broken = self.session.results(&check, &snapshot, "the new tests on broken code").await?;
            let unreported = rest.with_status(&broken, None);
            let has_noticed = rest.drop_failing(&broken);
            unproven.retain(|name| broken.cases.named(name).map_or(has_noticed, |case| case.status == Status::Passed));
            if !has_noticed || !unproven.iter().any(|name| unreported.contains(name)) {
                break;
            }
        }
        Ok(())
    }

    fn notes_on_dropped(&self, batch: &Batch<'_>) -> Vec<Note> {
        let failing = batch.failing.iter().map(|(name, message)| Note::FailingTestDropped {
            name: name.clone(),
            message: self.session.host.redacted(message),
        });
        failing.chain(batch.weak.iter().map(|name| Note::WeakTestDropped { name: name.clone() })).collect()
    }

    /// The failure, if the new tests break the old ones or a suggested linter.
    async fn harm_done(
        &self,
        check: &Check,
        last: &Results,
        batch: &Batch<'_>,

        notes: &mut Vec<Note>,
    ) -> Option<Failure> {
        let (session, after) = (self.session, batch.snapshot());
        let mut kept = last.clone();
        kept.cases.retain(|case| batch.failing.iter().all(|(name, _)| *name != case.name));
        let mut harm = self.regression(check, &kept).await;
        for other in suggested_checks(&session.policy, self.subject.suggested, &after, &self.scope.file, notes) {
            if other.kind != Kind::Runner
                && let Err(Stop::Broken(failure)) =
                    observe(session, &other, Versions { before: batch.before, after: &after, probed: None }, notes)
                        .await
            {
                harm = Some(failure);
            }
        }
        harm
    }

    /// None of the new tests ran. That is their maker's failure, unless the project could not be tested anyway.
    async fn blame_for_no_tests(
        &self,
        check: &Check,
        results: &Results,
        batch: &Batch<'_>,
    ) -> Result<Failure, Untested> {
        if !self.is_outline()
            && let Some(failure) = self.regression(check, results).await
        {
            return Ok(failure);
        }
        let Some((_, first)) = results.cases.with(Status::Failed).next() else {
            return Err(if self.is_outline() { Untested::OutlineOpen } else { Untested::TestsNotNamed });
        };
        if results.is_by_exit_code {
            return Err(Untested::TestsNotNamed);
        }
        if let Some(package) = first.missing_package().filter(|package| mentions(&self.scope.file.text, package)) {
            return Err(Untested::PackageMissing(package.to_owned()));
        }
        if self.is_outline() || (!batch.old.trim().is_empty() && self.failed_before(check).await) {
            return Err(Untested::TestFileBroken);
        }
        Ok(self.failure(FailureCause::NewTestsDoNotLoad, results))
    }

    /// The failure, if something newly fails and an older test no longer passes.
    async fn regression(&self, check: &Check, now: &Results) -> Option<Failure> {
        if !now.cases.has(Status::Failed) {
            return None;
        }
        let earlier = self.session.baseline(check, self.subject.before).await.ok()?;
        let failed = newly_failed(&now.cases, &earlier.cases);
        let has_lost_a_pass =
            earlier.cases.with(Status::Passed).any(|(id, _)| now.cases.status(id) != Some(Status::Passed));
        (has_lost_a_pass && !failed.is_empty()).then(|| failure(self.session, check, now, &failed, self.subject.before))
    }

    async fn failed_before(&self, check: &Check) -> bool {
        self.session.baseline(check, self.subject.before).await.is_ok_and(|earlier| earlier.cases.has(Status::Failed))
    }

    fn failure(&self, cause: FailureCause, results: &Results) -> Failure {
        let failures: Vec<_> = results.cases.with(Status::Failed).collect();
        let details = self.session.details_of(&failures, self.subject.before);
        Failure { cause, tests: Vec::new(), details, output: self.session.host.redacted(&results.output) }
    }
}
