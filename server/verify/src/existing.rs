//! A change must not newly fail a test, and counts as tested only where a test that passes really runs it.

use std::sync::Arc;

use seed_context::testing::RelatedTests;
use seed_edit::check::is_test_path;
use seed_edit::sabotage::{self, Damage, changed_ranges};
use seed_edit::{Change, FileChange, Source};
use seed_runners::{Check, Inconclusive, Kind, NoCommand, Results, Status};
use seed_workspace::Snapshot;

use crate::evidence::{Evidence, Failure, FailureCause, Note, Pass, Verdict};
use crate::policy::Policy;
use crate::session::Session;
use crate::subject::Subject;
use crate::untested::Untested;

pub(crate) const MAX_SUGGESTED: usize = 8;
const MAX_RUNNERS: usize = 4;

/// Runs the suggested commands and, where `is_code` says that behaviour could change, the related tests.
pub(crate) async fn test_change(session: &Session<'_>, subject: Subject<'_>, is_code: bool) -> Evidence {
    let Subject { change, before, suggested, .. } = subject;
    let Some(first_file) = change.files.first() else { return Evidence::default() };
    let after = before.with_change(change);
    let (mut checks, mut notes, mut reason) = (Vec::new(), Vec::new(), None);
    if is_code {
        for related in related_checks(&session.policy, change, before).into_iter().take(MAX_RUNNERS) {
            match related {
                Ok(check) => checks.push(check),
                Err(why) => reason = reason.or(Some(why.into())),
            }
        }
    }
    for check in suggested_checks(&session.policy, suggested, &after, first_file.subject(), &mut notes) {
        if !checks.contains(&check) {
            checks.push(check);
        }
    }
    let mut passes = Vec::new();
    for check in &checks {
        let command = check.line();
        match judge(session, check, change, before, &after, is_code && passes.is_empty()).await {
            Ok(Verdict::Failed(failure)) => return Evidence { verdict: Verdict::Failed(failure), notes },
            Ok(Verdict::Passed(found)) => passes = found,
            Ok(Verdict::Untested(_)) => notes.push(Note::NoNewFailure { command }),
            Err(why) => {
                if checks.len() > 1 {
                    notes.push(Note::ProvesNothing { command, reason: why.clone() });
                }
                reason = Some(why);
            }
        }
    }
    Evidence { verdict: if passes.is_empty() { Verdict::Untested(reason) } else { Verdict::Passed(passes) }, notes }
}

/// Runs every part's related tests on the whole change. The pass adds no count, since each part brings its own.
pub(crate) async fn test_together(session: &Session<'_>, subject: Subject<'_>) -> Evidence {
    let Subject { change, before, suggested, .. } = subject;
    let Some(first_file) = change.files.first() else { return Evidence::default() };
    let after = before.with_change(change);
    let mut checks: Vec<_> = related_checks(&session.policy, change, before).into_iter().flatten().collect();
    checks.extend(suggested_checks(&session.policy, suggested, &after, first_file.subject(), &mut Vec::new()));
    for check in &checks {
        match judge(session, check, change, before, &after, false).await {
            Ok(failure @ Verdict::Failed(_)) => return Evidence { verdict: failure, notes: Vec::new() },
            Ok(_) => {}
            Err(reason) => return Evidence::untested(reason),
        }
    }
    Evidence { verdict: Verdict::Passed(Vec::new()), notes: Vec::new() }
}

/// The commands for the tests of each changed file, and after them the reasons why a file has none.
fn related_checks(policy: &Policy, change: &Change, before: &Snapshot) -> Vec<Result<Check, NoCommand>> {
    let mut all: Vec<(&Arc<Source>, RelatedTests)> = Vec::new();
    for file in change.files.iter().filter(|file| file.before().is_some()) {
        if let Some(configured) = policy.configured_check(before, file.subject()) {
            return vec![Ok(configured)];
        }
        let ((old, new), source) = (file.texts(), file.subject());
        let Some(mut tests) = RelatedTests::of(before, source, &changed_ranges(new, old)) else { continue };
        tests.files.retain(|path| !all.iter().any(|(_, known)| known.files.contains(path)));
        all.push((source, tests));
    }
    let mut checks: Vec<_> =
        all.iter().map(|(file, tests)| Check::for_tests(tests, before, file, &policy.allowed)).collect();
    checks.sort_by_key(Result::is_err);
    checks.dedup();
    checks
}

/// The suggested commands that may run. Each of the others gets a note.
pub(crate) fn suggested_checks(
    policy: &Policy,
    lines: &[String],
    snapshot: &Snapshot,
    target: &Source,
    notes: &mut Vec<Note>,
) -> Vec<Check> {
    let mut checks = Vec::new();
    for line in lines {
        if checks.len() == MAX_SUGGESTED {
            notes.push(Note::NotRun { command: line.clone(), reason: Untested::TooManyCommands });
            continue;
        }
        match Check::suggested(line, snapshot, target, &policy.allowed) {
            Ok(check) if checks.contains(&check) => {}
            Ok(check) => checks.push(check),
            Err(why) => notes.push(Note::NotRun { command: line.clone(), reason: why.into() }),
        }
    }
    checks
}

/// One command's verdict. Only with `wants_proof` does it find out whether the tests reach the change, and pass it.
pub(crate) async fn judge(
    session: &Session<'_>,
    check: &Check,
    change: &Change,
    before: &Snapshot,
    after: &Snapshot,
    wants_proof: bool,
) -> Result<Verdict, Untested> {
    let now = session.results(check, after, "the change").await?;
    if let Some(failure) = regression(session, check, &now, before).await? {
        return Ok(Verdict::Failed(failure));
    }
    let [passed, failed_before] = [Status::Passed, Status::Failed].map(|status| now.cases.with(status).count());
    if passed == 0 {
        return Err(if failed_before > 0 { Untested::FailedBefore } else { Inconclusive::NoTests.into() });
    }
    if check.kind == Kind::Linter || !wants_proof {
        return Ok(Verdict::Untested(None));
    }
    // This also catches tests that import the original, or an installed copy.
    let broken = after.with_change(&broken(change).ok_or(Untested::ReachUnknown)?);
    let broken = session.results(check, &broken, "that the tests reach the change").await?;
    if now.cases.with(Status::Passed).all(|(id, _)| broken.cases.status(id) == Some(Status::Passed)) {
        return Err(Untested::NotReached);
    }
    let pass = if now.is_by_exit_code { Pass::Command(check.line()) } else { Pass::Tests { passed, failed_before } };
    Ok(Verdict::Passed(vec![pass]))
}

/// The failure, if a test that passed before no longer does. A run with no failure needs no baseline.
pub(crate) async fn regression(
    session: &Session<'_>,
    check: &Check,
    now: &Results,
    before: &Snapshot,
) -> Result<Option<Failure>, Untested> {
    if !now.cases.has(Status::Failed) {
        return Ok(None);
    }
    let earlier = &session.baseline(check, before).await?.cases;
    let newly_failed: Vec<_> =
        now.cases.with(Status::Failed).filter(|(id, _)| earlier.status(id) != Some(Status::Failed)).collect();
    let no_longer_passed: Vec<_> =
        earlier.with(Status::Passed).filter(|(id, _)| now.cases.status(id) != Some(Status::Passed)).collect();
    if newly_failed.is_empty() || no_longer_passed.is_empty() {
        return Ok(None);
    }
    let cause = if now.is_by_exit_code {
        FailureCause::Command(check.line())
    } else {
        let (id, case) = no_longer_passed[0];
        let first = session.host.redacted(if case.name.is_empty() { id } else { &case.name });
        FailureCause::Tests { count: no_longer_passed.len(), first }
    };
    let details = session.details_of(&newly_failed, before);
    Ok(Some(Failure { cause, details, output: session.host.redacted(&now.output) }))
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
