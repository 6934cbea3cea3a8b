//! Where imports lead. This is the one part of resolving that each language does its own way.

mod c;
mod ecma;
mod packages;
mod python;
mod rust;

use std::collections::{HashSet, VecDeque};
use std::path::Path;

use seed_edit::words::mentions;
use seed_grammars::{Family, Import, Item};

pub(crate) use self::ecma::exported_names;
use super::resolver::{Resolver, Site, Symbol, Value, Values};
use super::table::Binding;

/// The most files that one name is looked for in, through star imports and includes.
const MAX_STARS: usize = 2000;

impl<'a> Resolver<'a> {
    /// The module that a place means by a name.
    pub(super) fn locate(&self, at: Site<'a>, module: &str) -> Values<'a> {
        if at.family() == Family::Rust {
            return self.rust_path(at, module);
        }
        let key = (at.folder().to_owned(), format!("{:?} {module}", at.family()));
        if let Some(known) = self.located.borrow().get(&key) {
            return known.clone();
        }
        let found = match at.family() {
            Family::Python => self.python_module(at, module),
            Family::Ecma => self.ecma_module(at, module),
            Family::Go => self.go_package(at, module),
            Family::Java => self.java_path(at, module),
            Family::C | Family::Rust => self.included_file(at, module),
        };
        self.located.borrow_mut().insert(key, found.clone());
        found
    }

    pub(super) fn imported(&self, at: Site<'a>, import: &Import) -> Vec<Symbol<'a>> {
        let modules = |module: &str| self.locate(at, module).into_iter().map(Symbol::Anonymous).collect::<Vec<_>>();
        match &import.item {
            Item::Named(name) if import.module.is_empty() => modules(name),
            Item::Named(name) => self.members(&self.locate(at, &import.module), name, at),
            Item::Module if at.node.kind().ends_with("declaration") && at.family() == Family::Ecma => {
                self.required(at, &import.module)
            }
            Item::Module => modules(&import.module),
            Item::Package => modules(&import.local),
            Item::Star | Item::Effect => Vec::new(),
        }
    }

    pub(super) fn module_member(&self, module: Site<'a>, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let found = match module.family() {
            Family::C => self.namespace_member(name, at),
            _ => self.top_level(module, name, at),
        };
        found.into_iter().flat_map(|symbol| self.followed(symbol)).collect()
    }

    pub(super) fn package_member(&self, family: Family, path: &Path, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        match family {
            Family::Python => self.python_member(path, name, at),
            Family::Ecma => self.ecma_export(path, name, at),
            Family::Java => self.java_class(path, name),
            Family::Go | Family::Rust | Family::C => self.go_member(path, name, at),
        }
    }

    /// Names that are visible with no import, as the rest of a Go or Java package is.
    pub(super) fn ambient(&self, at: Site<'a>, name: &str) -> Vec<Symbol<'a>> {
        match at.family() {
            Family::Go if !at.parsed.language.is_builtin(name) => self.go_member(at.folder(), name, at),
            Family::Java => self.java_sibling(at, name),
            Family::Rust => self.workspace_crate(at, name).map(Symbol::Anonymous).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn namespace(&self, binding: &Binding<'a>) -> Values<'a> {
        let has_body = binding.part(seed_grammars::Part::Body).is_some();
        if has_body { vec![Value::Module(binding.site)] } else { self.rust_module_file(binding).into_iter().collect() }
    }

    /// A name that a scope's star imports or includes bring in, however long their chain.
    pub(super) fn through_stars(&self, scope: Site<'a>, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let table = self.table(scope);
        if table.stars.is_empty() {
            return Vec::new();
        }
        let targets = |(site, import): &(Site<'a>, Import)| self.locate(*site, &import.module);
        self.guarded(scope.node, 5, || {
            // In Python the last star import wins.
            let mut stars: Vec<_> = table.stars.iter().filter(|(_, import)| !import.is_reexport).collect();
            if scope.family() == Family::Python {
                stars.reverse();
            }
            self.search_stars(stars.into_iter().flat_map(targets).collect(), name, at)
        })
    }

    fn search_stars(&self, mut pending: VecDeque<Value<'a>>, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let mut seen = HashSet::new();
        while let Some(module) = pending.pop_front().filter(|_| seen.len() < MAX_STARS) {
            let file = match &module {
                Value::Package(Family::Python, path) => self.python_file(path),
                Value::Package(Family::Ecma | Family::C, path) => self.source(path),
                _ => {
                    let found = self.members(std::slice::from_ref(&module), name, at);
                    if found.is_empty() { continue } else { return found }
                }
            };
            let Some(file) = file.filter(|file| seen.insert(&file.path)) else { continue };
            // Most files behind a barrel neither have the name nor pass any on, and need no parse.
            let passes_on =
                ["import *", "export *", "export type *", "include \""].iter().any(|star| file.text.contains(star));
            let Some(root) = (passes_on || mentions(&file.text, name)).then(|| Site::root_of(file)).flatten() else {
                continue;
            };
            if root.family() == Family::Python && !self.is_public(root, name) {
                continue;
            }
            let table = self.table(root);
            let found = match root.family() {
                Family::Ecma => self.own_export(root, name),
                _ if table.get(name).iter().any(|binding| self.is_in_reach(binding, at)) => {
                    self.top_level(root, name, at)
                }
                _ => Vec::new(),
            };
            if !found.is_empty() {
                return found;
            }
            pending.extend(table.stars.iter().flat_map(|(site, import)| self.locate(*site, &import.module)));
        }
        Vec::new()
    }
}
