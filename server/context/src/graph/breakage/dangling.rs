//! Finds the imports and uses of a constant, a function or a file that a change removes.

use std::collections::{BTreeSet, HashSet};

use seed_edit::words::{mentions, words};
use seed_edit::{Change, FileChange, text_edits};
use seed_grammars::{Import, Item};

use super::broken_use::BrokenUse;
use super::is_inside_function;
use crate::graph::references::references_to;
use crate::graph::resolver::Resolver;
use crate::graph::site::Site;

const MAX_NAMES: usize = 200;
const MAX_FILES: usize = 500;

struct Use {
    place: BrokenUse,
    resolves: bool,
}

/// The uses that resolved before the change, and do not resolve after it.
pub(super) fn dangling_uses<'a>(before: &Resolver<'a>, after: &Resolver<'a>, change: &Change) -> Vec<BrokenUse> {
    let mut broken = Vec::new();
    for file in &change.files {
        let Some(language) = file.before().and_then(|old| old.language) else { continue };
        for name in removed_names(before, after, file).iter().take(MAX_NAMES) {
            // In Go and Java, a name that moves to another file of its package needs no import.
            let mut new_files = change.files.iter().filter_map(|file| after.root(&file.after()?.path));
            let has_moved = new_files.any(|new| !after.table(new).get(name).is_empty());
            let paths = before.snapshot.files_mentioning(language.family(), name).into_iter();
            for path in paths.filter(|path| *path != file.subject().path).take(MAX_FILES) {
                let (Some(old), Some(new)) = (before.root(path), after.root(path)) else { continue };
                let old_uses = before.uses_of(old, name, has_moved);
                let resolved_lines: HashSet<_> =
                    old_uses.iter().filter(|old| old.resolves).map(|old| old.place.text()).collect();
                for Use { place, resolves } in after.uses_of(new, name, has_moved) {
                    if !resolves && resolved_lines.contains(place.text()) {
                        broken.push(place);
                    }
                }
            }
        }
    }
    broken
}

/// The top-level names that a file loses. If the file is deleted, these include the name of its module.
fn removed_names<'a>(before: &Resolver<'a>, after: &Resolver<'a>, file: &FileChange) -> BTreeSet<String> {
    let Some(old) = before.root(&file.subject().path) else { return BTreeSet::new() };
    let Some(new) = after.root(&file.subject().path) else {
        let path = &old.file.path;
        let parts = [path.file_stem(), path.parent().and_then(|folder| folder.file_name())];
        let modules = parts.into_iter().filter_map(|part| words(part?.to_str()?).last());
        return before.table(old).names().chain(modules).map(String::from).collect();
    };
    // Building the table of a long file is slow, and an edit inside a function cannot change the table.
    if text_edits(old.parsed.text, new.parsed.text).iter().all(|edit| is_inside_function(old, &edit.range)) {
        return BTreeSet::new();
    }
    let (old_table, new_table) = (before.table(old), after.table(new));
    old_table.names().filter(|name| new_table.get(name).is_empty()).map(String::from).collect()
}

impl<'a> Resolver<'a> {
    /// The imports of `name` in a file and, unless `only_imports` is set, its other uses.
    fn uses_of(&self, file: Site<'a>, name: &str, only_imports: bool) -> Vec<Use> {
        let mut uses = Vec::new();
        for (node, mut imports) in file.parsed.import_statements() {
            imports.retain(|import| {
                mentions(&import.module, name) || matches!(&import.item, Item::Named(item) if item == name)
            });
            if !imports.is_empty() {
                let statement = file.at(node);
                let resolves = imports.iter().all(|import| self.import_resolves(statement, import));
                uses.push(Use { place: BrokenUse::at(statement), resolves });
            }
        }
        if !only_imports {
            for reference in references_to(file, name) {
                uses.push(Use { place: BrokenUse::at(reference.site), resolves: !self.targets(&reference).is_empty() });
            }
        }
        uses
    }

    fn import_resolves(&self, statement: Site<'a>, import: &Import) -> bool {
        self.refuel();
        match import.item {
            Item::Named(_) => !self.imported(statement, import).is_empty(),
            _ => !self.locate(statement, &import.module).is_empty(),
        }
    }
}
