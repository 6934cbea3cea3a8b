//! The actions on jobs that are running, waiting or done.

use seed_edit::words::excerpt;
use seed_engine::Question;
use serde_json::Value;

use super::{ACTION, Action, Arguments, QUICK_FIX};
use crate::jobs::{self, Stage};

/// What can be done with the jobs at a place, newest first, and apart from those the undo.
pub(super) fn job_actions<'j>(
    jobs: impl Iterator<Item = &'j jobs::Entry>,
    instruction: Option<&str>,
    is_view: bool,
) -> (Vec<Action>, Option<Action>) {
    let (mut actions, mut undo) = (Vec::new(), None);
    for job in jobs {
        let with_words = |title: String, command: &'static str, words: Option<&str>| {
            let arguments = [job.id.into()].into_iter().chain(words.map(Value::from));
            Action { title, kind: QUICK_FIX, command, arguments: Arguments::Plain(arguments.collect()) }
        };
        let action = |title: String, command: &'static str| with_words(title, command, None);
        let title = &job.title;
        let retry = || {
            let fresh = instruction
                .filter(|words| job.task.as_ref().is_some_and(|task| task.instruction.as_deref() != Some(words)));
            let title =
                fresh.map_or_else(|| format!("Retry {title}"), |words| format!("Retry with \"{}\"", excerpt(words)));
            job.task.is_some().then(|| with_words(title, "seed.retry", fresh))
        };
        let show = |what: &str| (!is_view).then(|| action(format!("Show {what}"), "seed.showDiff"));
        let discard = || Some(action(format!("Discard {title}"), "seed.discard"));
        actions.extend(
            match &job.stage {
                Stage::Running(_) => {
                    let answer = |title: String, word: &str| Some(with_words(title, "seed.approve", Some(word)));
                    let mut offered = Vec::new();
                    if let Some((Question { words, may_be_remembered, .. }, _)) = &job.question {
                        offered.push(answer(format!("Approve and run `{words}`"), "once"));
                        offered.push(
                            answer("Always allow that in this project".into(), "always").filter(|_| *may_be_remembered),
                        );
                        offered.push(answer("Skip that".into(), "no"));
                    }
                    if job.draft.is_some() {
                        offered.extend([
                            Some(action(format!("Apply {title} without waiting"), "seed.apply")),
                            show("diff"),
                        ]);
                    }
                    offered.push(Some(action(format!("Cancel {title}"), "seed.cancel")));
                    offered
                }
                Stage::Proposed(ready) if ready.proposal.evidence.is_failure() && !ready.has_conflict => {
                    vec![
                        show("diff"),
                        retry(),
                        Some(with_words(format!("Apply {title} anyway"), "seed.apply", Some(jobs::review::ANYWAY))),
                        discard(),
                    ]
                }
                Stage::Preview(_) => {
                    vec![Some(action(format!("Send {title}"), "seed.apply")), show("request"), retry(), discard()]
                }
                Stage::Proposed(ready) if ready.has_conflict => vec![retry(), show("diff"), discard()],
                Stage::Proposed(_) => {
                    vec![Some(action(format!("Apply {title}"), "seed.apply")), show("diff"), retry(), discard()]
                }
                Stage::Applied(_) => {
                    undo = undo.or(Some(Action { kind: ACTION, ..action(format!("Undo {title}"), "seed.undo") }));
                    Vec::new()
                }
                Stage::Landing | Stage::Ended => Vec::new(),
            }
            .into_iter()
            .flatten(),
        );
    }
    (actions, undo)
}
