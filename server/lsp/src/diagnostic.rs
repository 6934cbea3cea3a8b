//! Builds LSP diagnostics, and reads those that the editor sends back.

use serde_json::Value;
use tower_lsp_server::gen_lsp_types::{Code, Diagnostic, DiagnosticSeverity, Message, Range};

/// The code of a diagnostic that only marks a job's scope, and is not a problem to fix.
pub(crate) const JOB_MARK_CODE: &str = "seed-job";

pub(crate) fn new(range: Range, severity: DiagnosticSeverity, code: Option<&str>, message: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(severity),
        source: Some("seed".into()),
        code: code.map(|code| Code::String(code.into())),
        message: Message::String(message),
        ..Diagnostic::default()
    }
}

/// A message is either a string or markup.
pub(crate) fn message_of(diagnostic: &Value) -> &str {
    diagnostic["message"].as_str().or(diagnostic["message"]["value"].as_str()).unwrap_or_default()
}

pub(crate) fn from_lsp(diagnostic: &Value) -> seed_protocol::Diagnostic {
    let line_number = |edge: &str| usize::try_from(diagnostic["range"][edge]["line"].as_u64()?).ok()?.checked_add(1);
    seed_protocol::Diagnostic {
        message: message_of(diagnostic).to_owned(),
        start: line_number("start"),
        end: line_number("end"),
        source: diagnostic["source"].as_str().map(String::from),
        code: diagnostic.get("code").cloned(),
    }
}
