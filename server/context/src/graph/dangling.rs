//! Imports and uses of what a change takes away: a constant, a function, or a whole file.

use std::collections::{BTreeSet, HashSet};

use seed_edit::words::{mentions, positions, words};
use seed_edit::{Change, FileChange, text_edits};
use seed_grammars::{Import, Item};

use super::breakage::{BrokenUse, is_inside_function};
use super::callers::reference_at;
use super::resolver::{Resolver, Site};

const MAX_NAMES: usize = 200;
const MAX_FILES: usize = 500;
const MAX_PLACES_IN_FILE: usize = 60;

/// The places that led somewhere before the change, and lead nowhere after it.
pub(super) fn dangling_uses<'a>(was: &Resolver<'a>, is: &Resolver<'a>, change: &Change) -> Vec<BrokenUse> {
    let mut broken = Vec::new();
    for file in &change.files {
        let Some(family) = file.before().and_then(|old| old.language).map(|language| language.family()) else {
            continue;
        };
        for name in names_taken_away(was, is, file).iter().take(MAX_NAMES) {
            // In Go and Java a name may move to another file of its package, and need no import.
            let mut new_files = change.files.iter().filter_map(|file| is.root(&file.after()?.path));
            let has_moved = new_files.any(|new| !is.table(new).get(name).is_empty());
            let others = was.snapshot.files_mentioning(family, name).into_iter();
            for path in others.filter(|path| *path != file.subject().path).take(MAX_FILES) {
                let Some((before, after)) = was.root(path).zip(is.root(path)) else { continue };
                let led_somewhere = was.uses_of(before, name, has_moved).into_iter().filter(|(_, leads)| *leads);
                let lines: HashSet<_> = led_somewhere.map(|(place, _)| place.text().to_owned()).collect();
                let lead_nowhere = is.uses_of(after, name, has_moved).into_iter().filter(|(_, leads)| !leads);
                broken.extend(lead_nowhere.map(|(place, _)| place).filter(|place| lines.contains(place.text())));
            }
        }
    }
    broken
}

/// The top-level names that a file loses, and its module's name if the file itself goes.
fn names_taken_away<'a>(was: &Resolver<'a>, is: &Resolver<'a>, file: &FileChange) -> BTreeSet<String> {
    let Some(old) = was.root(&file.subject().path) else { return BTreeSet::new() };
    let Some(new) = is.root(&file.subject().path) else {
        let path = &old.file.path;
        let parts = [path.file_stem(), path.parent().and_then(|folder| folder.file_name())];
        let modules = parts.into_iter().filter_map(|part| words(part?.to_str()?).last());
        return was.table(old).names().chain(modules).map(String::from).collect();
    };
    // A long file's table takes a while, and an edit inside a function cannot change it.
    if text_edits(old.parsed.text, new.parsed.text).iter().all(|edit| is_inside_function(old, &edit.range)) {
        return BTreeSet::new();
    }
    let (old_names, new_names) = (was.table(old), is.table(new));
    old_names.names().filter(|name| new_names.get(name).is_empty()).map(String::from).collect()
}

impl<'a> Resolver<'a> {
    /// Each import of a name in a file and, unless `only_imports`, each other use, with whether it leads anywhere.
    fn uses_of(&self, file: Site<'a>, name: &str, only_imports: bool) -> Vec<(BrokenUse, bool)> {
        let mut uses = Vec::new();
        for (node, imports) in file.parsed.import_statements() {
            let site = file.at(node);
            let is_about_name = |import: &&Import| {
                mentions(&import.module, name) || matches!(&import.item, Item::Named(item) if item == name)
            };
            let leads_somewhere = |import: &Import| {
                self.refuel();
                match import.item {
                    Item::Named(_) => !self.imported(site, import).is_empty(),
                    _ => !self.locate(site, &import.module).is_empty(),
                }
            };
            if imports.iter().any(|import| is_about_name(&import)) {
                uses.push((BrokenUse::at(site), imports.iter().filter(is_about_name).all(leads_somewhere)));
            }
        }
        if !only_imports {
            let references = positions(file.parsed.text, name).filter_map(|at| reference_at(file, at, name.len()));
            for reference in references.take(MAX_PLACES_IN_FILE) {
                uses.push((BrokenUse::at(reference.site), !self.targets(&reference).is_empty()));
            }
        }
        uses
    }
}
