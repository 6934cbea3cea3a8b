//! An audit's findings, as diagnostics that follow their lines.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use ropey::Rope;
use seed_protocol::{Finding, Severity};
use tower_lsp_server::gen_lsp_types::{Diagnostic, DiagnosticSeverity};

use crate::{diagnostic, position};

#[derive(Default)]
pub(crate) struct Findings(HashMap<PathBuf, Vec<(Range<usize>, Finding)>>);

fn message(finding: &Finding) -> String {
    format!("{} ({})", finding.message, finding.cwe)
}

impl Findings {
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().filter(|(_, findings)| !findings.is_empty()).map(|(path, _)| path)
    }

    /// Moves the findings along with an edit, and removes those whose lines the edit replaced.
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
        let findings = self.0.get(path).into_iter().flatten();
        let touching = findings.filter(|(range, _)| range.start <= within.end && within.start < range.end);
        touching.map(|(range, finding)| {
            let severity = match finding.severity {
                Severity::High => DiagnosticSeverity::Error,
                Severity::Medium => DiagnosticSeverity::Warning,
                Severity::Low => DiagnosticSeverity::Information,
            };
            diagnostic::new(position::trimmed_range(rope, range), severity, Some(&finding.rule), message(finding))
        })
    }

    /// Replaces the findings of an earlier audit within `scope`. `ranges` has one range for each finding.
    pub(crate) fn replace(&mut self, path: &Path, scope: &Range<usize>, ranges: &[Range<usize>], new: &[Finding]) {
        let findings = self.0.entry(path.to_owned()).or_default();
        findings.retain(|(range, _)| !scope.contains(&range.start));
        for (range, finding) in ranges.iter().zip(new) {
            if !range.is_empty() {
                findings.push((range.clone(), finding.clone()));
            }
        }
    }

    /// Removes the finding within `scope` that `fixed` was made from. Among equal findings, the nearest is removed.
    pub(crate) fn remove_fixed(
        &mut self,
        path: &Path,
        rope: &Rope,
        scope: &Range<usize>,
        fixed: &seed_protocol::Diagnostic,
    ) {
        let Some(findings) = self.0.get_mut(path) else { return };
        let distance = |range: &Range<usize>| {
            let line = position::position(rope, range.start).line as usize + 1;
            line.abs_diff(fixed.start.unwrap_or(0))
        };
        let candidates = findings.iter().enumerate().filter(|(_, (range, finding))| {
            (scope.start..=scope.end).contains(&range.start) && message(finding) == fixed.message
        });
        if let Some((index, _)) = candidates.min_by_key(|(_, (range, _))| distance(range)) {
            findings.remove(index);
        }
    }
}
