//! The last steps before a change lands: rebase it onto later edits, and stash the old text.

use seed_edit::{Change, FileChange, Files as _, check, rebase};
use seed_protocol::{Error, Result};
use seed_settings::{Settings, state};
use seed_workspace::{Snapshot, disk, git};

/// Rebases a change onto the files as they are now. Errors have no hint, since the next step depends on the caller.
pub fn rebase_change(change: &Change, now: &Snapshot) -> Result<Change> {
    let mut carried = Vec::new();
    let mut merged = Vec::new();
    for file in &change.files {
        let name = &file.subject().name;
        let stale = |name: &str, what: &str| Error::stale(format!("{name} {what}."));
        if let Some(path) =
            file.paths().iter().map(|step| step.path).find(|path| now.locate(path).is_ok_and(|real| real != *path))
        {
            return Err(stale(&now.name(path), "became a link meanwhile"));
        }
        carried.push(match (file, now.read(&file.subject().path)?) {
            (FileChange::Create(_), None) => file.clone(),
            (FileChange::Create(new), Some(current)) if current.text.trim().is_empty() || current.text == new.text => {
                FileChange::edit(&current, &new.text)
            }
            (FileChange::Create(_), Some(_)) => return Err(stale(name, "was created meanwhile")),
            (FileChange::Delete(_), None) => continue,
            (FileChange::Delete(old), Some(current))
                if current.text.trim().is_empty() || current.text.lines().eq(old.text.lines()) =>
            {
                FileChange::Delete(current)
            }
            (FileChange::Delete(_), Some(_)) => return Err(stale(name, "has changed meanwhile")),
            (FileChange::Edit { .. }, None) => return Err(stale(name, "was moved or deleted meanwhile")),
            (FileChange::Edit { new, .. }, _) if file.is_rename() && now.read(&new.path)?.is_some() => {
                return Err(stale(&new.name, "was created meanwhile"));
            }
            (FileChange::Edit { old, new }, Some(current)) => {
                let text = rebase(&old.text, &new.text, &current.text).map_err(|line| {
                    stale(name, &format!("has changed meanwhile at line {line}, where the edit goes"))
                })?;
                let edited = if file.is_rename() {
                    current.moved_to(new.path.clone(), new.name.clone())
                } else {
                    (*current).clone()
                };
                let edit = FileChange::Edit { new: edited.with_text(&text).into(), old: current.clone() };
                if current.text != old.text {
                    merged.push(edit.clone());
                }
                edit
            }
        });
    }
    // Two edits that each parse may not parse together.
    check::syntax(&Change::new(merged))
        .map_err(|error| Error::stale(format!("The file has changed meanwhile. {error}")).caused_by(error))?;
    Ok(Change::new(carried))
}

/// Records a stash entry if `git_stash` is on. A failure is only worth a note, since undo does not need the entry.
pub fn stash_before(settings: &Settings, change: &Change, now: &Snapshot, title: &str) -> Option<String> {
    if settings.git_stash != Some(true) {
        return None;
    }
    let failure = git::stash(now, change, &format!("seed: before {title}")).err()?;
    Some(format!("No stash entry was recorded, since {failure}. Undo still works."))
}

/// Takes back a write to disk that was killed part-way, and says whether there was one.
pub fn recover_writes() -> bool {
    state::path_of("journal").is_ok_and(|journals| disk::recover(&journals))
}
