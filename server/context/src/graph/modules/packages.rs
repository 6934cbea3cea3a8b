//! Go and Java, where a package is a folder.

use std::path::{Path, PathBuf};

use seed_edit::words::mentions;
use seed_grammars::{Family, NodeExt, Role};

use crate::graph::resolver::{Env, Resolver, Site, Symbol, Value, Values};

impl<'a> Resolver<'a> {
    pub(super) fn go_package(&self, at: Site<'a>, path: &str) -> Values<'a> {
        let inside = |folder: &Path| {
            let manifest = self.source(&folder.join("go.mod"))?;
            let module = manifest.text.lines().find_map(|line| line.strip_prefix("module "))?.trim().trim_matches('"');
            let rest = path.strip_prefix(module).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(folder.join(rest.trim_start_matches('/')))
        };
        at.folder()
            .ancestors()
            .find_map(inside)
            .map(|folder| Value::Package(Family::Go, folder.into()))
            .into_iter()
            .collect()
    }

    /// The files of a Go package that have a name in them. Only a test sees the tests.
    pub(in crate::graph) fn package_files(&self, folder: &Path, name: &str, at: Site<'a>) -> Vec<Site<'a>> {
        let is_test = |path: &Path| path.to_string_lossy().ends_with("_test.go");
        let paths = self
            .snapshot
            .source_files(Family::Go)
            .filter(|path| path.parent() == Some(folder) && (!is_test(path) || is_test(&at.file.path)));
        paths
            .filter_map(|path| self.source(path))
            .filter(|file| mentions(&file.text, name))
            .filter_map(Site::root_of)
            .collect()
    }

    pub(super) fn go_member(&self, folder: &Path, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let declared =
            self.package_files(folder, name, at).into_iter().flat_map(|file| self.table(file).get(name).to_vec());
        declared.filter(|binding| binding.role() != Role::Import).map(|binding| Symbol::of(&binding)).collect()
    }

    /// The folders of a package, or a class inside one.
    pub(super) fn java_path(&self, at: Site<'a>, dotted: &str) -> Values<'a> {
        let (classes, packages): (Vec<&str>, Vec<&str>) =
            dotted.split('.').partition(|part| part.starts_with(char::is_uppercase));
        let suffix: PathBuf = packages.iter().collect();
        let mut folders: Vec<&Path> = self
            .snapshot
            .source_files(Family::Java)
            .filter_map(Path::parent)
            .filter(|folder| folder.ends_with(&suffix))
            .collect();
        folders.sort_unstable();
        folders.dedup();
        let packages = folders.into_iter().map(|folder| Value::Package(Family::Java, folder.into())).collect();
        classes.into_iter().fold(packages, |values: Values<'a>, class| {
            self.values_of(&self.members(&values, class, at), &Env::default())
        })
    }

    pub(super) fn java_class(&self, folder: &Path, name: &str) -> Vec<Symbol<'a>> {
        let file =
            name.starts_with(char::is_uppercase).then(|| self.root(&folder.join(format!("{name}.java")))).flatten();
        file.map(|file| self.table(file).get(name).iter().map(Symbol::of).collect()).unwrap_or_default()
    }

    /// A class of the same package, which for a test is in another tree.
    pub(super) fn java_sibling(&self, at: Site<'a>, name: &str) -> Vec<Symbol<'a>> {
        let beside = self.java_class(at.folder(), name);
        let line = at.parsed.root.named().into_iter().find(|node| node.kind() == "package_declaration");
        match line
            .and_then(|line| line.named().pop())
            .filter(|_| beside.is_empty() && name.starts_with(char::is_uppercase))
        {
            Some(package) => self.members(&self.locate(at, at.at(package).text()), name, at),
            None => beside,
        }
    }
}
