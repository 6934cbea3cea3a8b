//! The code actions at a place. Each carries only a command, since an editor may freeze while it waits for more.

mod jobs;
mod skills;

use seed_context::Glance;
use seed_engine::settings::trust::Trust;
use seed_engine::settings::{BackendKind, RunCommands};
use seed_skills::Freshness;
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{
    CodeAction, CodeActionParams, CodeActionResponse, CodeActionTriggerKind, Command,
};

use self::skills::Place;
use crate::jobs::MARK_CODE;
use crate::session::Session;

pub(crate) const QUICK_FIX: &str = "quickfix";
/// One kind for them all, so that editors keep their order.
pub(crate) const ACTION: &str = "refactor.seed";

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
    let (editor, buffer) = (state.editor, buffer.clone());
    let selected = editor.selection(buffer.document.rope(), params.range);
    let glance = Glance::at(&buffer.document, &selected);
    let instruction = glance.comment.as_ref().map(|comment| comment.instruction.as_str());
    let is_view = state.jobs.has_view(path);
    let (mut actions, undo) = jobs::job_actions(state.jobs.at(path, &selected), instruction, is_view);
    let findings: Vec<_> = state.jobs.findings.diagnostics(path, buffer.document.rope(), &selected).collect();
    let has_job = !actions.is_empty() || undo.is_some();
    let root = state.buffers.root_of(&buffer.written_path);
    drop(state);

    // An editor sends a finding only with the cursor right on it, and ours apply to their whole lines.
    let others =
        params.context.diagnostics.iter().filter(|sent| findings.iter().all(|own| own.message != sent.message));
    let diagnostics = findings.iter().chain(others).map(|diagnostic| json!(diagnostic));
    let diagnostics = diagnostics.filter(|diagnostic| diagnostic["code"] != MARK_CODE).collect();
    let loaded = session.settings_for_menu(&root);
    let (settings, catalog) = (&loaded.settings, &loaded.catalog(Freshness::Quick));
    let place = Place { buffer, range: params.range, selected, glance, diagnostics, settings, catalog };
    let is_invoked = params.context.trigger_kind != Some(CodeActionTriggerKind::Automatic);
    if !is_view {
        actions.extend(place.quick_fixes());
    }
    if is_invoked && !is_view {
        actions.extend(place.standard_skills().chain(place.added_skills()).chain(place.workflows()));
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
        } else if settings.run_commands != Some(RunCommands::Always)
            && settings.kind_of(settings.provider()) == Some(BackendKind::Agent)
        {
            actions.push(trust("Trust this project, and let the agent run", false));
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
        let command =
            Command { title: title.clone(), command: command.into(), arguments: Some(arguments), tooltip: None };
        if editor.takes_action_literals {
            CodeActionResponse::CodeAction(CodeAction {
                title,
                kind: Some(kind.into()),
                command: Some(command),
                ..CodeAction::default()
            })
        } else {
            CodeActionResponse::Command(command)
        }
    };
    actions.into_iter().filter(is_wanted).map(to_lsp).collect()
}
