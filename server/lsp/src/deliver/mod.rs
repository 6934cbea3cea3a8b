//! Gets a change into the editor: compare before, confirm after, and take back a part that landed alone.
//!
//! Only VS Code refuses an edit as a whole, and no editor's `applied` can be believed. What counts is the text that
//! comes back in `didChange`.

mod outcome;
mod workspace_edit;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use seed_edit::{Change, FileChange, Source};
use seed_engine::history::Record;
use seed_protocol::{Error, Result};
use seed_settings::Settings;
use seed_workspace::Snapshot;

use self::outcome::Landing;
use crate::buffers::Buffer;
use crate::session::Session;

/// An edit is turned down when a keystroke crosses it on the way, and is then worked out again.
const TRIES: usize = 5;
/// An editor may be holding the edit behind a prompt.
const REPLY_PATIENCE: Duration = Duration::from_secs(60);
const CONFIRM_PATIENCE: Duration = Duration::from_secs(2);
/// Longer than the 150 ms for which Neovim holds a change back.
const QUIET: Duration = Duration::from_millis(400);

pub(crate) struct Delivered {
    pub(crate) change: Change,
    pub(crate) record: Record,
    /// Files that were not open, and are now unsaved where the user cannot see them.
    pub(crate) out_of_sight: Vec<Arc<Source>>,
    pub(crate) is_confirmed: bool,
}

/// The buffers and the disk at one moment.
struct Moment {
    snapshot: Arc<Snapshot>,
    buffers: HashMap<PathBuf, Buffer>,
}

struct Courier<'a> {
    session: &'a Session,
    root: &'a Path,
    settings: Settings,
    /// The project when the change was made. Git need not be asked again what it ignores there.
    earlier: Option<&'a Snapshot>,
}

impl Session {
    /// `fit` gives the change for the files as they are at that moment.
    pub(crate) async fn deliver(
        &self,
        root: &Path,
        title: &str,
        earlier: Option<&Snapshot>,
        fit: &(dyn Fn(&Snapshot) -> Result<Change> + Sync),
    ) -> Result<Delivered> {
        let _turn = self.delivery.lock().await;
        let courier = Courier { session: self, root, settings: self.recent_settings(root).settings.clone(), earlier };
        let delivered = courier.deliver(title, fit).await;
        self.state().buffers.trail = None;
        delivered
    }
}

impl Courier<'_> {
    fn moment(&self) -> Result<Moment> {
        let buffers = self.session.state().buffers.by_path.clone();
        let documents = buffers.iter().map(|(path, buffer)| (path.clone(), buffer.document.clone())).collect();
        let snapshot = match self.earlier {
            Some(earlier) => Arc::new(earlier.later(documents)),
            None => self.session.engine.snapshot(self.root.to_owned(), documents, &self.settings)?,
        };
        Ok(Moment { snapshot, buffers })
    }

    /// Whether a buffer that a change touches was edited, opened or closed since.
    fn has_moved_on(&self, from: &Moment, change: &Change) -> bool {
        let state = self.session.state();
        let mark =
            |buffer: Option<&Buffer>| buffer.map(|it| (it.uri.clone(), it.version, it.document.rope().len_bytes()));
        change.paths().any(|file| mark(state.buffers.by_path.get(file.path)) != mark(from.buffers.get(file.path)))
    }

    async fn deliver(&self, title: &str, fit: &(dyn Fn(&Snapshot) -> Result<Change> + Sync)) -> Result<Delivered> {
        let editor = self.session.state().editor;
        for attempt in 0..TRIES {
            if attempt == 0 && self.settings.git_stash == Some(true) {
                let now = self.moment()?.snapshot;
                seed_engine::stash_before(&self.settings, &fit(&now)?, &now, title)
                    .into_iter()
                    .for_each(|note| self.session.outbox.warn(&note));
            }
            let before = self.moment()?;
            let change = fit(&before.snapshot)?;
            let record = Record::new(self.root, title, &change);
            let (sent, direct): (Vec<_>, Vec<_>) =
                change.files.iter().cloned().partition(|file| workspace_edit::can_make(editor, file));
            let (sent, direct) = (Change::new(sent), Change::new(direct));
            let landing = match self.has_moved_on(&before, &change) {
                true => Landing::Missed,
                false => self.send(&sent, &before).await?,
            };
            let failure = match landing {
                Landing::Confirmed | Landing::Claimed => match self.write(&direct) {
                    Ok(()) => {
                        let unseen = sent
                            .files
                            .iter()
                            .filter_map(FileChange::after)
                            .filter(|file| !before.buffers.contains_key(&file.path));
                        let out_of_sight = unseen.cloned().collect();
                        for created in direct.files.iter().filter_map(FileChange::after).take(1) {
                            self.session.show(&created.path, None).await;
                        }
                        return Ok(Delivered {
                            change,
                            record,
                            out_of_sight,
                            is_confirmed: landing == Landing::Confirmed,
                        });
                    }
                    Err(error) => Some(error),
                },
                Landing::Missed => None,
            };
            let was_typing = self.take_back(&sent, &before).await? || self.has_typed_since(&before, &change)?;
            record.remove_folders();
            if let Some(error) = failure {
                return Err(error);
            }
            if !was_typing {
                return Err(Error::refused(
                    "The editor did not take the edit. See that the file can be changed, then apply it from the code actions.",
                ));
            }
            self.wait_for_a_pause(&change).await?;
        }
        Err(Error::refused("The text kept changing while the edit was on its way. Apply it from the code actions."))
    }

    /// What an editor cannot do, such as making a file in Emacs, is done on disk.
    fn write(&self, change: &Change) -> Result<()> {
        if change.is_empty() { Ok(()) } else { seed_engine::write_to_disk(change, None) }
    }

    fn has_typed_since(&self, before: &Moment, change: &Change) -> Result<bool> {
        let now = self.moment()?;
        let text = |moment: &Moment, path: &Path| moment.snapshot.get(path).map(|file| file.text.clone());
        Ok(change
            .paths()
            .any(|file| before.buffers.contains_key(file.path) && text(before, file.path) != text(&now, file.path)))
    }

    async fn wait_for_a_pause(&self, change: &Change) -> Result<()> {
        for _ in 0..25 {
            let from = self.moment()?;
            if !self.session.wait_until(QUIET, || self.has_moved_on(&from, change)).await {
                break;
            }
        }
        Ok(())
    }

    async fn send(&self, change: &Change, before: &Moment) -> Result<Landing> {
        if change.is_empty() {
            return Ok(Landing::Confirmed);
        }
        let editor = self.session.state().editor;
        let edit = workspace_edit::build(editor, change, &before.buffers)?;
        self.session.state().buffers.trail = Some(Vec::new());
        let is_seen = || self.landing(change, false) == Landing::Confirmed;
        let claims_success = tokio::select! {
            reply = self.session.client.apply_edit(edit) => reply.is_ok_and(|reply| reply.applied),
            seen = self.session.wait_until(REPLY_PATIENCE, is_seen) => return Ok(if seen { Landing::Confirmed } else { Landing::Missed }),
        };
        self.session
            .wait_until(if claims_success { CONFIRM_PATIENCE } else { QUIET }, || {
                self.landing(change, true) == Landing::Confirmed
            })
            .await;
        Ok(match self.landing(change, true) {
            Landing::Claimed if !claims_success => Landing::Missed,
            landing => landing,
        })
    }

    /// Removes whatever part of a change did land, and says whether that was misplaced by typing that we had not seen.
    async fn take_back(&self, change: &Change, before: &Moment) -> Result<bool> {
        let now = self.moment()?;
        let (remains, was_misplaced) = self.remains(change, before, &now);
        if self.send(&remains, &now).await? != Landing::Confirmed {
            let names = remains.paths().map(|file| file.name).collect::<Vec<_>>().join(", ");
            return Err(Error::refused(format!(
                "The editor took only a part of the edit, and kept it. Undo it in {names}."
            )));
        }
        Ok(was_misplaced)
    }
}
