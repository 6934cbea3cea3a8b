//! Makes one outcome of several: a scope's parts, a workflow's steps, or a glob's files.

use seed_protocol::{Error, Result};
use seed_workspace::Snapshot;

use crate::{Finished, Outcome, Warning, carry};

impl Finished {
    /// Adds another outcome of the same action. `snapshot` is what this one was made from. A failure changes nothing.
    pub fn join(&mut self, next: Self, snapshot: &Snapshot) -> Result<()> {
        match (&mut self.outcome, next.outcome) {
            (Outcome::Change(first), Outcome::Change(mut second)) => {
                let verdict = match (first.change.is_empty(), second.change.is_empty()) {
                    (true, _) => second.verdict,
                    (_, true) => first.verdict.clone(),
                    _ => first.verdict.clone().and(second.verdict),
                };
                if second.change.paths().any(|file| first.change.paths().any(|other| other.path == file.path)) {
                    let clash =
                        |_| Error::refused("Two parts of the work change the same lines. Run it on less at a time.");
                    second.change = carry(&second.change, &snapshot.with_change(&first.change)).map_err(clash)?;
                }
                first.change = std::mem::take(&mut first.change).then(second.change);
                first.verdict = verdict;
                unite(&mut first.notes, second.notes);
                unite(&mut first.jobs, second.jobs);
                first.changes_seed |= second.changes_seed;
                first.is_models_code |= second.is_models_code;
                unite(&mut first.warnings, second.warnings);
                unite(&mut first.validation_steps, second.validation_steps);
                first
                    .shell_commands
                    .iter_mut()
                    .zip(second.shell_commands)
                    .for_each(|(first, second)| unite(first, second));
            }
            (Outcome::Report(first), Outcome::Report(second)) => *first = format!("{}\n\n{second}", first.trim_end()),
            (Outcome::Commands { commands, notes }, Outcome::Commands { commands: more, notes: more_notes }) => {
                unite(commands, more);
                unite(notes, more_notes);
            }
            (Outcome::Findings(first), Outcome::Findings(second)) => first.extend(second),
            (Outcome::Data(first), Outcome::Data(second)) => add_up(&mut first.data, second.data),
            _ => {
                return Err(Error::refused(
                    "The backend answered parts of the work in different formats. Run it on less at a time.",
                ));
            }
        }
        if !self.maker.contains(&next.maker) {
            self.maker = format!("{} and {}", self.maker, next.maker);
        }
        if self.summary != next.summary {
            // What the parts' summaries start with still holds, as "an outline" does.
            let kind = |summary: &String| summary.split(',').next().map(String::from);
            let kinds: Vec<_> = self.summary.iter().chain(&next.summary).filter_map(kind).collect();
            self.summary = kinds.first().filter(|first| kinds.iter().all(|other| other == *first)).cloned();
        }
        Ok(())
    }

    /// Call it once all are joined. One part may mend what another breaks, or use what another removes.
    pub fn check_joined(&mut self, snapshot: &Snapshot) {
        if let Outcome::Change(proposal) = &mut self.outcome {
            proposal.warnings.retain(|warning| !warning.is_breakage());
            proposal.warnings.extend(Warning::breakage(&proposal.change, snapshot));
        }
    }
}

fn unite<T: PartialEq>(first: &mut Vec<T>, mut second: Vec<T>) {
    second.retain(|item| !first.contains(item));
    first.extend(second);
}

/// Lists are joined and counts are summed, which is what findings need.
fn add_up(total: &mut serde_json::Value, part: serde_json::Value) {
    use serde_json::Value;
    match (total, part) {
        (Value::Array(total), Value::Array(part)) => total.extend(part),
        (Value::Object(total), Value::Object(part)) => {
            part.into_iter().for_each(|(key, value)| add_up(total.entry(key).or_insert(Value::Null), value))
        }
        (total @ Value::Null, part) => *total = part,
        (total, part) => {
            if let Some((a, b)) = total.as_u64().zip(part.as_u64()) {
                *total = a.saturating_add(b).into();
            }
        }
    }
}
