//! The code actions at a place. Each carries only a command, since an editor may freeze while it waits for more.

mod jobs;
mod skills;
mod trust;
mod wire;

use std::sync::Arc;

use seed_context::Glance;
use seed_skills::Freshness;
use serde_json::{Value, json};

use self::skills::Place;
use self::wire::{Arguments, Command, Item};
pub(crate) use self::wire::{METHOD, Params};
use crate::commands::message_of;
use crate::jobs::MARK_CODE;
use crate::session::Session;

pub(crate) const QUICK_FIX: &str = "quickfix";
/// One kind for them all, so that editors keep their order.
pub(crate) const ACTION: &str = "refactor.seed";

struct Action {
    title: String,
    kind: &'static str,
    command: &'static str,
    arguments: Arguments,
}

pub(crate) async fn answer(session: &Arc<Session>, params: Params) -> Vec<Item> {
    session.focus(&params.text_document.uri);
    session.wait_for_quick_parse(&params.text_document.uri).await;
    actions(session, &params)
}

fn actions(session: &Session, params: &Params) -> Vec<Item> {
    let uri = &params.text_document.uri;
    let state = session.state();
    let Some((path, buffer)) = state.buffers.find(uri) else { return Vec::new() };
    let (editor, buffer) = (state.editor, buffer.clone());
    let selected = editor.selection(buffer.document.rope(), params.range);
    let glance = Glance::at(&buffer.document, &selected);
    let instruction = glance.comment.as_ref().map(|comment| comment.instruction.as_str());
    let is_view = state.jobs.has_view(path);
    let (mut actions, undo) = jobs::job_actions(state.jobs.at(path, &selected), instruction, is_view);
    let findings: Vec<_> =
        state.jobs.findings.diagnostics(path, buffer.document.rope(), &selected).map(|it| json!(it)).collect();
    let has_job = !actions.is_empty() || undo.is_some();
    let root = state.buffers.root_of(&buffer.written_path);
    let shown = state.settings.shown.get(&root).cloned();
    drop(state);

    // An editor sends a finding only with the cursor right on it, and ours apply to their whole lines.
    let is_other = |sent: &&Value| findings.iter().all(|own| message_of(own) != message_of(sent));
    let diagnostics = findings.iter().chain(params.context.diagnostics.iter().filter(is_other));
    let diagnostics = diagnostics.filter(|diagnostic| diagnostic["code"] != MARK_CODE).cloned().collect();
    let loaded = session.recent_settings(&root);
    let (settings, catalog) = (&loaded.settings, &loaded.catalog(Freshness::Quick));
    let place = Place { buffer, range: params.range, selected, glance, diagnostics, settings, catalog };
    let is_invoked = !params.context.is_automatic();
    if !is_view {
        actions.extend(place.quick_fixes());
    }
    if is_invoked && !is_view {
        actions.extend(place.standard_skills().chain(place.added_skills()).chain(place.workflows()));
    }
    if is_invoked && !is_view {
        actions.extend(trust::trust_actions(uri, &loaded, shown, has_job));
    }
    actions.extend(undo.filter(|_| is_invoked));

    let to_item = |Action { title, kind, command, arguments }| {
        let command = Command { title: format!("Seed: {title}"), command, arguments };
        match editor.takes_action_literals {
            true => Item::CodeAction { title: command.title.clone(), kind, command },
            false => Item::Command(command),
        }
    };
    actions.into_iter().filter(|action| params.context.wants(action.kind)).map(to_item).collect()
}
