//! Shows an audit's findings in the editor, and removes them once they are fixed.

use seed_context::Scope;
use seed_protocol::{Audit, Span};

use crate::session::Session;

pub(super) fn show(session: &Session, scope: &Scope, audit: &Audit) {
    let lines = scope.file.lines();
    let mut ranges = vec![scope.range.clone()];
    for finding in audit.findings() {
        ranges.push(Span::new(finding.start, finding.end).map_or(0..0, |span| lines.bytes_of(span)));
    }
    session.with_current_ranges(&scope.file, ranges, |state, ranges| {
        state.jobs.findings.replace(&scope.file.path, &ranges[0], &ranges[1..], audit.findings());
    });
}

/// If the job was a Fix, removes the findings that it was asked to fix.
pub(super) fn remove_fixed(session: &Session, id: u64) {
    let state = &mut *session.state();
    let Some(entry) = state.jobs.get(id) else { return };
    let (Some(task), Some((path, scope))) = (entry.task.clone(), entry.places.first().cloned()) else { return };
    if task.skill.as_deref() != Some("fix") {
        return;
    }
    let Some(buffer) = state.buffers.by_path.get(&path) else { return };
    for fixed in &task.diagnostics {
        state.jobs.findings.remove_fixed(&path, buffer.document.rope(), &scope, fixed);
    }
    session.publish_diagnostics(state, &path);
}
