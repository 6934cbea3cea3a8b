//! Works out from the buffers what became of an edit.

use std::path::Path;

use ropey::Rope;
use seed_edit::{Change, FileChange, TextEdit, apply_edits, rebase};

use super::{Courier, Moment, workspace_edit};
use crate::position;

/// From the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Landing {
    Confirmed,
    /// The editor does not show us one of the files, so there is only its word.
    Claimed,
    Missed,
}

/// How many of a buffer's recent texts are tried as the one that an edit really met.
const MAX_STARTS: usize = 200;

impl Courier<'_> {
    /// Every text that a buffer has had since the edit was sent, oldest first.
    fn trail(&self, path: &Path) -> Vec<Rope> {
        let state = self.session.state();
        state.buffers.trail.iter().flatten().filter(|(other, _)| other == path).map(|(_, rope)| rope.clone()).collect()
    }

    /// A `thorough` look also finds an edit that arrived mixed with typing, and costs a diff.
    pub(super) fn landing(&self, change: &Change, thorough: bool) -> Landing {
        let of_file = |file: &FileChange| {
            let is_gone =
                file.before().is_none_or(|old| !(file.is_rename() || file.after().is_none()) || !old.path.exists());
            let Some(new) = file.after().filter(|_| is_gone) else {
                return if is_gone { Landing::Confirmed } else { Landing::Missed };
            };
            let (old, trail) = (file.texts().0, self.trail(&new.path));
            let holds_edit = |text: &str| {
                text.lines().eq(new.text.lines())
                    || rebase(old, &new.text, text).is_ok_and(|merged| merged == text && text != old)
            };
            let now = self.session.state().buffers.by_path.get(&new.path).map(|buffer| buffer.document.rope().clone());
            match now {
                _ if trail.iter().any(|text| text.len_bytes() == new.text.len() && *text == *new.text) => {
                    Landing::Confirmed
                }
                Some(now) if thorough && holds_edit(&now.to_string()) && self.misplacement(file).is_none() => {
                    Landing::Confirmed
                }
                Some(_) => Landing::Missed,
                None if thorough
                    && std::fs::read_to_string(&new.path)
                        .is_ok_and(|text| holds_edit(text.trim_start_matches('\u{feff}'))) =>
                {
                    Landing::Confirmed
                }
                None if new.path.exists() => Landing::Claimed,
                None => Landing::Missed,
            }
        };
        change.files.iter().map(of_file).max().unwrap_or(Landing::Confirmed)
    }

    /// An editor that does not check versions applies our positions to text that has moved on. This finds the text
    /// just before and just after such an edit, where the result is not what was meant.
    fn misplacement(&self, file: &FileChange) -> Option<(String, String)> {
        let ((old, new), trail) = (file.texts(), self.trail(&file.after()?.path));
        let edits = workspace_edit::edits(file, None);
        trail.iter().enumerate().take(MAX_STARTS).filter(|(_, start)| **start != *old).find_map(|(index, start)| {
            let before = start.to_string();
            let after = apply_edits(
                &before,
                edits
                    .iter()
                    .map(|edit| TextEdit::replace(position::offsets(start, edit.range), &edit.new_text))
                    .collect(),
            );
            let has_happened = after != before
                && trail[index + 1..].iter().any(|later| later.len_bytes() == after.len() && *later == *after);
            (has_happened && rebase(old, new, &before).ok().as_ref() != Some(&after)).then_some((before, after))
        })
    }

    /// The change that removes what is left of one that did not land whole, and whether some of it was misplaced.
    pub(super) fn remains(&self, change: &Change, before: &Moment, now: &Moment) -> (Change, bool) {
        let mut was_misplaced = false;
        let mut inverse = |file: &FileChange| {
            let landed = match (file, self.misplacement(file)) {
                (FileChange::Edit { old, .. }, Some((met, left))) if !file.is_rename() => {
                    was_misplaced = true;
                    FileChange::edit(&old.with_text(&met).into(), &left)
                }
                _ => file.clone(),
            };
            // A file that the editor does not show us reads as it is on disk, so nothing is sent for it.
            let is_untouched = landed.paths().iter().all(|step| {
                before.snapshot.get(step.path).map(|file| file.text.clone())
                    == now.snapshot.get(step.path).map(|file| file.text.clone())
            });
            let undone = seed_engine::carry(&Change::new([landed]).inverted(), &now.snapshot);
            undone.ok().filter(|_| !is_untouched).unwrap_or_default().files
        };
        (Change::new(change.files.iter().flat_map(&mut inverse).collect::<Vec<_>>()), was_misplaced)
    }
}
