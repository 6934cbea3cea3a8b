//! Writes a change so that a failure or a kill leaves every file old or every file new.
//!
//! A journal holds both texts until the last file is written. A process that finds an unlocked journal restores the old
//! texts.

use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use seed_edit::{Change, FileChange, PathChange};
use seed_protocol::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::access::{Access, can_be_replaced};
use crate::text::read_text;

const JOURNAL_VERSION: u32 = 1;
const UNFINISHED: &str = "unfinished.json";

#[derive(Serialize, Deserialize)]
struct Journal {
    version: u32,
    entries: Vec<Entry>,
    /// The folders that the change makes, deepest first.
    folders: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    path: PathBuf,
    old: Option<String>,
    new: Option<String>,
    #[serde(flatten)]
    access: Access,
    /// Overwrite the file, because replacing it would lose its hard links, owner or attributes.
    in_place: bool,
}

/// `journals` is a folder that only the user can read.
pub fn write(change: &Change, journals: &Path) -> Result<()> {
    let failed = |error: io::Error| {
        Error::refused(format!("Seed cannot write to {}: {error}.", journals.display()))
            .hint("Check that folder.")
            .caused_by(error)
    };
    // The lock allows one writer at a time. The system releases the lock if the process dies.
    let lock = File::create(journals.join("lock")).map_err(failed)?;
    lock.lock().map_err(failed)?;
    let path = journals.join(UNFINISHED);
    let stuck = |cause: &str| {
        Error::refused(format!("{cause} {} holds the old texts.", path.display()))
            .hint("Make its files writable and try again, or delete it to keep them as they are.")
    };
    if path.exists() && !roll_back_unfinished(journals) {
        return Err(stuck("An earlier write is half done and cannot be taken back, so no file was changed."));
    }
    let journal = Journal::of(change)?;
    replace(&path, &serde_json::to_string(&journal).map_err(|error| failed(error.into()))?, &Access::OWNER_ONLY)
        .map_err(failed)?;
    for entry in &journal.entries {
        if let Err(error) = entry.write(entry.new.as_deref()) {
            let cause = format!("{} cannot be written: {error}.", entry.path.display());
            if roll_back_unfinished(journals) {
                return Err(Error::refused(format!("{cause} No file was changed; mend that and try again.")));
            }
            return Err(stuck(&format!("{cause} The files before it cannot be put back.")));
        }
    }
    fs::remove_file(&path).map_err(failed)
}

/// Rolls back a write that was killed part-way. Returns whether a write was rolled back.
pub fn recover(journals: &Path) -> bool {
    journals.join(UNFINISHED).exists()
        && File::create(journals.join("lock")).is_ok_and(|lock| lock.lock().is_ok() && roll_back_unfinished(journals))
}

fn roll_back_unfinished(journals: &Path) -> bool {
    let path = journals.join(UNFINISHED);
    let Ok(bytes) = fs::read(&path) else { return false };
    let Ok(journal) = serde_json::from_slice::<Journal>(&bytes) else { return false };
    if journal.version != JOURNAL_VERSION {
        return false;
    }
    let failures = journal.entries.iter().rev().filter(|entry| entry.roll_back().is_err()).count();
    for folder in &journal.folders {
        let _ = fs::remove_dir(folder);
    }
    failures == 0 && fs::remove_file(path).is_ok()
}

impl Journal {
    fn of(change: &Change) -> Result<Self> {
        let mut journal = Self { version: JOURNAL_VERSION, entries: Vec::new(), folders: Vec::new() };
        for file in &change.files {
            for step in file.paths() {
                journal.entries.push(Entry::new(file, &step)?);
                let missing_folders = step.path.ancestors().skip(1).take_while(|folder| !folder.exists());
                journal.folders.extend(missing_folders.map(Path::to_owned));
            }
        }
        journal.folders.sort_by(|a, b| b.cmp(a));
        Ok(journal)
    }
}

impl Entry {
    /// Fails if the file on disk is read-only, or is no longer the file that the change was made for.
    fn new(file: &FileChange, step: &PathChange<'_>) -> Result<Self> {
        let name = step.name;
        let [old, new] = [step.old, step.new].map(|side| side.map(|source| source.saved_text()));
        if read_text(step.path, name)? != old {
            return Err(Error::stale(format!("{name} changed on disk meanwhile, so no file was changed."))
                .hint("Run it again."));
        }
        let metadata = file.before().and_then(|old| old.path.metadata().ok());
        if metadata.is_some_and(|metadata| metadata.permissions().readonly()) {
            return Err(
                Error::refused(format!("{name} is read-only, so no file was changed.")).hint("Make it writable.")
            );
        }
        Ok(Self {
            path: step.path.to_owned(),
            in_place: old.is_some() && new.is_some() && !can_be_replaced(step.path),
            old,
            new,
            access: file.before().map(|old| Access::of(&old.path)).unwrap_or_default(),
        })
    }

    fn write(&self, text: Option<&str>) -> io::Result<()> {
        match text {
            None => fs::remove_file(&self.path),
            Some(text) if self.in_place => {
                let mut file = File::create(&self.path)?;
                file.write_all(text.as_bytes())?;
                file.sync_data()
            }
            Some(text) => {
                fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
                replace(&self.path, text, &self.access)
            }
        }
    }

    /// Restores the old text, unless someone has edited the file since the write.
    fn roll_back(&self) -> io::Result<()> {
        let _ = fs::remove_file(temporary(&self.path));
        let now = fs::read(&self.path).ok();
        let [old, new] = [&self.old, &self.new].map(|side| side.as_ref().map(String::as_bytes));
        let is_half_written = self.in_place
            && now.as_ref().is_some_and(|now| [old, new].iter().flatten().any(|whole| whole.starts_with(now)));
        if now.as_deref() != old && (now.as_deref() == new || is_half_written) {
            self.write(self.old.as_deref())
        } else {
            Ok(())
        }
    }
}

/// The name is derived from the file's name, so that recovery can find a leftover.
fn temporary(path: &Path) -> PathBuf {
    let name: String = path.file_name().unwrap_or_default().to_string_lossy().chars().take(50).collect();
    path.with_file_name(format!(".{name}.seed-tmp"))
}

/// Replaces a file in one step.
pub fn replace(path: &Path, text: &str, access: &Access) -> io::Result<()> {
    let temporary = temporary(path);
    let _ = fs::remove_file(&temporary);
    let mut file = File::create_new(&temporary)?;
    #[cfg(unix)]
    if let Ok(old) = path.metadata() {
        use std::os::unix::fs::MetadataExt as _;
        // The folder may have given the new file its own group.
        let _ = std::os::unix::fs::fchown(&file, Some(old.uid()), Some(old.gid()));
    }
    access.apply_to(&file)?;
    file.write_all(text.as_bytes())?;
    file.sync_data()?;
    fs::rename(&temporary, path)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use seed_edit::Source;

    use super::*;

    fn listing(folder: &Path) -> Vec<(PathBuf, Option<String>)> {
        let entries = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_path(Path::cmp).build();
        entries.flatten().map(|entry| (entry.path().to_owned(), fs::read_to_string(entry.path()).ok())).collect()
    }

    #[test]
    fn a_kill_after_any_step_is_taken_back_at_the_next_start() {
        for steps in 0..=6 {
            let (project, journals) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
            let source = |name: &str, text: &str| Arc::new(Source::new(project.path().join(name), name.into(), text));
            for name in ["edited", "linked", "deleted", "moved"] {
                fs::write(project.path().join(name), name).unwrap();
            }
            fs::hard_link(project.path().join("linked"), project.path().join("twin")).unwrap();
            let before = listing(project.path());
            let journal = Journal::of(&Change::new([
                FileChange::edit(&source("edited", "edited"), "new"),
                FileChange::edit(&source("linked", "linked"), "new text"),
                FileChange::Create(source("a/b/created", "new")),
                FileChange::Delete(source("deleted", "deleted")),
                FileChange::Edit { old: source("moved", "moved"), new: source("a/there", "moved") },
            ]))
            .unwrap();
            fs::write(journals.path().join(UNFINISHED), serde_json::to_string(&journal).unwrap()).unwrap();
            journal.entries[..steps].iter().for_each(|entry| entry.write(entry.new.as_deref()).unwrap());
            if let Some(torn) = journal.entries.get(steps) {
                let _ = fs::write(if torn.in_place { torn.path.clone() } else { temporary(&torn.path) }, "ne");
            }
            assert!(recover(journals.path()));
            assert_eq!(listing(project.path()), before, "after {steps} steps");
            assert!(!recover(journals.path()));
        }
    }

    #[test]
    fn a_journal_that_cannot_be_taken_back_is_kept_and_stops_the_next_write() {
        let (project, journals) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        // The deleted file cannot come back while a file stands where its folder was.
        fs::write(project.path().join("folder"), "").unwrap();
        let path = project.path().join("folder/deleted");
        let entry = Entry { path, old: Some("old".into()), new: None, access: Access::default(), in_place: false };
        let journal = Journal { version: JOURNAL_VERSION, entries: vec![entry], folders: Vec::new() };
        fs::write(journals.path().join(UNFINISHED), serde_json::to_string(&journal).unwrap()).unwrap();
        let change =
            Change::new([FileChange::Create(Source::new(project.path().join("new"), "new".into(), "").into())]);
        assert!(write(&change, journals.path()).unwrap_err().to_string().contains("half done"));
        fs::remove_file(project.path().join("folder")).unwrap();
        write(&change, journals.path()).unwrap();
        assert_eq!(fs::read_to_string(project.path().join("folder/deleted")).unwrap(), "old");
    }
}
