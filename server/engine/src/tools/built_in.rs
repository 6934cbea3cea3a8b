//! The built-in tools. They only read, and only the files that may be sent to a backend.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use seed_edit::words::mentions;
use seed_edit::{Files as _, Lines, Source};
use seed_grammars::Language;
use seed_protocol::{Tool, ToolCall};
use seed_workspace::{Masked, Snapshot, redact_file};
use serde::Deserialize;
use serde_json::json;

use super::error::ToolError;

const MAX_DEFINITIONS: usize = 5;
const MAX_MATCHES: usize = 40;
const MAX_LINE_CHARS: usize = 200;
const SEARCH_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
#[serde(tag = "name", content = "parameters", rename_all = "snake_case")]
enum BuiltInCall {
    ReadFile { path: PathBuf, start: Option<usize>, end: Option<usize> },
    FindDefinition { name: String },
    SearchCode { pattern: String },
}

pub(crate) fn tools() -> Vec<Tool> {
    let (text, line) = (json!({"type": "string"}), json!({"type": "integer", "minimum": 1}));
    let tool = |name: &str, description: &str, required: &str, properties| Tool {
        name: name.into(),
        description: description.into(),
        parameters: json!({"type": "object", "properties": properties, "required": [required]}),
    };
    vec![
        tool(
            "read_file",
            "Reads a project file, or its lines from `start` to `end`.",
            "path",
            json!({"path": text, "start": line, "end": line}),
        ),
        tool(
            "find_definition",
            "Shows the project's functions, classes and types of this name.",
            "name",
            json!({"name": text}),
        ),
        tool(
            "search_code",
            "Lists the project's lines that match a regular expression.",
            "pattern",
            json!({"pattern": text}),
        ),
    ]
}

/// Returns `None` if the call is not for a built-in tool.
pub(super) fn call(call: &ToolCall, snapshot: &Snapshot, files: &Masked) -> Option<Result<String, ToolError>> {
    tools().iter().find(|tool| tool.name == call.name)?;
    Some(match serde_json::from_value(json!(call)) {
        Ok(BuiltInCall::ReadFile { path, start, end }) => read_file(snapshot, files, &path, start, end),
        Ok(BuiltInCall::FindDefinition { name }) => find_definition(snapshot, files, &name),
        Ok(BuiltInCall::SearchCode { pattern }) => search_code(snapshot, files, &pattern),
        Err(error) => Err(ToolError::Parameters(error)),
    })
}

/// The whole file is masked first, since a few lines may not show that they are a secret.
fn read_file(
    snapshot: &Snapshot,
    files: &Masked,
    path: &Path,
    start: Option<usize>,
    end: Option<usize>,
) -> Result<String, ToolError> {
    let Some(file) = snapshot.read(&snapshot.locate(path)?)? else {
        return Err(ToolError::MissingFile { name: snapshot.name(path) });
    };
    let text = &files.hide_file(&file).text;
    let lines = Lines::new(text);
    let (start, end) = (start.unwrap_or(1).max(1), end.unwrap_or(usize::MAX).min(lines.len()));
    if start > end && !text.is_empty() {
        return Err(ToolError::EmptyRange { lines: lines.len() });
    }
    Ok(lines.slice(start.min(end + 1) - 1..end).to_owned())
}

/// `name` may be qualified, as in `Cart.total`.
fn find_definition(snapshot: &Snapshot, files: &Masked, name: &str) -> Result<String, ToolError> {
    let wanted: Vec<_> = name.split(['.', ':']).filter(|part| !part.is_empty()).collect();
    let last = wanted.last().ok_or(ToolError::NoName)?;
    let paths = snapshot.shareable_files().into_iter().filter(|path| Language::for_path(path).is_some());
    let (mut found, started) = (Vec::new(), Instant::now());
    for file in paths.filter(|path| mentions(&snapshot.peek(path), last)).filter_map(|path| snapshot.get(&path)) {
        let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
        let definitions = file.parsed().map(|parsed| parsed.definitions()).unwrap_or_default();
        for (names, definition) in &definitions {
            let qualified_name = [&[&*stem], &names[..]].concat();
            if !qualified_name.ends_with(&wanted) {
                continue;
            }
            let span = file.span_of(&definition.range);
            let text = read_file(snapshot, files, &file.path, Some(span.start()), Some(span.end()))?;
            found.push(format!("{}:{}-{}\n{text}", file.name, span.start(), span.end()));
        }
        if found.len() > MAX_DEFINITIONS {
            found.truncate(MAX_DEFINITIONS);
            return Ok(found.join("\n") + "\nThere are more. Put the class or the module before the name.");
        } else if started.elapsed() > SEARCH_TIMEOUT {
            return Err(ToolError::SlowSearch { alternatives: "read_file" });
        }
    }
    Ok(if found.is_empty() {
        "No function, class or type has that name. Try search_code.".into()
    } else {
        found.join("\n")
    })
}

/// Secrets are taken out before the search, which could otherwise spell one out a character at a time.
fn search_code(snapshot: &Snapshot, files: &Masked, pattern: &str) -> Result<String, ToolError> {
    let pattern = regex::Regex::new(pattern).map_err(ToolError::Pattern)?;
    let (mut found, mut count, started) = (String::new(), 0, Instant::now());
    let secrets: Vec<_> =
        files.secrets().into_iter().filter(|secret| secret.contains(|c: char| c.is_ascii_digit())).collect();
    for path in snapshot.shareable_files() {
        let text = redact_file(&Source::new(path.clone(), snapshot.name(&path), &snapshot.peek(&path)), &secrets);
        for (index, line) in text.lines().enumerate().filter(|(_, line)| pattern.is_match(line) && !line.contains('\0'))
        {
            count += 1;
            if count > MAX_MATCHES {
                return Ok(found + "There are more. Narrow the pattern.");
            }
            let _ = writeln!(
                found,
                "{}:{}: {}",
                snapshot.name(&path),
                index + 1,
                line.trim().chars().take(MAX_LINE_CHARS).collect::<String>()
            );
        }
        if started.elapsed() > SEARCH_TIMEOUT {
            return Err(ToolError::SlowSearch { alternatives: "find_definition or read_file" });
        }
    }
    Ok(if count == 0 { "No line matches.".into() } else { found })
}
