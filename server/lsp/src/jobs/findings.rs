//! An audit's findings, as diagnostics that follow their lines.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use ropey::Rope;
use seed_context::Scope;
use seed_protocol::{Audit, Finding, Severity, Span};
use serde_json::json;
use tower_lsp_server::gen_lsp_types::Diagnostic;

use crate::position;
use crate::session::Session;

#[derive(Default)]
pub(crate) struct Findings(HashMap<PathBuf, Vec<(Range<usize>, Finding)>>);

fn message(finding: &Finding) -> String {
    format!("{} ({})", finding.message, finding.cwe)
}

impl Findings {
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().filter(|(_, findings)| !findings.is_empty()).map(|(path, _)| path)
    }

    /// A finding goes when its lines do.
    pub(super) fn follow(&mut self, path: &Path, replaced: &Range<usize>, added: usize) {
        if let Some(findings) = self.0.get_mut(path) {
            findings.retain_mut(|(range, _)| {
                let is_removed = replaced.start <= range.start && range.end <= replaced.end + 1;
                position::follow(range, replaced, added);
                !is_removed
            });
        }
    }

    pub(crate) fn diagnostics<'a>(
        &'a self,
        path: &Path,
        rope: &'a Rope,
        within: &'a Range<usize>,
    ) -> impl Iterator<Item = Diagnostic> + 'a {
        let touching = self
            .0
            .get(path)
            .into_iter()
            .flatten()
            .filter(|(range, _)| range.start <= within.end && within.start < range.end);
        touching.filter_map(|(range, finding)| {
            let severity = [Severity::High, Severity::Medium, Severity::Low].iter().position(|known| *known == finding.severity)? + 1;
            serde_json::from_value(json!({"range": position::marked(rope, range), "severity": severity, "source": "seed", "code": finding.rule, "message": message(finding)})).ok()
        })
    }
}

impl Session {
    /// They take the place of an earlier audit's findings in the same scope.
    pub(super) fn show_findings(&self, scope: &Scope, audit: &Audit) {
        let lines = scope.file.lines();
        let ranges = audit
            .findings()
            .iter()
            .map(|finding| Span::new(finding.start, finding.end).map_or(0..0, |span| lines.bytes_of(span)));
        self.with_current_places(
            &scope.file,
            std::iter::once(scope.range.clone()).chain(ranges).collect(),
            |state, places| {
                let findings = state.jobs.findings.0.entry(scope.file.path.clone()).or_default();
                findings.retain(|(range, _)| !places[0].contains(&range.start));
                findings.extend(
                    places[1..]
                        .iter()
                        .cloned()
                        .zip(audit.findings().iter().cloned())
                        .filter(|(range, _)| !range.is_empty()),
                );
            },
        );
    }

    /// After a Fix has landed, the finding that it was for is gone.
    pub(super) fn drop_fixed_findings(&self, id: u64) {
        let state = &mut *self.state();
        let job = state.jobs.get(id).and_then(|entry| entry.task.clone().zip(entry.places.first().cloned()));
        let Some((task, (path, scope))) = job.filter(|(task, _)| task.skill.as_deref() == Some("fix")) else { return };
        let Some((findings, buffer)) = state.jobs.findings.0.get_mut(&path).zip(state.buffers.by_path.get(&path))
        else {
            return;
        };
        let line_of = |range: &Range<usize>| position::position(buffer.document.rope(), range.start).line as usize + 1;
        for fixed in &task.diagnostics {
            let alike = findings.iter().enumerate().filter(|(_, (range, finding))| {
                (scope.start..=scope.end).contains(&range.start) && message(finding) == fixed.message
            });
            let nearest = alike
                .min_by_key(|(_, (range, _))| line_of(range).abs_diff(fixed.start.unwrap_or(0)))
                .map(|(index, _)| index);
            nearest.map(|index| findings.remove(index));
        }
        self.publish_marks(state, &path);
    }
}
