//! Hides keys, tokens and passwords from a backend, and puts them back in its edit.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use regex::Regex;
use seed_edit::{Change, FileChange, Files, Source, TextEdit, apply_edits};
use seed_protocol::{Error, Result};
use serde_json::Value;

use crate::{Snapshot, lock};

const MASK: &str = "SEED_MASK_";
/// A secret this long is hidden wherever it stands. A shorter one might also be an ordinary word.
const DISTINCTIVE: usize = 12;

/// A pattern's secret is its last group that matched, or all of it.
const PATTERNS: [&str; 6] = [
    r"\b(?:(?:AKIA|ASIA)[0-9A-Z]{16}|(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abprs]-|AIza|npm_|hf_|pypi-|whsec_|SG\.)[A-Za-z0-9_.\-]{15,}[A-Za-z0-9_])",
    r"\beyJ[A-Za-z0-9_\-]{8,}\.[A-Za-z0-9_\-]{8,}\.[A-Za-z0-9_\-]*",
    r#"://[A-Za-z0-9_.%\-]*:([!#&(-.0-;=?A-Z^-z|~%$]+)@"#,
    r"\b(?:Bearer|Basic) ([A-Za-z0-9_.+/=\-]{16,})|hooks\.slack\.com/services/([A-Za-z0-9/]+)",
    r#"(?i:passw(?:or)?d|passphrase|[_.]pass|pwd|secret|token|(?:api|access|private|secret|signing|auth|encryption)[_\-]?key|credentials?)["'\]]{0,2}[ \t]*(?::[ \t]*[&A-Za-z' \[\]|]{1,24}|string|\[\])?[ \t]*(?::=|={1,3}|!==?|:|=>)\s*[bru]?(?:"((?u:[^"\\\n]|\\.){4,})"|'((?u:[^'\\\n]|\\.){4,})'|`((?u:[^`$\n]){4,})`)"#,
    r"(?m)^[ \t+\-]*(?:export )?[A-Za-z_]*(?:PASSWORD|SECRET|TOKEN|API_KEY)=([A-Za-z0-9_+/=!@#%^&*\-]{6,})\r?$|(?i:[;?&](?:password|pwd|api_?key|token)=)([A-Za-z0-9_+/!@#%^*\-]{6,})",
];

/// Where a text has keys, tokens or passwords, in order. None spans lines.
pub fn find_secrets(text: &str) -> Vec<Range<usize>> {
    fn compiled(pattern: &str) -> Regex {
        Regex::new(&format!("(?-u){pattern}")).expect("the pattern is valid")
    }
    static SECRETS: LazyLock<[Regex; 6]> = LazyLock::new(|| PATTERNS.map(compiled));
    static PRIVATE_KEY: LazyLock<Regex> =
        LazyLock::new(|| compiled(r"BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?su:.)*?)(?:-----END|\z)"));
    static BASE64: LazyLock<Regex> = LazyLock::new(|| compiled(r"(?:\\n)?([A-Za-z0-9+/]{16,}=*|[A-Za-z0-9+/]{2,}=+)"));
    let secret = |found: regex::Captures<'_>| found.iter().flatten().last().map(|group| group.range());
    let mut ranges: Vec<_> =
        SECRETS.iter().flat_map(|pattern| pattern.captures_iter(text).filter_map(secret)).collect();
    // Code that builds a value is no secret, and the model needs to see it.
    ranges.retain(|range| {
        !text[range.clone()].contains("${")
            && !text[range.clone()].starts_with(['{', '$'])
            && !text[range.clone()].contains(MASK)
    });
    if text.contains("PRIVATE KEY") {
        for body in PRIVATE_KEY.captures_iter(text).filter_map(secret) {
            let lines = BASE64.captures_iter(&text[body.clone()]).filter_map(secret);
            ranges.extend(lines.map(|line| body.start + line.start..body.start + line.end));
        }
    }
    ranges.sort_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps
    });
    ranges
}

/// A text for a log or for feedback, where no secret has to be put back. `known` are secrets that no pattern may find.
pub fn redact(text: &str, known: &[String]) -> String {
    const HIDDEN: &str = "[secret]";
    let text =
        apply_edits(text, find_secrets(text).into_iter().map(|range| TextEdit::replace(range, HIDDEN)).collect());
    known.iter().fold(text, |text, secret| if text.contains(secret) { text.replace(secret, HIDDEN) } else { text })
}

fn is_distinctive(secret: &str) -> bool {
    secret.len() >= DISTINCTIVE && secret.contains(|c: char| c.is_ascii_digit())
}

/// Where the last few files had secrets. A job masks a file for each thing that it sends, and the next job does again.
#[derive(Default)]
pub(crate) struct Scanned(Mutex<VecDeque<Scan>>);

struct Scan {
    text: Arc<str>,
    places: Vec<Range<usize>>,
}

impl Scanned {
    fn secrets_in(&self, text: &Arc<str>) -> Vec<Range<usize>> {
        const KEPT: usize = 4;
        let scans = &mut *lock(&self.0);
        let known = scans.iter().position(|scan| scan.text == *text).and_then(|index| scans.remove(index));
        scans.truncate(KEPT - 1);
        scans.push_front(known.unwrap_or_else(|| Scan { text: text.clone(), places: find_secrets(text) }));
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

    fn hide_file(&self, file: &Arc<Source>) -> Arc<Source> {
        if !self.is_on {
            return file.clone();
        }
        match self.hide_at(&file.text, self.snapshot.cache.scanned.secrets_in(&file.text)) {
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

    /// Masks a piece of a file. The whole file is read first, since only it may show that a value is a secret.
    pub fn hide_part(&self, file: &Source, part: &str) -> String {
        let _ = self.read(&file.path);
        self.hide(part)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets(text: &str) -> Vec<&str> {
        find_secrets(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn finds_secrets_by_name_and_by_shape() {
        let shaped = format!("{}_{}", "ghp", "a1".repeat(18));
        for (text, secret) in [
            ("DB_PASSWORD = \"hunter2\"", "hunter2"),
            ("const apiKey: string = 'pä ss\\'word';", "pä ss\\'word"),
            ("{\"client_secret\": \"s3cr3t\"}", "s3cr3t"),
            ("connect(password=b'abcd')", "abcd"),
            ("env[\"API_TOKEN\"] = \"abcdef\"", "abcdef"),
            ("token := \"abcdef\"", "abcdef"),
            ("static SECRET: &'static str = \"abcdef\";", "abcdef"),
            ("url = 'postgres://app:p4ss!w@db/shop'", "p4ss!w"),
            ("export API_KEY=abc123def", "abc123def"),
            (&format!("login('{shaped}')"), &shaped),
        ] {
            assert_eq!(secrets(text), [secret], "{text}");
        }
    }

    #[test]
    fn hides_a_private_key_line_by_line() {
        let line = "QUJD".repeat(16);
        let text =
            format!("KEY = '''-----BEGIN RSA {0} KEY-----\n{line}\nQQ==\n-----END RSA {0} KEY-----'''", "PRIVATE");
        assert_eq!(secrets(&text), [&line, "QQ=="]);
    }

    #[test]
    fn leaves_ordinary_code_alone() {
        for text in [
            "password = read()",
            "token_type = 'bearer'",
            "token = f'{prefix}-a'",
            "http://host:8080/a@b",
            "password = ''",
        ] {
            assert_eq!(secrets(text), [""; 0], "{text}");
        }
    }
}
