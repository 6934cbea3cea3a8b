//! Keeps a file's line endings when its text is replaced.

use crate::diff::hunks;
use crate::lines::{Lines, Splice};

/// `new` with the line endings of `old`, even if they are mixed or the last line has none.
pub fn with_endings_of(old: &str, new: &str) -> String {
    if [old, new].iter().all(|text| text.ends_with('\n') && !text.contains('\r')) {
        return new.to_owned();
    }
    let old = Lines::new(old);
    let new: Vec<&str> = new.lines().collect();
    let splices = hunks(&old.iter().collect::<Vec<_>>(), &new)
        .into_iter()
        .map(|hunk| Splice { old: hunk.old, new: new[hunk.new].iter().map(ToString::to_string).collect() });
    old.splice(&splices.collect::<Vec<_>>(), None)
}
