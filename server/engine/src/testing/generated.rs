//! New tests are judged one by one, from runs of them all. One is kept if it passes twice, and fails when its target
//! is broken on purpose.

use std::sync::Arc;

use seed_context::Scope;
use seed_context::testing::RelatedTests;
use seed_edit::added_tests::{self, AddedTest};
use seed_edit::sabotage::{self, Damage};
use seed_edit::words::{counted, mentions};
use seed_edit::{Change, FileChange, Source};
use seed_protocol::TestFile;
use seed_workspace::Snapshot;

use super::check::{Check, Kind};
use super::results::{Results, Status};
use super::{Tester, recording};
use crate::{Proposal, Verdict};

/// A test that panics can keep the later ones from running, so a run may have to be repeated without it.
const MAX_ROUNDS: usize = 4;
const ALL_OPEN: &str = "no case passes until you fill it in";

/// The new tests, as they are thinned out.
struct Batch<'a> {
    before: &'a Snapshot,
    change: &'a Change,
    old: &'a str,
    file: Arc<Source>,
    /// Each test that was dropped for failing, with its message.
    failing: Vec<(String, String)>,
    weak: Vec<String>,
}

impl Batch<'_> {
    fn tests(&self) -> Vec<AddedTest> {
        added_tests::find(self.old, &self.file)
    }

    fn change_to(&self, text: &str) -> Change {
        let written = self.change.files.iter().find_map(|file| file.after().filter(|new| new.path == self.file.path));
        self.change.clone().then(Change::new(written.map(|written| FileChange::edit(written, text))))
    }

    fn snapshot(&self) -> Snapshot {
        self.before.with_change(&self.change_to(&self.file.text))
    }

    fn drop_named(&mut self, names: &[String]) {
        let tests = self.tests();
        let dropped: Vec<_> = tests.iter().filter(|test| names.contains(&test.name)).collect();
        if !dropped.is_empty() {
            self.file = Arc::new(self.file.with_text(&added_tests::without(self.old, &self.file, &dropped)));
        }
    }

    fn with_status(&self, results: &Results, status: Option<Status>) -> Vec<String> {
        let names = self.tests().into_iter().map(|test| test.name);
        names.filter(|name| results.named(name).map(|case| case.status) == status).collect()
    }

    /// Says whether any failed.
    fn drop_failing(&mut self, results: &Results) -> bool {
        let names = self.with_status(results, Some(Status::Failed));
        self.failing.extend(names.iter().filter_map(|name| Some((name.clone(), results.named(name)?.message.clone()))));
        self.drop_named(&names);
        !names.is_empty()
    }
}

impl Tester<'_> {
    /// `is_outline` says that the built-in engine wrote them, so a skipped case is a place to fill in and stays.
    pub(crate) async fn test_new_tests(
        &self,
        proposal: &mut Proposal,
        before: &Snapshot,
        (scope, tests): (&Scope, &TestFile),
        is_outline: bool,
    ) -> Result<(), String> {
        let change = proposal.change.clone();
        let file = change.files.iter().find(|file| file.subject().path == *tests.file_path);
        let (old, file) = file
            .and_then(|file| Some((file.texts().0, file.after()?.clone())))
            .ok_or("the new tests are not in the file that Seed would run")?;
        let related = RelatedTests { framework: tests.framework.clone(), files: vec![file.path.clone()] };
        let check = Check::configured(before, &scope.file, self.settings)
            .map_or_else(|| Check::for_tests(&related, before, &scope.file, self.settings), Ok)?;
        let mut batch = Batch { before, change: &change, old, file, failing: Vec::new(), weak: Vec::new() };
        let mut is_recorded = false;
        if let Some(recorder) = recording::recorder(old, &batch.file).filter(|_| is_outline) {
            let run =
                self.run(&check, &before.with_change(&batch.change_to(&recorder)), "what the code does today").await?;
            let report = if self.knows_all_private_values() { self.host.redacted(&run.report) } else { String::new() };
            let recorded = recording::recorded(old, &batch.file, &report, scope.text());
            is_recorded = recorded != *batch.file.text;
            batch.file = Arc::new(batch.file.with_text(&recorded));
        }

        let first = self.results(&check, &batch.snapshot(), "the new tests").await?;
        if first.is_by_exit_code || batch.with_status(&first, None).len() == batch.tests().len() {
            proposal.verdict = self.none_ran(&check, &first, &batch, scope, is_outline).await?;
            return Ok(());
        }
        let (passing, last) = self.thin_out(&check, &mut batch, first.clone(), scope, is_outline).await?;
        for (name, message) in &batch.failing {
            let message = self.host.redacted(message);
            proposal.notes.push(format!("`{name}` fails and was left out. It may have found a bug:\n{message}"));
        }
        let weak = batch.weak.iter();
        proposal.notes.extend(weak.map(|name| format!("`{name}` does not notice broken code, and was left out.")));
        let mut counts = vec![format!("{} passed", counted(passing, "new test"))];
        counts.extend(is_recorded.then(|| "recording today's behaviour".into()));
        if !batch.failing.is_empty() {
            let names: Vec<_> = batch.failing.iter().take(3).map(|(name, _)| format!("`{name}`")).collect();
            counts.push(format!("{} failed and left out: {}", batch.failing.len(), names.join(", ")));
        }
        counts.extend((!batch.weak.is_empty()).then(|| format!("{} too weak to keep", batch.weak.len())));
        if passing == 0 && is_outline {
            return Err(ALL_OPEN.into());
        } else if passing == 0 {
            let failures = self.told(&first.with(Status::Failed).collect::<Vec<_>>(), before);
            let feedback = format!("None of its tests both passes and checks what the code returns.\n{failures}");
            proposal.verdict =
                Verdict::Failed { summary: counts.join(", "), feedback, output: self.host.redacted(&first.output) };
            return Ok(());
        }
        proposal.change = batch.change_to(&batch.file.text);
        proposal.verdict = self.harm(&check, &last, &batch).await.unwrap_or(Verdict::Passed(counts.join(", ")));
        let after = batch.snapshot();
        for other in self.suggested(proposal, &after, &scope.file).iter().filter(|other| other.kind != Kind::Runner) {
            if let Ok(failure @ Verdict::Failed { .. }) =
                self.judge(other, &proposal.change, before, &after, false).await
            {
                proposal.verdict = failure;
            }
        }
        Ok(())
    }

    /// The failure, if the new tests break the old ones.
    async fn harm(&self, check: &Check, last: &Results, batch: &Batch<'_>) -> Option<Verdict> {
        let mut old = last.clone();
        old.cases.retain(|_, case| batch.failing.iter().all(|(name, _)| *name != case.name));
        self.regression(check, &old, batch.before).await.ok().flatten()
    }

    /// Gives how many passing tests are left, and the last run.
    async fn thin_out(
        &self,
        check: &Check,
        batch: &mut Batch<'_>,
        mut results: Results,
        scope: &Scope,
        is_outline: bool,
    ) -> Result<(usize, Results), String> {
        for _ in 0..MAX_ROUNDS {
            if !batch.drop_failing(&results) || batch.with_status(&results, None).is_empty() || is_outline {
                break;
            }
            results = self.results(check, &batch.snapshot(), "the rest of the new tests").await?;
        }
        if !is_outline {
            let idle = [None, Some(Status::Skipped)].map(|status| batch.with_status(&results, status)).concat();
            batch.drop_named(&idle);
            batch.weak.extend(idle);
        }
        let mut unproven = batch.with_status(&results, Some(Status::Passed));
        let family = scope.file.language.ok_or("the code has no grammar")?.family();
        for &damage in Damage::for_new_tests(family) {
            // Each round goes without the tests that have noticed, since they may have stopped the run.
            let mut rest = Batch { file: batch.file.clone(), failing: Vec::new(), weak: Vec::new(), ..*batch };
            while !unproven.is_empty() {
                let snapshot = rest.snapshot();
                let target = snapshot.get(&scope.file.path).ok_or("the new tests remove the code that they test")?;
                let text = sabotage::broken(&target, std::slice::from_ref(&scope.range), damage);
                let broken =
                    Change::new([FileChange::edit(&target, &text.ok_or("the code cannot be broken on purpose")?)]);
                let (check, snapshot) = (check.narrowed_to(&unproven), snapshot.with_change(&broken));
                let broken = self.results(&check, &snapshot, "the new tests on broken code").await?;
                let unreported = rest.with_status(&broken, None);
                let has_noticed = rest.drop_failing(&broken);
                unproven.retain(|name| broken.named(name).map_or(has_noticed, |case| case.status == Status::Passed));
                if !has_noticed || !unproven.iter().any(|name| unreported.contains(name)) {
                    break;
                }
            }
        }
        batch.drop_named(&unproven);
        batch.weak.extend(unproven);
        if !batch.with_status(&results, Some(Status::Passed)).is_empty() {
            results = self.results(check, &batch.snapshot(), "the new tests again").await?;
            batch.drop_failing(&results);
        }
        Ok((batch.with_status(&results, Some(Status::Passed)).len(), results))
    }

    /// The tests did not load. That is the backend's fault, unless the project could not be tested anyway.
    async fn none_ran(
        &self,
        check: &Check,
        results: &Results,
        batch: &Batch<'_>,
        scope: &Scope,
        is_outline: bool,
    ) -> Result<Verdict, String> {
        if let Some(failure) =
            self.regression(check, results, batch.before).await.ok().flatten().filter(|_| !is_outline)
        {
            return Ok(failure);
        }
        let failures: Vec<_> = results.with(Status::Failed).collect();
        let Some((_, first)) = failures.first().filter(|_| !results.is_by_exit_code) else {
            let is_all_skipped = is_outline && failures.is_empty();
            return Err(if is_all_skipped { ALL_OPEN } else { "the run names none of the new tests" }.into());
        };
        let missing = ["No module named '", "Cannot find package '", "Cannot find module '"]
            .into_iter()
            .find_map(|words| first.message.split_once(words)?.1.split(['\'', '.']).next())
            .filter(|module| !module.is_empty() && mentions(&scope.file.text, module));
        if let Some(module) = missing {
            return Err(format!("`{module}` is not installed"));
        } else if is_outline
            || !batch.old.trim().is_empty()
                && self.baseline(check, batch.before).await.is_ok_and(|it| it.with(Status::Failed).next().is_some())
        {
            return Err("the test file does not load".into());
        }
        Ok(Verdict::Failed {
            summary: "the new tests failed to load".into(),
            feedback: format!("Its tests do not load.\n{}", self.told(&failures, batch.before)),
            output: self.host.redacted(&results.output),
        })
    }
}
