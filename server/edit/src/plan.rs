//! A change as Seed's action plan, and back. Unlike a reply, a plan must match the files exactly.

use std::sync::Arc;

use seed_protocol::{CodeDiff, ContentHash, Error, FilePath, Plan, Result};

use crate::change::{header, quoted};
use crate::diff::{raw_lines, unified};
use crate::reply::HunkHeader;
use crate::source::without_bom;
use crate::{Change, FileChange, Files, PathChange, Source};

impl Change {
    pub fn to_plan(&self) -> Result<Plan> {
        let diff = |PathChange { path, name, old, new }: PathChange<'_>| {
            let [before, after] = [old, new].map(|side| side.map(|source| &*source.text));
            let (from, to) = (header(old, &quoted("a/", name)), header(new, &quoted("b/", name)));
            Ok(CodeDiff {
                file_path: FilePath::new(path)?,
                diff: format!("--- {from}\n+++ {to}\n{}", unified(before.unwrap_or(""), after.unwrap_or(""))),
                old_content_hash: old.map(|old| old.hash().clone()),
                new_content_hash: new.map(|new| new.hash().clone()),
            })
        };
        Ok(Plan::new(self.paths().map(diff).collect::<Result<_>>()?, Vec::new()))
    }

    pub fn from_plan(plan: &Plan, files: &dyn Files) -> Result<Self> {
        seed_protocol::limits::check_changed_files(plan.code_diffs().len())?;
        let changes = plan.code_diffs().iter().map(|diff| patched(diff, files)).collect::<Result<Vec<_>>>()?;
        let change = Self::new(changes.into_iter().flatten());
        crate::check::distinct_paths(&change)?;
        Ok(change)
    }
}

fn patched(diff: &CodeDiff, files: &dyn Files) -> Result<Option<FileChange>> {
    let path = files.locate(&diff.file_path)?;
    let name = files.name(&path);
    let old = files.read(&path)?;
    let mismatch = |problem: &str| Error::malformed(format!("The diff for {name} {problem}."));
    if diff.new_content_hash.is_none() && files.is_link(&diff.file_path) {
        return Err(mismatch("deletes a link"));
    }
    let before = match (&old, &diff.old_content_hash) {
        (None, None) => String::new(),
        (Some(_), None) => return Err(mismatch("creates a file that exists")),
        (None, Some(_)) => return Err(mismatch("changes a file that is missing")),
        (Some(old), Some(hash)) if old.hash() == hash => old.text.to_string(),
        // A backend that reads the file itself sees its byte order mark.
        (Some(old), Some(hash)) if ContentHash::of(&old.saved_text()) == *hash => old.saved_text(),
        (Some(_), Some(_)) => return Err(mismatch("has an old hash that does not match the file")),
    };
    let after = apply_exactly(&before, &diff.diff).map_err(|error| mismatch(&error.to_string()))?;
    let new = match &diff.new_content_hash {
        None if after.is_empty() || after == before => None,
        None => return Err(mismatch("deletes the file, yet leaves text in it")),
        Some(hash) if ContentHash::of(&after) != *hash => {
            return Err(mismatch("has a new hash that does not match the patched text"));
        }
        Some(_) => Some(Arc::new(match &old {
            Some(old) => Source::with_text(old, without_bom(&after)),
            None => files.create(&path, &after),
        })),
    };
    Ok(FileChange::between(old, new))
}

/// Why a diff cannot be applied. The message completes the sentence "The diff for a.py …".
#[derive(Debug, thiserror::Error)]
enum DiffError {
    #[error("is not a standard unified diff")]
    NotADiff,
    #[error("has a hunk that is out of place")]
    MisplacedHunk,
    #[error("does not match the file's text")]
    Mismatch,
}

fn apply_exactly(text: &str, diff: &str) -> Result<String, DiffError> {
    const HEADERS: [&str; 9] =
        ["--- ", "+++ ", "diff ", "index ", "Index: ", "====", "new file mode", "deleted file mode", "\n"];
    let old = raw_lines(text);
    let mut lines = raw_lines(diff).into_iter().peekable();
    while lines.next_if(|line| HEADERS.iter().any(|header| line.starts_with(header))).is_some() {}
    let mut out = String::with_capacity(text.len());
    let mut next = 0;
    while let Some(line) = lines.next() {
        let (start, (mut old_left, mut new_left)) = HunkHeader::parse(line)
            .and_then(|header| header.old_start.zip(header.counts))
            .ok_or(DiffError::NotADiff)?;
        let start = start.saturating_sub(usize::from(old_left > 0));
        out.extend(old.get(next..start).ok_or(DiffError::MisplacedHunk)?.iter().copied());
        next = start;
        while old_left > 0 || new_left > 0 {
            let (sign, content) = lines.next().and_then(|line| line.split_at_checked(1)).ok_or(DiffError::NotADiff)?;
            let content = content.strip_suffix('\n').unwrap_or(content);
            let ending = if lines.next_if(|line| line.starts_with('\\')).is_some() { "" } else { "\n" };
            if !matches!(sign, " " | "-" | "+") {
                return Err(DiffError::NotADiff);
            }
            if sign != "+" {
                if old.get(next).and_then(|line| line.strip_prefix(content)) != Some(ending) {
                    return Err(DiffError::Mismatch);
                }
                next += 1;
                old_left = old_left.checked_sub(1).ok_or(DiffError::NotADiff)?;
            }
            if sign != "-" {
                out.extend([content, ending]);
                new_left = new_left.checked_sub(1).ok_or(DiffError::NotADiff)?;
            }
        }
    }
    out.extend(old[next..].iter().copied());
    Ok(out)
}
