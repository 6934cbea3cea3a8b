//! Hides keys, tokens and passwords from a backend, and puts them back in its edit.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use seed_edit::{Change, FileChange, Files, Source, TextEdit, apply_edits};
use seed_grammars::NodeExt as _;
use seed_protocol::{Error, Result};
use serde_json::Value;

use crate::secrets::MASK;
use crate::{Snapshot, find_secrets, lock, secrets_in};

/// A secret this long is hidden wherever it stands. A shorter one might also be an ordinary word.
const DISTINCTIVE: usize = 12;

fn is_distinctive(secret: &str) -> bool {
    secret.len() >= DISTINCTIVE && secret.contains(|c: char| c.is_ascii_digit())
}

/// Where the last few files had secrets. A job masks a file for each thing that it sends, and the next job does again.
#[derive(Default)]
pub(crate) struct Scanned(Mutex<VecDeque<Scan>>);

struct Scan {
    path: PathBuf,
    text: Arc<str>,
    places: Vec<Range<usize>>,
}

impl Scanned {
    fn secrets_in(&self, file: &Source) -> Vec<Range<usize>> {
        const KEPT: usize = 4;
        let scans = &mut *lock(&self.0);
        let known = scans
            .iter()
            .position(|scan| scan.path == file.path && scan.text == file.text)
            .and_then(|index| scans.remove(index));
        scans.truncate(KEPT - 1);
        scans.push_front(known.unwrap_or_else(|| Scan {
            path: file.path.clone(),
            text: file.text.clone(),
            places: secrets_in(file),
        }));
        scans[0].places.clone()
    }
}

/// A snapshot as a backend is shown it.
pub struct Masked {
    snapshot: Arc<Snapshot>,
    is_on: bool,
    /// Each secret with its mask.
    secrets: Mutex<Vec<(String, String)>>,
    /// A file is masked once, since hashes cover the masked text.
    files: Mutex<HashMap<PathBuf, Arc<Source>>>,
}

impl Masked {
    /// A backend on this side of the network needs no masks.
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
        let has_masks = text.contains(MASK);
        let mut edits = Vec::new();
        for range in places {
            let secret = &text[range.clone()];
            if !secrets.iter().any(|(known, _)| known == secret) {
                let is_free = |mask: &String| {
                    !(has_masks && text.contains(mask))
                        && secrets.last().is_none_or(|_| secrets.iter().all(|(_, used)| used != mask))
                };
                let mask =
                    (secrets.len() + 1..).map(|number| format!("__{MASK}{number}__")).find(is_free).unwrap_or_default();
                secrets.push((secret.to_owned(), mask));
            }
            edits.extend(
                secrets.iter().find(|(known, _)| known == secret).map(|(_, mask)| TextEdit::replace(range, mask)),
            );
        }
        let elsewhere = secrets.iter().filter(|(secret, _)| is_distinctive(secret));
        elsewhere.fold(
            apply_edits(text, edits),
            |text, (secret, mask)| if text.contains(secret) { text.replace(secret, mask) } else { text },
        )
    }

    pub fn hide_file(&self, file: &Arc<Source>) -> Arc<Source> {
        if !self.is_on {
            return file.clone();
        }
        match self.hide_at(&file.text, self.snapshot.cache.scanned.secrets_in(file)) {
            text if text == *file.text => file.clone(),
            text => Arc::new(file.with_text(&text)),
        }
    }

    /// Masks anew each file that holds what a later one showed to be a secret, and says whether there was any. Call it
    /// before a file is sent, since its hash changes.
    pub fn catch_up(&self) -> bool {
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

    /// Masks a piece or an outline of a file. Only the whole file can show what is a secret.
    pub fn hide_part(&self, file: &Source, part: &str) -> String {
        if !self.is_on {
            return part.to_owned();
        }
        let _ = self.read(&file.path);
        let mut places: Vec<Range<usize>> = Vec::new();
        for place in self.snapshot.cache.scanned.secrets_in(file) {
            // The quote before a short secret tells it from a word that is spelt alike.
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

    /// The same change to the real files.
    pub fn reveal(&self, change: &Change) -> Result<Change> {
        let secrets = lock(&self.secrets).clone();
        if secrets.is_empty() {
            return Ok(change.clone());
        }
        for (_, mask) in &secrets {
            check_places(change, mask)?;
        }
        let revealed = |file: &FileChange| {
            let old = file.before().map(|old| self.snapshot.read(&old.path)).transpose()?.flatten();
            let Some(new) = file.after() else { return Ok(FileChange::between(old, None)) };
            let text = secrets.iter().fold(new.text.to_string(), |text, (secret, mask)| text.replace(mask, secret));
            if text.to_uppercase().matches(MASK).count()
                > old.as_ref().map_or(0, |old| old.text.to_uppercase().matches(MASK).count())
            {
                return Err(Error::malformed(format!(
                    "The reply alters a masked secret in {}. Masks must stay as they are.",
                    new.name
                )));
            }
            Ok(FileChange::between(old, Some(Arc::new(new.with_text(&text)))))
        };
        Ok(Change::new(change.files.iter().map(revealed).collect::<Result<Vec<_>>>()?.into_iter().flatten()))
    }

    /// From now on, a file that has not been shown is read as it is. For a backend that has its own copy.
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

/// How a mask stands in a file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// It is all of a string.
    Literal,
    /// In a comment or a docstring.
    Prose,
    Other,
}

fn places_of(mask: &str, file: &Source) -> Vec<Place> {
    let place_at = |at: usize| {
        let around = file.parsed().and_then(|parsed| {
            Some(parsed.root.descendant_for_byte_range(at, at + mask.len())?.path_from(parsed.root))
        });
        let around = around.unwrap_or_default();
        let is_docstring =
            around.windows(2).any(|pair| pair[0].kind() == "expression_statement" && pair[1].is_string());
        let quotes = ['"', '\'', '`'];
        if is_docstring || around.iter().any(|node| node.is_comment()) {
            Place::Prose
        } else if file.text[..at].ends_with(quotes) && file.text[at + mask.len()..].starts_with(quotes) {
            Place::Literal
        } else {
            Place::Other
        }
    };
    file.text.match_indices(mask).map(|(at, _)| place_at(at)).collect()
}

/// A secret may move with its code. It may not be copied, or put into a comment or a longer text.
fn check_places(change: &Change, mask: &str) -> Result<()> {
    let mut free: Vec<_> =
        change.files.iter().filter_map(FileChange::before).flat_map(|old| places_of(mask, old)).collect();
    for new in change.files.iter().filter_map(FileChange::after) {
        for place in places_of(mask, new) {
            // A password may be taken out of a URL, into a string of its own.
            let taken_out = || free.iter().position(|old| place == Place::Literal && *old == Place::Other);
            let Some(index) = free.iter().position(|old| *old == place).or_else(taken_out) else {
                return Err(Error::malformed(format!(
                    "The reply puts a masked secret where it was not, in {}. Masks must stay where they are.",
                    new.name
                )));
            };
            free.swap_remove(index);
        }
    }
    Ok(())
}
