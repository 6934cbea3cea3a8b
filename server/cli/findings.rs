//! An audit's findings for a terminal, and as SARIF.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use seed_edit::Files as _;
use seed_edit::Lines;
use seed_protocol::{Audit, Finding, Severity};
use seed_workspace::{Snapshot, redact_file};
use serde_json::{Value, json};
use url::Url;

use crate::terminal::printable;

const MAX_LINES: usize = 6;

pub(crate) fn with_source(audit: &Audit, snapshot: &Snapshot) -> String {
    let shown = |finding: &Finding| {
        let file = snapshot.get(&finding.file_path)?;
        // Secrets are redacted, because terminal output often ends up in CI logs.
        let text = redact_file(&file, &[]);
        let lines = Lines::new(&text)
            .slice(finding.start - 1..finding.end.min(finding.start + MAX_LINES))
            .trim_end()
            .to_owned();
        let (level, name) = match finding.severity {
            Severity::High => (Level::ERROR, "high"),
            Severity::Medium => (Level::WARNING, "medium"),
            Severity::Low => (Level::NOTE, "low"),
        };
        let marked = AnnotationKind::Primary.span(lines.len() - lines.trim_start().len()..lines.len());
        let snippet = Snippet::source(lines).line_start(finding.start).path(&file.name).annotation(marked);
        let id = printable(&format!("{}, {}", finding.rule, finding.cwe));
        let report = level.with_name(name).primary_title(&finding.message).id(id).element(snippet);
        Some(format!("{}\n\n", Renderer::styled().render(&[report])))
    };
    audit.findings().iter().filter_map(shown).collect()
}

/// `is_complete` says whether every file was audited.
pub(crate) fn sarif(audit: &Audit, snapshot: &Snapshot, is_complete: bool) -> Value {
    let root = Url::from_directory_path(snapshot.root()).ok();
    let level = |finding: &Finding| match finding.severity {
        Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "note",
    };
    let mut rules: Vec<&Finding> = audit.findings().iter().collect();
    rules.sort_by_key(|finding| &finding.rule);
    rules.dedup_by_key(|finding| &finding.rule);
    let rule = |finding: &Finding| {
        let tags = ["security".to_owned(), format!("external/cwe/{}", finding.cwe.to_lowercase())];
        json!({"id": finding.rule, "shortDescription": {"text": finding.message}, "defaultConfiguration": {"level": level(finding)}, "properties": {"tags": tags, "cwe": finding.cwe}})
    };
    let result = |finding: &Finding| {
        let relative =
            root.as_ref().and_then(|root| root.make_relative(&Url::from_file_path(&finding.file_path).ok()?));
        let uri = relative.unwrap_or_else(|| snapshot.name(&finding.file_path)).replace('[', "%5B").replace(']', "%5D");
        let location = json!({"artifactLocation": {"uri": uri, "uriBaseId": "SRCROOT"}, "region": {"startLine": finding.start, "endLine": finding.end}});
        json!({"ruleId": finding.rule, "level": level(finding), "message": {"text": finding.message}, "locations": [{"physicalLocation": location}]})
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "seed", "version": env!("CARGO_PKG_VERSION"), "rules": rules.into_iter().map(rule).collect::<Vec<_>>()}},
            "invocations": [{"executionSuccessful": is_complete}],
            "originalUriBaseIds": {"SRCROOT": {"uri": root.as_ref().map_or("file:///", Url::as_str)}},
            "results": audit.findings().iter().map(result).collect::<Vec<_>>(),
        }],
    })
}
