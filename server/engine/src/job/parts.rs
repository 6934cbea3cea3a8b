//! A scope that is too large is split between definitions, and its parts' outcomes are joined into one.

use std::sync::Arc;

use futures_util::{StreamExt as _, TryStreamExt as _};
use seed_context::{Scope, Selection, estimate_tokens};
use seed_edit::Files as _;
use seed_protocol::{Error, Intent, Result};

use super::{Attempt, Job};
use crate::{Event, Finished, Host as _, Outcome};

impl Job {
    /// A suggestion is only advice: it is followed where it makes smaller parts that cover the scope's code once.
    pub(super) fn parts(&self, overflow: &Error) -> Option<Vec<Self>> {
        let (scope, lines) = (&self.scope, self.scope.file.lines());
        let ranges = overflow.recovery_suggestion.suggested_splits.iter().flat_map(|split| &split.line_ranges);
        let mut suggested: Vec<Scope> = ranges
            .filter_map(|range| Scope::find(&scope.file, &Selection::Lines(range.span), Intent::CodeRefactor).ok())
            .collect();
        suggested.sort_by_key(|part| part.range.start);
        let is_inside = |part: &Scope| {
            scope.range.start <= part.range.start && part.range.end <= scope.range.end && part.range != scope.range
        };
        let mut gaps = std::iter::once(scope.range.start)
            .chain(suggested.iter().map(|part| part.range.end))
            .zip(suggested.iter().map(|part| part.range.start).chain([scope.range.end]));
        let holds_no_function = |(start, end): (usize, usize)| {
            let inside = |found: &(Vec<&str>, seed_grammars::Definition<'_>)| {
                start <= found.1.range.start && found.1.range.end <= end
            };
            start <= end
                && (lines.slice(lines.covering(&(start..end))).trim().is_empty()
                    || start == end
                    || scope
                        .file
                        .parsed()
                        .is_some_and(|parsed| !parsed.definitions_in(&(start..end)).iter().any(inside)))
        };
        let is_usable = !suggested.is_empty() && suggested.iter().all(is_inside) && gaps.all(holds_no_function);
        let size = estimate_tokens(scope.text());
        let own = || [size * 2 / 3, size - 1].into_iter().find_map(|tokens| seed_context::split(scope, tokens));
        let has_advice = overflow.recovery_suggestion.split_into_subtasks != Some(false);
        let mut scopes = if is_usable { suggested } else { own().filter(|_| has_advice)? };
        if matches!(self.intent, Intent::DocGeneration | Intent::TestGeneration) {
            scopes.retain(|part| {
                part.file.parsed().is_none_or(|parsed| {
                    parsed.definitions_in(&part.range).iter().any(|(_, found)| found.range.start >= part.range.start)
                })
            });
        }
        let part = |scope: Scope| {
            let task = super::Task { selection: Selection::Lines(scope.span()), ..self.task.clone() };
            Self { scope, task, ..self.clone() }
        };
        Some(scopes.into_iter().map(part).collect::<Vec<_>>()).filter(|parts| !parts.is_empty())
    }

    /// If one part fails, they all do.
    pub(super) async fn run_parts(&self, parts: Vec<Self>, attempt: Attempt<'_>) -> Result<Finished> {
        attempt.host.event(&Event::Splitting { parts: parts.len() });
        // New tests are judged against their own part of the code.
        let tester = attempt.tester.filter(|_| self.intent == Intent::TestGeneration);
        let attempt = Attempt { splits_left: attempt.splits_left - 1, tester, ..attempt };
        let mut joined: Option<Finished> = None;
        if self.intent == Intent::TestGeneration {
            // They all add to one file, so each sees what those before it wrote.
            for mut part in parts {
                if let Some(Outcome::Change(so_far)) = joined.as_ref().map(|finished| &finished.outcome) {
                    part.snapshot = Arc::new(self.snapshot.with_change(&so_far.change));
                    part.scope.file = part.snapshot.read(&part.scope.file.path)?.unwrap_or(part.scope.file);
                }
                joined = Some(self.join(joined, part.run_with(attempt).await?, &part)?);
            }
        } else {
            let runs: Vec<_> = parts.iter().map(|part| part.run_with(attempt)).collect();
            let outcomes: Vec<_> =
                futures_util::stream::iter(runs).buffered(attempt.choice.config.concurrency()).try_collect().await?;
            for (part, finished) in parts.iter().zip(outcomes) {
                joined = Some(self.join(joined, finished, part)?);
            }
        }
        let mut joined =
            joined.ok_or_else(|| Error::refused("The scope has no parts to work on. Select some code."))?;
        joined.check_joined(&self.snapshot);
        Ok(joined)
    }

    fn join(&self, so_far: Option<Finished>, mut next: Finished, part: &Self) -> Result<Finished> {
        if let Outcome::Report(text) = &mut next.outcome {
            *text = format!("## {}\n\n{text}", part.scope.label());
        }
        let Some(mut so_far) = so_far else { return Ok(next) };
        so_far.join(next, &self.snapshot)?;
        Ok(so_far)
    }
}
