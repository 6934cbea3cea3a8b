//! A change must not newly fail a test, and counts as tested only where a test that passes really runs it.

use std::sync::Arc;

use seed_context::testing::RelatedTests;
use seed_edit::check::is_test_path;
use seed_edit::sabotage::{self, Damage, changed_ranges};
use seed_edit::words::counted;
use seed_edit::{Change, FileChange, Source};
use seed_workspace::Snapshot;

use super::Tester;
use super::check::{Check, Kind};
use super::results::{Case, Results, Status};
use crate::{Proposal, Verdict};

const FAILURES_TOLD: usize = 3;
const MAX_SUGGESTED: usize = 8;
const MAX_RUNNERS: usize = 4;

impl Tester<'_> {
    /// Runs the related tests, where `is_code` says that behaviour could change, and the backend's own commands.
    pub(crate) async fn test_change(&self, proposal: &mut Proposal, before: &Snapshot, is_code: bool) {
        let Some(target) = proposal.change.files.first().map(|file| file.subject().clone()) else { return };
        let after = before.with_change(&proposal.change);
        let (mut checks, mut reason) = (Vec::new(), None);
        for check in is_code.then(|| self.related(&proposal.change, before)).into_iter().flatten() {
            match check {
                Ok(check) => checks.push(check),
                Err(why) => reason = reason.or(Some(why)),
            }
        }
        checks.extend(
            self.suggested(proposal, &after, &target).into_iter().filter(|it| !checks.contains(it)).collect::<Vec<_>>(),
        );
        let mut passed = None;
        for check in &checks {
            match self.judge(check, &proposal.change, before, &after, is_code && passed.is_none()).await {
                Ok(failure @ Verdict::Failed { .. }) => return proposal.verdict = failure,
                Ok(verdict @ Verdict::Passed(_)) => passed = Some(verdict),
                Ok(Verdict::Untested(_)) => proposal.notes.push(format!("Nothing newly fails in `{}`.", check.line())),
                Err(why) => {
                    proposal
                        .notes
                        .extend((checks.len() > 1).then(|| format!("`{}` proves nothing: {why}.", check.line())));
                    reason = Some(why);
                }
            }
        }
        proposal.verdict = passed.unwrap_or(Verdict::Untested(reason));
    }

    fn related(&self, change: &Change, before: &Snapshot) -> Vec<Result<Check, String>> {
        let mut all: Vec<(&Arc<Source>, RelatedTests)> = Vec::new();
        for file in change.files.iter().filter(|file| file.before().is_some()) {
            if let Some(own) = Check::configured(before, file.subject(), self.settings) {
                return vec![Ok(own)];
            }
            let ((old, new), source) = (file.texts(), file.subject());
            let Some(mut tests) = RelatedTests::of(before, source, &changed_ranges(new, old)) else { continue };
            tests.files.retain(|path| !all.iter().any(|(_, known)| known.files.contains(path)));
            all.push((source, tests));
        }
        let mut checks: Vec<_> =
            all.iter().map(|(file, tests)| Check::for_tests(tests, before, file, self.settings)).collect();
        checks.sort_by_key(Result::is_err);
        checks.dedup();
        checks.truncate(MAX_RUNNERS);
        checks
    }

    /// The backend's commands that may run. Each of the others gets a note.
    pub(super) fn suggested(&self, proposal: &mut Proposal, snapshot: &Snapshot, target: &Source) -> Vec<Check> {
        let mut checks = Vec::new();
        for line in proposal.validation_steps.iter().chain(proposal.shell_commands.iter().flatten()) {
            let room =
                if checks.len() < MAX_SUGGESTED { Ok(()) } else { Err("there are too many commands".to_owned()) };
            match room.and_then(|()| Check::suggested(line, snapshot, target, self.settings)) {
                Ok(check) if checks.contains(&check) => {}
                Ok(check) => checks.push(check),
                Err(why) => proposal.notes.push(format!("`{line}` was not run, since {why}.")),
            }
        }
        checks
    }

    /// Runs commands that come with no change, and says how each went.
    pub(crate) async fn try_commands(&self, lines: &[String], snapshot: &Snapshot, target: &Source) -> Vec<String> {
        let mut notes = Vec::new();
        for line in lines.iter().take(MAX_SUGGESTED) {
            let run = async {
                self.must_ask()?;
                self.run(&Check::suggested(line, snapshot, target, self.settings)?, snapshot, "the code").await
            };
            notes.push(match run.await {
                Ok(run) => format!("`{line}` {} in the shadow workspace.", run.ended.exit),
                Err(why) => format!("`{line}` was not run: {why}."),
            });
        }
        notes
    }

    pub(super) async fn judge(
        &self,
        check: &Check,
        change: &Change,
        before: &Snapshot,
        after: &Snapshot,
        wants_proof: bool,
    ) -> Result<Verdict, String> {
        let now = self.results(check, after, "the change").await?;
        if let Some(failure) = self.regression(check, &now, before).await? {
            return Ok(failure);
        }
        let [passed, failed] = [Status::Passed, Status::Failed].map(|status| now.with(status).count());
        if passed == 0 {
            return Err(if failed > 0 { "the tests fail without the change too" } else { "no test ran" }.into());
        } else if check.kind == Kind::Linter || !wants_proof {
            return Ok(Verdict::Untested(None));
        }
        // This also catches tests that import the original, or an installed copy.
        let broken = after.with_change(&broken(change).ok_or("Seed cannot tell whether the tests reach it")?);
        let broken = self.results(check, &broken, "that the tests reach the change").await?;
        if now.with(Status::Passed).all(|(id, _)| broken.status(id) == Some(Status::Passed)) {
            return Err("no passing test reaches the change".into());
        }
        let passed = if now.is_by_exit_code { format!("`{}`", check.line()) } else { passed.to_string() };
        let old_failures = if failed > 0 { format!(", {failed} failed before too") } else { String::new() };
        Ok(Verdict::Passed(format!("{passed} passed{old_failures}")))
    }

    /// The failure, if a test that passed before no longer does. A run with no failure needs no baseline.
    pub(super) async fn regression(
        &self,
        check: &Check,
        now: &Results,
        before: &Snapshot,
    ) -> Result<Option<Verdict>, String> {
        if now.with(Status::Failed).next().is_none() {
            return Ok(None);
        }
        let earlier = self.baseline(check, before).await?;
        let new: Vec<_> =
            now.with(Status::Failed).filter(|(id, _)| earlier.status(id) != Some(Status::Failed)).collect();
        let lost: Vec<_> =
            earlier.with(Status::Passed).filter(|(id, _)| now.status(id) != Some(Status::Passed)).collect();
        let Some((id, case)) = lost.first().filter(|_| !new.is_empty()) else { return Ok(None) };
        let name = self.host.redacted(if case.name.is_empty() { id } else { &case.name });
        let summary = match lost.len() {
            _ if now.is_by_exit_code => format!("`{}` failed", check.line()),
            1 => format!("1 test failed, `{name}`"),
            count => format!("{} failed, `{name}` first", counted(count, "test")),
        };
        let feedback = format!("It fails tests that passed before.\n{}", self.told(&new, before));
        Ok(Some(Verdict::Failed { summary, feedback, output: self.host.redacted(&now.output) }))
    }

    /// Failures as a backend may be told them.
    pub(super) fn told(&self, failures: &[(&String, &Case)], snapshot: &Snapshot) -> String {
        let names_private_file = |text: &str| {
            let paths =
                text.split(|c: char| c.is_whitespace() || "\"'():,".contains(c)).filter(|word| word.contains('.'));
            paths.map(|name| snapshot.root().join(name)).any(|path| path.is_file() && snapshot.get(&path).is_none())
        };
        let one = |(id, case): &(&String, &Case)| {
            let message = if !self.knows_all_private_values() || names_private_file(&format!("{id} {}", case.message)) {
                ""
            } else {
                case.message.as_str()
            };
            let [id, message] =
                [id.as_str(), message].map(|text| self.host.redacted(text).chars().take(500).collect::<String>());
            format!("{id}: {message}")
        };
        failures.iter().take(FAILURES_TOLD).map(one).collect::<Vec<_>>().join("\n")
    }
}

/// A change on top of `change` that makes the code it touches raise.
fn broken(change: &Change) -> Option<Change> {
    let break_file = |file: &FileChange| {
        let ((old, new), source) = (file.texts(), file.after()?);
        Some(FileChange::edit(source, &sabotage::broken(source, &changed_ranges(old, new), Damage::Raises)?))
    };
    let (tests, code): (Vec<_>, Vec<_>) = change.files.iter().partition(|file| is_test_path(&file.subject().name));
    let files = if code.is_empty() { tests } else { code };
    Some(Change::new(files.into_iter().filter_map(break_file))).filter(|broken| !broken.is_empty())
}
