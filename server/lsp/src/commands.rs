//! Reads a command's arguments, starts its work and returns at once.
//!
//! A failure is shown as a message, since some editors hide a command's error.

use std::path::PathBuf;
use std::sync::Arc;

use seed_context::Selection;
use seed_engine::Task;
use seed_protocol::{Diagnostic, Error, Result, Span};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{Range, Uri};

use crate::jobs::{review, run};
use crate::session::{Session, State};
use crate::{status, trust};

pub(crate) const ALL: [&str; 11] = [
    "seed.run",
    "seed.apply",
    "seed.showDiff",
    "seed.discard",
    "seed.retry",
    "seed.cancel",
    "seed.undo",
    "seed.status",
    "seed.approve",
    "seed.trust",
    "seed.models",
];

/// What the menu puts in `seed.run`, and what any client may send.
#[derive(Serialize, Deserialize)]
pub(crate) struct RunArgument {
    pub(crate) uri: Uri,
    pub(crate) range: Option<Range>,
    pub(crate) intent_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) instruction: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) skill: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) workflow: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) output_format: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) diagnostics: Option<Vec<Value>>,
}

pub(crate) async fn execute(session: &Arc<Session>, command: &str, arguments: &[Value]) -> Option<Value> {
    let first = arguments.first().unwrap_or(&Value::Null);
    if let Some(uri) = first["uri"].as_str() {
        session.focus(&uri.into());
    }
    let given = first.get("id").unwrap_or(first);
    let id = given.as_u64().or_else(|| given.as_str()?.parse().ok());
    let words =
        first["instruction"].as_str().or(arguments.iter().skip(usize::from(id.is_some())).find_map(Value::as_str));
    let result = match command {
        "seed.run" => {
            let task = task(&session.state(), arguments);
            task.and_then(|task| run::start(session, task)).map(|id| Some(json!(id)))
        }
        "seed.retry" => review::retry(session, id, words).map(|id| Some(json!(id))),
        "seed.status" => Ok(Some(status::status(session, first).await)),
        "seed.models" => status::models(session, first).await.map(Some),
        "seed.trust" => trust::decide(session, first).await,
        "seed.approve" => review::approve(session, id, words).map(|()| None),
        "seed.apply" if first["text"].is_string() => review::apply_text(session, first).map(|id| Some(json!(id))),
        "seed.apply" if words == Some(review::ANYWAY) => review::apply(session, id, true).map(|()| None),
        _ if id.is_none() && !given.is_null() && given != &json!({}) => {
            Err(Error::usage(format!("{command} takes a job's id, or nothing for the latest.")))
        }
        "seed.apply" => review::apply(session, id, false).map(|()| None),
        "seed.showDiff" => review::show(session, id).map(|()| None),
        "seed.discard" => review::discard(session, id).map(|()| None),
        "seed.cancel" => review::cancel(session, id).map(|()| None),
        _ => review::undo(session, id).map(|()| None),
    };
    result.inspect_err(|error| session.outbox.error(&error.message)).ok().flatten()
}

fn task(state: &State, arguments: &[Value]) -> Result<Task> {
    let usage = || {
        Error::usage(
            "seed.run takes {uri, range, intent_type}, or a path, a first line, a last line and an instruction.",
        )
    };
    if let [Value::String(path), first, last, rest @ ..] = arguments {
        let line = |value: &Value| usize::try_from(value.as_u64().or_else(|| value.as_str()?.parse().ok())?).ok();
        let span = line(first).zip(line(last)).and_then(|(first, last)| Span::new(first, last)).ok_or_else(usage)?;
        return typed_task(state, path, span, rest.first().and_then(Value::as_str));
    }
    let argument = RunArgument::deserialize(arguments.first().ok_or_else(usage)?)
        .map_err(|cause| usage().reword(|usage| format!("The argument cannot be read: {cause}. {usage}")))?;
    let not_open = || Error::usage(format!("{} is not open in the editor. Open it first.", argument.uri));
    let (_, buffer) = state.buffers.find(&argument.uri).ok_or_else(not_open)?;
    let rope = buffer.document.rope();
    if let Some(range) = argument.range.filter(|range| {
        range.start.line as usize >= rope.len_lines()
            || (range.end.line, range.end.character) < (range.start.line, range.start.character)
    }) {
        return Err(Error::usage(format!(
            "Lines {} to {} are no range in this file. Select the code again.",
            u64::from(range.start.line) + 1,
            u64::from(range.end.line) + 1
        )));
    }
    let task = Task {
        path: buffer.written_path.clone(),
        selection: argument
            .range
            .map_or(Selection::WholeFile, |range| Selection::Bytes(state.editor.selection(rope, range))),
        intent: argument.intent_type.as_deref().map(str::parse).transpose()?,
        skill: argument.skill,
        workflow: argument.workflow,
        instruction: argument.instruction.filter(|words| !words.trim().is_empty()),
        diagnostics: argument.diagnostics.iter().flatten().map(diagnostic).collect(),
        output_format: argument.output_format.as_deref().map(str::parse).transpose()?,
    };
    if buffer.is_untitled
        && (task.intent == Some(seed_protocol::Intent::TestGeneration) || task.skill.as_deref() == Some("test"))
    {
        return Err(Error::usage("A test cannot import a buffer that has no file. Save it first."));
    }
    Ok(task)
}

/// For Helix, which gives a path from its working folder, and one line where nothing is selected.
fn typed_task(state: &State, path: &str, span: Span, instruction: Option<&str>) -> Result<Task> {
    let written =
        path.strip_prefix("~/").zip(std::env::home_dir()).map_or(PathBuf::from(path), |(rest, home)| home.join(rest));
    let exact = state.buffers.default_folder().join(&written);
    let open = || state.buffers.by_path.values();
    let alike: Vec<_> = open().filter(|buffer| buffer.written_path.ends_with(&written)).collect();
    let buffer = match (open().find(|buffer| buffer.written_path == exact), &alike[..]) {
        (found @ Some(_), _) | (found, []) => found,
        (None, [only]) if !exact.exists() => Some(*only),
        _ => return Err(Error::usage(format!("`{path}` could mean several files. Give its whole path."))),
    };
    let cursor = buffer.filter(|buffer| span.start() == span.end() && buffer.document.language().is_some());
    let cursor = cursor.and_then(|buffer| buffer.document.rope().try_line_to_byte(span.start() - 1).ok());
    let instruction = instruction.filter(|words| !words.trim().is_empty());
    let selection = cursor.map_or(Selection::Lines(span), |at| Selection::Bytes(at..at));
    Ok(Task {
        instruction: instruction.map(String::from),
        ..Task::new(buffer.map_or(exact, |buffer| buffer.written_path.clone()), selection)
    })
}

pub(crate) fn message_of(diagnostic: &Value) -> &str {
    diagnostic["message"].as_str().or(diagnostic["message"]["value"].as_str()).unwrap_or_default()
}

fn diagnostic(lsp: &Value) -> Diagnostic {
    let line =
        |end: &str| lsp["range"][end]["line"].as_u64().and_then(|line| usize::try_from(line).ok()?.checked_add(1));
    Diagnostic {
        message: message_of(lsp).to_owned(),
        start: line("start"),
        end: line("end"),
        source: lsp["source"].as_str().map(String::from),
        code: lsp.get("code").cloned(),
    }
}
