//! The code actions at a place. Each carries only a command, since an editor may freeze while it waits for more.

use seed_context::Glance;
use seed_edit::words::excerpt;
use seed_engine::Question;
use seed_engine::settings::RunCommands;
use seed_engine::settings::trust::Trust;
use seed_protocol::Intent;
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{CodeActionParams, CodeActionResponse, CodeActionTriggerKind, Position, Range};

use crate::jobs::{self, Stage};
use crate::session::Session;

pub(crate) const QUICK_FIX: &str = "quickfix";
/// One kind for them all, so that editors keep their order.
pub(crate) const ACTION: &str = "refactor.seed";

const MAX_FIXES: usize = 5;

struct Action {
    title: String,
    kind: &'static str,
    command: &'static str,
    arguments: Vec<Value>,
}

pub(crate) fn actions(session: &Session, params: &CodeActionParams) -> Vec<CodeActionResponse> {
    let uri = &params.text_document.uri;
    let state = session.state();
    let Some((path, buffer)) = state.buffers.find(uri) else { return Vec::new() };
    let (editor, document) = (state.editor, buffer.document.clone());
    let selected = editor.selection(document.rope(), params.range);
    let glance = Glance::at(&document, &selected);
    let instruction = glance.comment.as_ref().map(|comment| comment.instruction.as_str());
    let is_view = state.jobs.has_view(path);
    let (mut actions, undo) = job_actions(state.jobs.at(path, &selected), instruction, is_view);
    let findings: Vec<_> = state.jobs.findings.diagnostics(path, document.rope(), &selected).collect();
    let has_job = !actions.is_empty() || undo.is_some();
    let root = state.buffers.root_of(&buffer.written_path);
    drop(state);

    let loaded = session.settings_now(&root).unwrap_or_default();
    let settings = &loaded.settings;
    let mut run = |skill: &str, kind: &'static str, title: String, mut argument: Value| {
        let Some(skill) = seed_skills::find(Some(skill), None).ok().filter(|skill| settings.lists(skill) && !is_view)
        else {
            return;
        };
        let needs_model = if settings.needs_model(skill, document.language()) { " (needs a model)" } else { "" };
        (argument["uri"], argument["intent_type"], argument["skill"]) =
            (json!(uri), json!(skill.intent_types.first()), json!(skill.name));
        actions.push(Action {
            title: format!("{title}{needs_model}"),
            kind,
            command: "seed.run",
            arguments: vec![argument],
        });
    };
    // With no grammar there is no function to find, so the paragraph stands in for one.
    let or_paragraph = |range: Range| {
        if document.language().is_none() && selected.is_empty() {
            paragraph(document.rope(), range.start.line)
        } else {
            range
        }
    };
    if let Some(instruction) = instruction {
        run(
            "edit",
            QUICK_FIX,
            format!("\"{}\"", excerpt(instruction)),
            json!({"range": or_paragraph(params.range), "instruction": instruction}),
        );
    }
    // An editor sends a finding only with the cursor right on it, and ours apply to their whole lines.
    let others =
        params.context.diagnostics.iter().filter(|sent| findings.iter().all(|own| own.message != sent.message));
    let diagnostics: Vec<Value> = findings
        .iter()
        .chain(others)
        .map(|diagnostic| json!(diagnostic))
        .filter(|diagnostic| diagnostic["code"] != jobs::MARK_CODE)
        .collect();
    for diagnostic in diagnostics.iter().take(MAX_FIXES) {
        let start = serde_json::from_value(diagnostic["range"]["start"].clone()).unwrap_or(params.range.start);
        let range = if selected.is_empty() || document.language().is_some() {
            Range { start, end: start }
        } else {
            params.range
        };
        let title = format!("Fix \"{}\"", excerpt(crate::commands::message_of(diagnostic)));
        run("fix", QUICK_FIX, title, json!({"range": or_paragraph(range), "diagnostics": [diagnostic]}));
    }
    let is_invoked = params.context.trigger_kind != Some(CodeActionTriggerKind::Automatic);
    let has_scope = document.language().is_some() || !selected.is_empty();
    for (skill, title) in seed_skills::built_in()
        .iter()
        .filter(|_| is_invoked && has_scope)
        .filter_map(|skill| Some((skill, skill.title.as_deref()?)))
    {
        let intent = *skill.intent_types.first();
        let title = match glance.name_for(intent) {
            _ if skill.name == "extract"
                && !(glance.is_statements && document.language().is_some_and(|language| language.has_rules())) =>
            {
                continue;
            }
            Some(name) => format!("{title} `{name}`"),
            None => skill.action(),
        };
        let mut argument = json!({"range": params.range});
        if !diagnostics.is_empty() {
            argument["diagnostics"] = json!(diagnostics);
        }
        if intent != Intent::TestGeneration || document.language().is_some() {
            run(&skill.name, ACTION, title, argument);
        }
    }
    if is_invoked && !is_view && loaded.trust == Trust::Undecided {
        let trust = |title: &str, deny: bool| Action {
            title: title.into(),
            kind: ACTION,
            command: "seed.trust",
            arguments: vec![json!({"uri": uri, "deny": deny})],
        };
        if !loaded.guarded.is_empty() {
            actions.push(trust("Trust this project, and use its settings", false));
            actions.push(trust("Decline this project's settings", true));
        } else if has_job && settings.run_commands.unwrap_or_default() == RunCommands::Sandboxed {
            actions.push(trust("Trust this project, and run its tests", false));
        }
    }
    actions.extend(undo.filter(|_| is_invoked));

    let only = json!(params.context.only);
    let is_wanted = |action: &Action| {
        only.as_array().is_none_or(|kinds| {
            kinds
                .iter()
                .filter_map(Value::as_str)
                .any(|kind| kind.is_empty() || format!("{}.", action.kind).starts_with(&format!("{kind}.")))
        })
    };
    let to_lsp = |Action { title, kind, command, arguments }| {
        let title = format!("Seed: {title}");
        let command = json!({"title": title, "command": command, "arguments": arguments});
        match editor.takes_action_literals {
            true => serde_json::from_value(json!({"title": title, "kind": kind, "command": command}))
                .map(CodeActionResponse::CodeAction),
            false => serde_json::from_value(command).map(CodeActionResponse::Command),
        }
    };
    actions.into_iter().filter(is_wanted).flat_map(to_lsp).collect()
}

/// What can be done with the jobs at a place, newest first, and apart from those the undo.
fn job_actions<'j>(
    jobs: impl Iterator<Item = &'j jobs::Entry>,
    instruction: Option<&str>,
    is_view: bool,
) -> (Vec<Action>, Option<Action>) {
    let (mut actions, mut undo) = (Vec::new(), None);
    for job in jobs {
        let action = |title: String, command: &'static str| Action {
            title,
            kind: QUICK_FIX,
            command,
            arguments: vec![job.id.into()],
        };
        let title = &job.title;
        let retry = || {
            let fresh = instruction
                .filter(|words| job.task.as_ref().is_some_and(|task| task.instruction.as_deref() != Some(words)));
            let mut retry = action(
                fresh.map_or_else(|| format!("Retry {title}"), |words| format!("Retry with \"{}\"", excerpt(words))),
                "seed.retry",
            );
            retry.arguments.extend(fresh.map(Value::from));
            job.task.is_some().then_some(retry)
        };
        let show = |what: &str| (!is_view).then(|| action(format!("Show {what}"), "seed.showDiff"));
        let discard = || Some(action(format!("Discard {title}"), "seed.discard"));
        actions.extend(
            match &job.stage {
                Stage::Running(_) => {
                    let answer = |title: String, word: &str| {
                        Some(Action { arguments: vec![job.id.into(), word.into()], ..action(title, "seed.approve") })
                    };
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
                Stage::Proposed(ready) if ready.proposal.verdict.is_failure() && !ready.has_conflict => {
                    vec![show("diff"), retry(), Some(action(format!("Apply {title} anyway"), "seed.apply")), discard()]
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

fn paragraph(rope: &ropey::Rope, line: u32) -> Range {
    const REACH: u32 = 60;
    let is_filled =
        |line: &u32| rope.get_line(*line as usize).is_some_and(|text| text.chars().any(|c| !c.is_whitespace()));
    let first = (line.saturating_sub(REACH)..line).rev().take_while(is_filled).last().unwrap_or(line);
    let last = (line..line.saturating_add(REACH)).take_while(is_filled).last().unwrap_or(line);
    Range {
        start: Position { line: first, character: 0 },
        end: Position { line: last.saturating_add(1), character: 0 },
    }
}
