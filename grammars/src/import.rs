//! Import statements as values. The `context` crate finds the files that they refer to.

/// One name that an import brings in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    pub module: String,
    pub item: Item,
    /// The name that the import binds, or is exported under. Empty if there is no such name.
    pub local: String,
    /// As in `export … from`, which binds nothing in this file.
    pub is_reexport: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Item {
    Named(String),
    /// The module itself.
    Module,
    /// The first part of a dotted module, as in Python's `import a.b`.
    Package,
    /// Every name.
    Star,
    /// No name that can be known.
    Effect,
}

/// How a JavaScript file writes its imports.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ImportStyle {
    pub single_quotes: bool,
    pub no_semicolons: bool,
    pub commonjs: bool,
}

impl Import {
    pub fn new(module: &str, item: Item, local: &str) -> Self {
        Self { module: module.into(), item, local: local.into(), is_reexport: false }
    }

    pub fn named(module: &str, name: &str) -> Self {
        Self::new(module, Item::Named(name.into()), name)
    }
}
