//! From a model's reply to a Seed response.

use std::sync::Arc;

use seed_edit::rewrite::{self, Subject};
use seed_edit::{Change, Ending, FileChange, Files as _, Reply, rebase};
use seed_protocol::{Commands, Data, DataSchema, Error, Intent, Output, OutputFormat, Response, Result};

use crate::work::Work;

pub(crate) fn read(work: &Work<'_>, text: &str) -> Result<Response> {
    let reply = Reply::parse(text, Ending::Finished)?;
    if reply.answer.trim().is_empty() {
        return Err(Error::malformed("The reply is empty."));
    }
    let output = match work.request.format() {
        _ if work.is_edit() => return of_change(work, &change(work, &reply)?),
        OutputFormat::MarkdownReport => Output::report(format!("{}\n", unwrapped(reply.answer.trim()))),
        OutputFormat::JsonSchema => {
            Output::JsonSchema(Data { json_schema: DataSchema::of_skill(), data: completed(work, json_in(&reply)?) })
        }
        OutputFormat::CodeDiff | OutputFormat::ShellCommands => {
            let lines = reply.fences.first().map_or(reply.answer, |fence| &fence.code).lines();
            let lines = lines
                .map(|line| line.trim().trim_start_matches("$ "))
                .filter(|line| !line.is_empty() && !line.starts_with('#'));
            Output::ShellCommands(Commands { shell_commands: lines.map(String::from).collect(), plan: None })
        }
    };
    Ok(output.into())
}

pub(crate) fn of_change(work: &Work<'_>, change: &Change) -> Result<Response> {
    let plan = change.to_plan()?;
    let output = match work.tests.as_ref().filter(|_| work.request.format() == OutputFormat::ShellCommands) {
        Some(tests) => Output::ShellCommands(Commands {
            shell_commands: vec![tests.command(work.files.snapshot())],
            plan: Some(plan),
        }),
        None => Output::CodeDiff(plan),
    };
    Ok(output.into())
}

/// Any form is accepted, whichever was asked for.
fn change(work: &Work<'_>, reply: &Reply<'_>) -> Result<Change> {
    let Work { request, files, scope, tests } = work;
    if let Some(tests) = tests {
        if reply.has_edits() {
            return reply.to_change(*files, Some(&tests.file));
        }
        let old = files.read(&tests.file)?;
        let file = old.clone().unwrap_or_else(|| Arc::new(files.create(&tests.file, "")));
        let new = Arc::new(file.with_text(&rewrite::add_tests(&file, &tests.setting, reply)?));
        return Ok(Change::new(FileChange::between(old, Some(new))));
    }
    let subject = Subject {
        file: &scope.file,
        range: scope.range.clone(),
        name: scope.name.as_deref(),
        instruction: request.instruction.as_deref(),
    };
    let rewritten = || match request.intent_type {
        Intent::DocGeneration => rewrite::documented(&subject, reply),
        _ => rewrite::rewritten(&subject, reply),
    };
    if !reply.has_edits() {
        return Ok(Change::new([FileChange::edit(&scope.file, &rewritten()?)]));
    }
    let mut change = reply.to_change(*files, Some(&scope.file.path))?;
    // The scope may come back in a fence, with edits beside it for its callers.
    if subject.is_defined_in(reply) {
        let text = rewritten()?;
        match change.files.iter_mut().find(|file| file.subject().path == scope.file.path) {
            Some(file) => {
                let both = rebase(&scope.file.text, &text, file.texts().1);
                *file = FileChange::edit(
                    &scope.file,
                    &both.map_err(|_| Error::malformed("The reply changes the same lines in two ways."))?,
                );
            }
            None => change.files.insert(0, FileChange::edit(&scope.file, &text)),
        }
    }
    Ok(Change::new(change.files))
}

/// Models like to put a whole Markdown document in a fence.
fn unwrapped(report: &str) -> &str {
    let inside = ["```markdown", "```md"].iter().find_map(|opening| report.strip_prefix(opening)?.strip_suffix("```"));
    inside.map_or(report, str::trim)
}

fn json_in(reply: &Reply<'_>) -> Result<serde_json::Value> {
    let text = reply
        .fences
        .iter()
        .map(|fence| fence.code.as_str())
        .find(|code| code.trim_start().starts_with(['{', '[']))
        .unwrap_or(reply.answer);
    let mut values = serde_json::Deserializer::from_str(&text[text.find(['{', '[']).unwrap_or(0)..]).into_iter();
    let value = values.next().unwrap_or_else(|| serde_json::from_str(""));
    value.map_err(|error| Error::malformed(format!("The reply is not valid JSON: {error}.")))
}

/// A model is asked for the findings alone. Their file and their count are filled in here.
fn completed(work: &Work<'_>, data: serde_json::Value) -> serde_json::Value {
    use serde_json::json;
    let has_own_schema =
        work.request.output_schema.as_ref().is_some_and(|schema| schema["properties"].get("high_risk_count").is_none());
    let findings =
        data.get("findings").unwrap_or(&data).as_array().filter(|all| all.iter().all(serde_json::Value::is_object));
    let Some(mut findings) =
        findings.filter(|_| work.request.intent_type == Intent::SecurityAudit && !has_own_schema).cloned()
    else {
        return data;
    };
    for finding in &mut findings {
        let cwe = finding["cwe"].as_u64().map(|number| format!("CWE-{number}"));
        let severity = finding["severity"].as_str().map(|word| word.to_lowercase().replace("critical", "high"));
        let path = finding["file_path"]
            .as_str()
            .map_or_else(|| work.scope.file.path.clone(), |path| work.files.snapshot().root().join(path));
        finding["cwe"] = cwe.map_or_else(|| finding["cwe"].take(), Into::into);
        finding["end"] = finding.get("end").unwrap_or(&finding["start"]).clone();
        (finding["severity"], finding["file_path"]) = (json!(severity), json!(path));
    }
    json!({"high_risk_count": findings.iter().filter(|finding| finding["severity"] == "high").count(), "findings": findings})
}
