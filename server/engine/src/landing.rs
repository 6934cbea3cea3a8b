//! The last steps before a change lands: over whatever was typed meanwhile, and with a way back.

use seed_edit::{Change, FileChange, Files as _, check, rebase};
use seed_protocol::{Error, Result};
use seed_workspace::{Snapshot, disk, git};

use crate::history::Record;
use crate::settings::Settings;
use crate::state;

/// The same change to the files as they are now. A message here names the cause, and the caller adds the next step.
pub fn carry(change: &Change, now: &Snapshot) -> Result<Change> {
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
                merged.extend((current.text != old.text).then(|| edit.clone()));
                edit
            }
        });
    }
    // Two edits that each parse may not parse together.
    check::syntax(&Change::new(merged))
        .map_err(|error| Error::stale(format!("The file has changed meanwhile. {error}")))?;
    Ok(Change::new(carried))
}

impl Settings {
    /// Records a stash entry if that is asked for. A failure is only worth a note, since undo does not need it.
    pub fn stash_before(&self, change: &Change, now: &Snapshot, title: &str) -> Option<String> {
        let failure = self
            .git_stash
            .filter(|&is_on| is_on)
            .and_then(|_| git::stash(now, change, &format!("seed: before {title}")).err())?;
        Some(format!("No stash entry was recorded, since {failure}. Undo still works."))
    }
}

/// `record` is saved first, so that a kill just after the write still leaves a way back.
pub fn write_to_disk(change: &Change, record: Option<&Record>) -> Result<()> {
    record.map(Record::save).transpose()?;
    disk::write(change, &state::folder("journal")?).inspect_err(|_| record.into_iter().for_each(Record::forget))
}
