//! Import statements as values. Where they lead is for the `context` crate.

mod read;

use crate::Family;

/// One name that an import brings in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    pub module: String,
    pub item: Item,
    /// The name that it binds, or is exported under. Empty where there is none.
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

    /// What the source says is imported: a module, or a path to an item where the language writes one.
    pub fn as_written(&self, family: Family) -> String {
        match (family, &self.item) {
            (Family::Rust, Item::Named(name)) if self.module.is_empty() => name.clone(),
            (Family::Rust, Item::Named(name)) => format!("{}::{name}", self.module),
            (Family::Java, Item::Named(name)) => format!("{}.{name}", self.module),
            _ => self.module.clone(),
        }
    }

    /// One statement for each module, where the language allows that.
    pub fn write(family: Family, imports: &[Self], style: ImportStyle) -> Vec<String> {
        let can_share = |import: &Self| match &import.item {
            Item::Named(name) => family == Family::Python || (family == Family::Ecma && name != "default"),
            _ => false,
        };
        let mut groups: Vec<Vec<&Self>> = Vec::new();
        for import in imports {
            let joins =
                |group: &&mut Vec<&Self>| can_share(import) && can_share(group[0]) && group[0].module == import.module;
            match groups.iter_mut().find(joins) {
                Some(group) => group.push(import),
                None => groups.push(vec![import]),
            }
        }
        groups.iter().map(|group| statement(family, group, style)).collect()
    }
}

fn statement(family: Family, group: &[&Import], style: ImportStyle) -> String {
    let Import { module, item, local, .. } = group[0];
    let names = |renamed: &str| {
        let names = group.iter().map(|import| match &import.item {
            Item::Named(name) if *name != import.local => format!("{name}{renamed}{}", import.local),
            Item::Named(name) => name.clone(),
            _ => "*".into(),
        });
        names.collect::<Vec<_>>().join(", ")
    };
    match (family, item) {
        (Family::Python, Item::Package) => format!("import {module}"),
        (Family::Python, Item::Module) => format!("import {module} as {local}"),
        (Family::Python, _) => format!("from {module} import {}", names(" as ")),
        (Family::Ecma, _) => {
            let quote = if style.single_quotes { '\'' } else { '"' };
            let from = format!("{quote}{}{quote}", module.replace(quote, &format!("\\{quote}")));
            let is_default = *item == Item::Named("default".into());
            let statement = match item {
                Item::Effect | Item::Star => format!("import {from}"),
                Item::Named(_) if style.commonjs && !is_default => {
                    format!("const {{ {} }} = require({from})", names(": "))
                }
                _ if style.commonjs => format!("const {local} = require({from})"),
                _ if is_default => format!("import {local} from {from}"),
                Item::Named(_) => format!("import {{ {} }} from {from}", names(" as ")),
                _ => format!("import * as {local} from {from}"),
            };
            statement + if style.no_semicolons { "" } else { ";" }
        }
        (Family::Rust, _) if module.is_empty() => format!("use {};", names(" as ")),
        (Family::Rust, _) => format!("use {module}::{};", names(" as ")),
        (Family::Go, _) if local == go_package(module) => format!("import \"{module}\""),
        (Family::Go, _) => format!("import {} \"{module}\"", if *item == Item::Star { "." } else { local }),
        (Family::Java, _) => {
            let from_class = module.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase));
            format!("import {}{module}.{};", if from_class { "static " } else { "" }, names(""))
        }
        (Family::C, Item::Effect) => format!("#include <{module}>"),
        (Family::C, _) => format!("#include \"{module}\""),
    }
}

/// The name that a Go package usually has, given its path.
fn go_package(path: &str) -> &str {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    last.split('.').next().unwrap_or(last).trim_start_matches("go-")
}
