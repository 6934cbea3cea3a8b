//! Follows imports to the modules and names that they bring in.

use std::collections::{HashSet, VecDeque};

use seed_edit::words::mentions;
use seed_grammars::{Import, Item};

use super::binding::Binding;
use super::resolver::{Question, Resolver};
use super::site::Site;
use super::value::{Symbol, Value, Values};

/// The most files to search for one name through star imports and includes.
const MAX_STAR_FILES: usize = 2000;
/// Text that shows, without a parse, that a file may have a star import or an include.
const STAR_MARKERS: [&str; 4] = ["import *", "export *", "export type *", "include \""];

impl<'a> Resolver<'a> {
    /// The module that `module` names when it is written at `at`.
    pub(super) fn locate(&self, at: Site<'a>, module: &str) -> Values<'a> {
        let semantics = at.semantics();
        if semantics.module_paths_depend_on_scope() {
            return semantics.locate(self, at, module);
        }
        let key = (at.folder().to_owned(), at.family(), module.to_owned());
        if let Some(cached) = self.located.borrow().get(&key) {
            return cached.clone();
        }
        let found = semantics.locate(self, at, module);
        self.located.borrow_mut().insert(key, found.clone());
        found
    }

    pub(super) fn module_symbols(&self, at: Site<'a>, module: &str) -> Vec<Symbol<'a>> {
        self.locate(at, module).into_iter().map(Symbol::Anonymous).collect()
    }

    /// What an import's local name refers to.
    pub(super) fn imported(&self, at: Site<'a>, import: &Import) -> Vec<Symbol<'a>> {
        match &import.item {
            Item::Named(name) if import.module.is_empty() => self.module_symbols(at, name),
            Item::Named(name) => self.members(&self.locate(at, &import.module), name, at),
            Item::Module => at.semantics().import_whole_module(self, at, &import.module),
            Item::Package => self.module_symbols(at, &import.local),
            Item::Star | Item::Effect => Vec::new(),
        }
    }

    /// Replaces each import among `symbols` with what it refers to.
    pub(super) fn follow_imports(&self, symbols: Vec<Symbol<'a>>) -> Vec<Symbol<'a>> {
        let mut followed = Vec::new();
        for symbol in symbols {
            if let Some(binding) = symbol.binding()
                && let Some(import) = binding.import()
            {
                let question = Question::import(&import.local);
                followed.extend(self.guarded(binding.site.node, question, || self.imported(binding.site, import)));
            } else {
                followed.push(symbol);
            }
        }
        followed
    }

    pub(super) fn module_member(&self, module: Site<'a>, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let scope = if module.semantics().namespaces_span_files() { at.root() } else { module };
        self.follow_imports(self.top_level(scope, name, at))
    }

    /// Whether code at `at` can refer to a top-level binding.
    pub(super) fn is_visible(&self, binding: &Binding<'a>, at: Site<'a>) -> bool {
        binding.site.semantics().is_visible_from(binding, at)
    }

    /// Looks for a name in a scope's star imports and includes, transitively.
    pub(super) fn through_stars(&self, scope: Site<'a>, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let table = self.table(scope);
        if table.stars.is_empty() {
            return Vec::new();
        }
        self.guarded(scope.node, Question::StarImports, || {
            let mut stars: Vec<_> = table.stars.iter().filter(|(_, import)| !import.is_reexport).collect();
            if scope.semantics().last_star_import_wins() {
                stars.reverse();
            }
            let modules = stars.into_iter().flat_map(|(site, import)| self.locate(*site, &import.module));
            self.search_modules(modules.collect(), name, at)
        })
    }

    /// Looks for a name in the `pending` modules and then in their star imports, breadth first.
    pub(super) fn search_modules(&self, mut pending: VecDeque<Value<'a>>, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let mut seen = HashSet::new();
        while seen.len() < MAX_STAR_FILES
            && let Some(module) = pending.pop_front()
        {
            let file = match &module {
                Value::Package(package) if package.semantics().modules_are_files() => {
                    package.semantics().module_file(self, &package.path)
                }
                _ => {
                    let found = self.members(std::slice::from_ref(&module), name, at);
                    if found.is_empty() { continue } else { return found }
                }
            };
            let Some(file) = file else { continue };
            if !seen.insert(&file.path) {
                continue;
            }
            // Most files behind a barrel have neither the name nor a star import, so skip parsing them.
            if !STAR_MARKERS.iter().any(|marker| file.text.contains(marker)) && !mentions(&file.text, name) {
                continue;
            }
            let Some(root) = Site::root_of(file) else { continue };
            if !root.semantics().star_import_includes(self, root, name) {
                continue;
            }
            let found = root.semantics().own_export(self, root, name, at);
            if !found.is_empty() {
                return found;
            }
            pending.extend(self.table(root).stars.iter().flat_map(|(site, import)| self.locate(*site, &import.module)));
        }
        Vec::new()
    }
}
