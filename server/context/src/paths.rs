//! Helpers for paths.

use std::path::Path;

/// The number of steps up and down the folder tree from one file to another.
pub(crate) fn distance(a: &Path, b: &Path) -> usize {
    let shared = a.components().zip(b.components()).take_while(|(a, b)| a == b).count();
    a.components().count() + b.components().count() - 2 * shared
}
