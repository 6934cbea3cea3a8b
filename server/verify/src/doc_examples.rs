//! Runs the examples in the docs that a change writes.

use seed_edit::{FileChange, Source};
use seed_runners::{Check, Status};

use crate::evidence::Note;
use crate::observe::{Stop, Versions, observe};
use crate::session::Session;
use crate::tokens::EXAMPLE_MARKS;

/// The names of the definitions whose docs changed and hold an example.
pub(crate) fn changed_in(file: &FileChange) -> Vec<String> {
    let old = file.before().map(|old| docs_with_examples(old)).unwrap_or_default();
    let new = file.after().map(|new| docs_with_examples(new)).unwrap_or_default();
    new.into_iter().filter(|docs| !old.contains(docs)).map(|(name, _)| name.to_owned()).collect()
}

fn docs_with_examples(file: &Source) -> Vec<(&str, &str)> {
    let Some(parsed) = file.parsed() else { return Vec::new() };
    let mut found = Vec::new();
    for (_, definition) in parsed.definitions() {
        let docs = parsed.docs_of(&definition).map(|range| &file.text[range]).unwrap_or_default();
        if EXAMPLE_MARKS.iter().any(|mark| docs.contains(mark)) {
            found.push((parsed.text_of(definition.name), docs));
        }
    }
    found
}

/// How many of a file's changed examples passed. It is `None` unless each of them ran.
pub(crate) async fn run(
    session: &Session<'_>,
    file: &FileChange,
    versions: Versions<'_>,
    notes: &mut Vec<Note>,
) -> Result<Option<usize>, Stop> {
    let names = changed_in(file);
    let Some(new) = file.after() else { return Ok(None) };
    if names.is_empty() {
        return Ok(None);
    }
    let Some(check) = Check::doc_examples(versions.after, new, &session.policy.allowed) else { return Ok(None) };
    let cases = observe(session, &check, Versions { probed: None, ..versions }, notes).await?.results.cases;
    let has = |status, name: &str| cases.with(status).any(|(id, _)| seed_edit::words::mentions(id, name));
    let all_passed = names.iter().all(|name| has(Status::Passed, name) && !has(Status::Failed, name));
    Ok(all_passed.then_some(names.len()))
}
