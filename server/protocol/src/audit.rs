use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The `data` of an audit, unless its skill has another schema.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audit {
    high_risk_count: usize,
    findings: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    /// Such as `CWE-78`.
    pub cwe: String,
    pub severity: Severity,
    pub message: String,
    pub file_path: PathBuf,
    /// Lines from 1, both included.
    pub start: usize,
    pub end: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    High,
    Medium,
    Low,
}

impl Audit {
    /// Sorts and counts the findings. Of overlapping findings with the same CWE, only the first is kept.
    pub fn new(found: Vec<Finding>) -> Self {
        let mut findings: Vec<Finding> = Vec::new();
        for finding in found {
            let is_repeat = |other: &Finding| {
                (&other.file_path, &other.cwe) == (&finding.file_path, &finding.cwe)
                    && other.start <= finding.end
                    && finding.start <= other.end
            };
            if !findings.iter().any(is_repeat) {
                findings.push(finding);
            }
        }
        findings.sort_by(|a, b| (&a.file_path, a.start).cmp(&(&b.file_path, b.start)));
        Self { high_risk_count: findings.iter().filter(|finding| finding.severity == Severity::High).count(), findings }
    }

    /// Adds the findings for other code.
    pub fn extend(&mut self, other: Self) {
        self.high_risk_count += other.high_risk_count;
        self.findings.extend(other.findings);
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Such as "2 findings, 1 high".
    pub fn tally(&self) -> String {
        match self.findings.len() {
            0 => "no findings".into(),
            count => format!("{count} finding{}, {} high", if count == 1 { "" } else { "s" }, self.high_risk_count),
        }
    }

    /// `name` turns a path into the name to show.
    pub fn to_markdown(&self, name: &dyn Fn(&std::path::Path) -> String) -> String {
        let item = |finding: &Finding| {
            let Finding { rule, cwe, severity, message, file_path, start, .. } = finding;
            format!("- **{severity:?}** `{}:{start}` {message} ({rule}, {cwe})\n", name(file_path))
        };
        format!("The audit has {}.\n\n{}", self.tally(), self.findings.iter().map(item).collect::<String>())
    }
}
