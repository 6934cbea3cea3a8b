//! Hides keys, tokens and passwords from a backend, and puts them back in its edit.

mod placement;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use seed_edit::{Change, FileChange, Files, Source, TextEdit, apply_edits};
use seed_protocol::{Error, Result};
use serde_json::Value;

use crate::secrets::MASK;
use crate::{Snapshot, find_secrets, lock};

/// A secret of this length with a digit is masked wherever it appears. A shorter secret might also be an ordinary word.
const DISTINCTIVE: usize = 12;

fn is_distinctive(secret: &str) -> bool {
    secret.len() >= DISTINCTIVE && secret.contains(|c: char| c.is_ascii_digit())
}

/// A view of a snapshot with its secrets masked, for a backend to read.
pub struct Masked {
    snapshot: Arc<Snapshot>,
    is_on: bool,
    /// Each secret with its mask.
    secrets: Mutex<Vec<(String, String)>>,
    /// A file is masked once, since hashes cover the masked text.
    files: Mutex<HashMap<PathBuf, Arc<Source>>>,
}

impl Masked {
    /// `is_on` is false for a local backend, which needs no masks.
    pub fn new(snapshot: Arc<Snapshot>, is_on: bool) -> Self {
        Self { snapshot, is_on, secrets: Mutex::default(), files: Mutex::default() }
    }

    pub fn snapshot(&self) -> &Arc<Snapshot> {
        &self.snapshot
    }

    /// The secrets that were found so far, and are long enough to be told from words.
    pub fn secrets(&self) -> Vec<String> {
        lock(&self.secrets).iter().map(|(secret, _)| secret.clone()).filter(|secret| secret.len() >= 6).collect()
    }

    pub fn hide(&self, text: &str) -> String {
        if self.is_on { self.hide_at(text, find_secrets(text)) } else { text.to_owned() }
    }

    fn hide_at(&self, text: &str, places: Vec<Range<usize>>) -> String {
        let mut secrets = lock(&self.secrets);
        // A new mask must differ from any mask that the text already holds.
        let text_with_masks = if text.contains(MASK) { text } else { "" };
        let mut edits = Vec::new();
        for range in places {
            let secret = &text[range.clone()];
            let known = secrets.iter().position(|(known, _)| known == secret);
            let index = known.unwrap_or_else(|| {
                let mask = unused_mask(&secrets, text_with_masks);
                secrets.push((secret.to_owned(), mask));
                secrets.len() - 1
            });
            edits.push(TextEdit::replace(range, &secrets[index].1));
        }
        let mut hidden = apply_edits(text, edits);
        for (secret, mask) in secrets.iter() {
            if is_distinctive(secret) && hidden.contains(secret) {
                hidden = hidden.replace(secret, mask);
            }
        }
        hidden
    }

    pub fn hide_file(&self, file: &Arc<Source>) -> Arc<Source> {
        if !self.is_on {
            return file.clone();
        }
        match self.hide_at(&file.text, self.snapshot.cache.secrets_in(file)) {
            text if text == *file.text => file.clone(),
            text => Arc::new(file.with_text(&text)),
        }
    }

    /// Forgets each masked file that still contains a secret found later, so that the next read masks the file again.
    /// Returns whether there was such a file. Call this before sending files, since masking changes their hashes.
    pub fn remask_stale_files(&self) -> bool {
        let known: Vec<_> = self.secrets().into_iter().filter(|secret| is_distinctive(secret)).collect();
        let files = &mut *lock(&self.files);
        let count = files.len();
        files.retain(|_, file| !known.iter().any(|secret| file.text.contains(secret)));
        files.len() < count
    }

    /// Masks every string in a value.
    pub fn hide_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.hide(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.hide_json(field)),
            _ => {}
        }
    }

    /// Masks an excerpt or an outline of a file. The secrets are found in the whole file, since an excerpt lacks
    /// context.
    pub fn hide_part(&self, file: &Source, part: &str) -> String {
        if !self.is_on {
            return part.to_owned();
        }
        let _ = self.read(&file.path);
        let mut places: Vec<Range<usize>> = Vec::new();
        for place in self.snapshot.cache.secrets_in(file) {
            // Matching the opening quote too keeps a short secret apart from a word with the same spelling.
            let quote = usize::from(file.text[..place.start].ends_with(['"', '\'', '`']));
            let found = part.match_indices(&file.text[place.start - quote..place.end]);
            places.extend(found.map(|(at, text)| at + quote..at + text.len()));
        }
        places.sort_by_key(|place| (place.start, std::cmp::Reverse(place.end)));
        places.dedup_by(|next, kept| next.start < kept.end);
        self.hide_at(part, places)
    }

    /// Masks both sides before they are compared, since a diff's few lines may not show that they are a secret.
    pub fn hide_change(&self, change: &Change) -> Change {
        let hidden = |file: &Arc<Source>| self.hide_file(file);
        Change::new(
            change
                .files
                .iter()
                .filter_map(|file| FileChange::between(file.before().map(hidden), file.after().map(hidden))),
        )
    }

    /// Turns a change to the masked files into the same change to the real files.
    pub fn reveal(&self, change: &Change) -> Result<Change> {
        let secrets = lock(&self.secrets).clone();
        if secrets.is_empty() {
            return Ok(change.clone());
        }
        for (_, mask) in &secrets {
            placement::check(change, mask)?;
        }
        let revealed = |file: &FileChange| {
            let old = file.before().map(|old| self.snapshot.read(&old.path)).transpose()?.flatten();
            let Some(new) = file.after() else { return Ok(FileChange::between(old, None)) };
            let text = secrets.iter().fold(new.text.to_string(), |text, (secret, mask)| text.replace(mask, secret));
            if count_masks(&text) > old.as_ref().map_or(0, |old| count_masks(&old.text)) {
                return Err(Error::malformed(format!(
                    "The reply alters a masked secret in {}. Masks must stay as they are.",
                    new.name
                )));
            }
            Ok(FileChange::between(old, Some(Arc::new(new.with_text(&text)))))
        };
        Ok(Change::new(change.files.iter().map(revealed).collect::<Result<Vec<_>>>()?.into_iter().flatten()))
    }

    /// Makes later reads return this file unmasked. This is for a backend that has its own copy of the file.
    pub fn show_plain(&self, file: Arc<Source>) {
        lock(&self.files).insert(file.path.clone(), file);
    }
}

impl Files for Masked {
    fn locate(&self, written: &Path) -> Result<PathBuf> {
        self.snapshot.locate(written)
    }

    fn read(&self, path: &Path) -> Result<Option<Arc<Source>>> {
        let Some(real) = self.snapshot.read(path)? else { return Ok(None) };
        let mut files = lock(&self.files);
        Ok(Some(files.entry(path.to_owned()).or_insert_with(|| self.hide_file(&real)).clone()))
    }

    fn name(&self, path: &Path) -> String {
        self.snapshot.name(path)
    }

    fn is_link(&self, written: &Path) -> bool {
        self.snapshot.is_link(written)
    }
}

fn unused_mask(secrets: &[(String, String)], text: &str) -> String {
    let is_unused = |mask: &String| !text.contains(mask) && secrets.iter().all(|(_, used)| used != mask);
    (secrets.len() + 1..).map(|number| format!("__{MASK}{number}__")).find(is_unused).unwrap_or_default()
}

fn count_masks(text: &str) -> usize {
    text.to_uppercase().matches(MASK).count()
}
