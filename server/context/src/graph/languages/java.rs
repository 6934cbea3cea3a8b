//! Java. A package is one or more folders, and a class is in the file of its name.

use std::path::{Path, PathBuf};

use seed_grammars::NodeExt;

use super::modules::Modules;
use super::semantics::Semantics;
use crate::graph::resolver::Resolver;
use crate::graph::site::Site;
use crate::graph::value::{Env, Package, Symbol, Value, Values};

pub(super) struct Java;

impl Modules for Java {
    /// `dotted` names a package, or a class in a package.
    fn locate<'a>(&self, resolver: &Resolver<'a>, at: Site<'a>, dotted: &str) -> Values<'a> {
        let (classes, packages): (Vec<&str>, Vec<&str>) = dotted.split('.').partition(|part| is_class_name(part));
        let suffix: PathBuf = packages.iter().collect();
        let files = resolver.snapshot.source_files(at.family());
        let mut folders: Vec<&Path> =
            files.filter_map(Path::parent).filter(|folder| folder.ends_with(&suffix)).collect();
        folders.sort_unstable();
        folders.dedup();
        let mut values: Values<'a> =
            folders.into_iter().map(|folder| Value::Package(Package::new(at.family(), folder))).collect();
        for class in classes {
            values = resolver.member_values(&values, class, at, &Env::default());
        }
        values
    }

    fn package_member<'a>(
        &self,
        resolver: &Resolver<'a>,
        package: &Package,
        name: &str,
        _at: Site<'a>,
    ) -> Vec<Symbol<'a>> {
        class_in_folder(resolver, &package.path, name)
    }

    fn implicit_import<'a>(&self, resolver: &Resolver<'a>, at: Site<'a>, name: &str) -> Vec<Symbol<'a>> {
        let in_same_folder = class_in_folder(resolver, at.folder(), name);
        if !in_same_folder.is_empty() || !is_class_name(name) {
            return in_same_folder;
        }
        // A test shares a package with the code that it tests, but is in another source tree.
        let declaration = at.parsed.root.named().into_iter().find(|node| node.kind() == "package_declaration");
        let Some(package) = declaration.and_then(|declaration| declaration.named().pop()) else { return Vec::new() };
        resolver.members(&resolver.locate(at, at.at(package).text()), name, at)
    }
}

impl Semantics for Java {}

fn is_class_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn class_in_folder<'a>(resolver: &Resolver<'a>, folder: &Path, name: &str) -> Vec<Symbol<'a>> {
    if !is_class_name(name) {
        return Vec::new();
    }
    let Some(file) = resolver.root(&folder.join(format!("{name}.java"))) else { return Vec::new() };
    resolver.table(file).get(name).iter().map(Symbol::of).collect()
}
