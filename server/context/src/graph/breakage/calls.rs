//! Finds the uses of a definition whose interface a change alters.

use seed_edit::check::{InterfaceChange, interface_changes};
use seed_edit::words::is_word_char;
use seed_edit::{Change, FileChange};
use seed_grammars::{Definition, Parsed};
use seed_workspace::Snapshot;

use super::broken_use::BrokenUse;
use super::signature::Signature;
use crate::graph::references::Reference;
use crate::graph::resolver::Resolver;

/// Every caller matters here, so the budget is far larger than for a prompt.
const PARSE_BUDGET: usize = 4 << 20;
const MAX_CHANGES_IN_FILE: usize = 10;

/// The uses that do not fit the new interface, and that the change did not rewrite.
pub(super) fn outdated_uses(before: &Resolver<'_>, after: &Snapshot, change: &Change) -> Vec<BrokenUse> {
    let mut broken = Vec::new();
    for file in &change.files {
        let FileChange::Edit { old, new } = file else { continue };
        for changed in interface_changes(old, new).iter().take(MAX_CHANGES_IN_FILE) {
            let (InterfaceChange::Removed(name)
            | InterfaceChange::Signature(name)
            | InterfaceChange::DroppedExport(name)) = changed
            else {
                continue;
            };
            let (Some(old_root), Some(new_file)) = (before.root(&old.path), new.parsed()) else { continue };
            let Some(old_definition) = last_definition(&old_root.parsed, name) else { continue };
            let new_signature = last_definition(&new_file, name).map(|found| Signature::of(&new_file, &found));
            before.find_uses(old_root, &old_definition, PARSE_BUDGET, &mut |Reference { site, call }| {
                let still_fits = match (changed, &new_signature) {
                    (InterfaceChange::DroppedExport(_), _) => site.file.path == old.path,
                    (_, Some(new_signature)) => call.is_none_or(|call| {
                        new_signature.accepts(call, &Signature::of(&old_root.parsed, &old_definition))
                    }),
                    (_, None) => false,
                };
                // A use that the change rewrote is assumed to be fixed.
                let written = call.unwrap_or(site).text();
                let is_unchanged = after.get(&site.file.path).is_some_and(|file| contains_use(&file.text, written));
                if is_unchanged && !still_fits {
                    broken.push(BrokenUse::at(site));
                }
            });
        }
    }
    broken
}

/// `name` is a dotted path, such as `Cart.total`.
fn last_definition<'t>(file: &Parsed<'t>, name: &str) -> Option<Definition<'t>> {
    file.definitions().into_iter().rfind(|(path, _)| path.join(".") == name).map(|(_, definition)| definition)
}

/// Whether `text` has `written` as whole words, other than in a definition.
fn contains_use(text: &str, written: &str) -> bool {
    text.match_indices(written).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + written.len()..]);
        !before.ends_with(is_word_char) && !after.starts_with(is_word_char) && !before.ends_with("def ")
    })
}
