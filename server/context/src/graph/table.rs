//! The names that one scope binds.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use seed_grammars::{Import, Role};

use super::binding::Binding;
use super::site::Site;

/// The roles of the nodes that open a scope.
pub(super) const SCOPES: &[Role] = &[
    Role::Function,
    Role::Class,
    Role::Alias,
    Role::Namespace,
    Role::Extension,
    Role::Lambda,
    Role::Block,
    Role::Record,
];

#[derive(Default)]
pub(super) struct Table<'a> {
    names: FxHashMap<String, Vec<Rc<Binding<'a>>>>,
    /// In source order. A destructuring parameter is represented by its first name.
    pub(super) parameters: Vec<Rc<Binding<'a>>>,
    pub(super) type_variables: Vec<Rc<Binding<'a>>>,
    /// Imports of every name in a module, including `export *` and `#include`.
    pub(super) stars: Vec<(Site<'a>, Import)>,
    pub(super) reexports: Vec<Rc<Binding<'a>>>,
    /// Methods that are written outside their class, each with the name of the class.
    pub(super) detached_methods: Vec<(&'a str, Rc<Binding<'a>>)>,
    pub(super) extensions: Vec<Site<'a>>,
}

impl<'a> Table<'a> {
    pub(super) fn get(&self, name: &str) -> &[Rc<Binding<'a>>] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    pub(super) fn insert(&mut self, name: String, binding: Rc<Binding<'a>>) {
        self.names.entry(name).or_default().push(binding);
    }

    /// The definitions of `class.name` that are written outside the class.
    pub(super) fn methods_of(&self, class: &str, name: &str) -> Vec<Rc<Binding<'a>>> {
        let methods = self.detached_methods.iter().filter(|(owner, method)| *owner == class && method.name() == name);
        methods.map(|(_, method)| method.clone()).collect()
    }
}
