//! A Python module is a path without its extension.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use seed_edit::Source;
use seed_edit::words::mentions;
use seed_grammars::{Family, Part};

use crate::graph::resolver::{Resolver, Site, Symbol, Value, Values};

impl<'a> Resolver<'a> {
    pub(in crate::graph) fn python_file(&self, module: &Path) -> Option<&'a Arc<Source>> {
        let candidates =
            [module.join("__init__.py"), module.with_added_extension("py"), module.with_added_extension("pyi")];
        candidates.iter().find_map(|path| self.source(path))
    }

    fn python_package(&self, path: PathBuf) -> Option<Value<'a>> {
        (self.python_file(&path).is_some() || path.is_dir()).then(|| Value::Package(Family::Python, path.into()))
    }

    pub(super) fn python_module(&self, at: Site<'a>, module: &str) -> Values<'a> {
        let dotted = module.trim_start_matches('.');
        let under = |base: &Path| {
            dotted.split('.').filter(|part| !part.is_empty()).fold(base.to_owned(), |path, part| path.join(part))
        };
        if let Some(up) = (module.len() - dotted.len()).checked_sub(1) {
            return at
                .folder()
                .ancestors()
                .nth(up)
                .and_then(|base| self.python_package(under(base)))
                .into_iter()
                .collect();
        }
        // A folder that is itself a package is not on the path: `import json` beside a `json.py` there means the library.
        let root = self.snapshot.root();
        let outside_packages = at
            .folder()
            .ancestors()
            .take_while(|folder| folder.starts_with(root))
            .filter(|folder| *folder == root || self.source(&folder.join("__init__.py")).is_none());
        let mut bases: Vec<PathBuf> =
            outside_packages.flat_map(|folder| [folder.to_owned(), folder.join("src"), folder.join("lib")]).collect();
        // The root may be the package itself.
        bases.extend(
            root.parent()
                .filter(|_| root.file_name().is_some_and(|name| dotted.split('.').next() == name.to_str()))
                .map(Path::to_owned),
        );
        let mut paths = bases.iter().map(|base| under(base));
        let found =
            paths.clone().find(|path| self.python_file(path).is_some()).or_else(|| paths.find(|path| path.is_dir()));
        found
            .or_else(|| self.sibling_project(dotted).map(|base| under(&base)))
            .and_then(|path| self.python_package(path))
            .into_iter()
            .collect()
    }

    /// In a monorepo, the folder from which another project's package is imported.
    fn sibling_project(&self, dotted: &str) -> Option<PathBuf> {
        let top = dotted.split('.').next()?;
        let groups = ["packages", "libs", "apps", "services"].map(|group| self.snapshot.root().join(group));
        let projects =
            groups.iter().filter_map(|group| group.read_dir().ok()).flatten().flatten().map(|entry| entry.path());
        let bases = projects
            .filter(|project| project.join("pyproject.toml").exists())
            .flat_map(|project| [project.join("src"), project]);
        let mut found = bases.filter(|base| base.join(top).join("__init__.py").exists());
        found.next().filter(|_| found.next().is_none())
    }

    pub(super) fn python_member(&self, module: &Path, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let file = self.python_file(module).filter(|file| mentions(&file.text, name) || file.text.contains("import *"));
        let own = file.and_then(Site::root_of).map(|root| self.module_member(root, name, at)).unwrap_or_default();
        if own.is_empty() {
            self.python_package(module.join(name)).map(Symbol::Anonymous).into_iter().collect()
        } else {
            own
        }
    }

    /// Whether `import *` takes a name from a file.
    pub(super) fn is_public(&self, root: Site<'a>, name: &str) -> bool {
        let listed = self.table(root).get("__all__").first().and_then(|all| all.part(Part::Value));
        match listed.filter(|list| {
            matches!(list.node.kind(), "list" | "tuple") && root.parsed.text.matches("__all__").count() == 1
        }) {
            Some(list) => mentions(list.text(), name),
            None => !name.starts_with('_'),
        }
    }
}
