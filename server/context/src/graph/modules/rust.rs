//! Rust's module tree, read from the file layout.

use std::path::{Path, PathBuf};

use seed_grammars::{Family, Role};

use crate::graph::resolver::{Env, Resolver, Site, Value, Values};
use crate::graph::table::Binding;

const FOLDER_FILES: [&str; 3] = ["mod.rs", "lib.rs", "main.rs"];

/// The folder that holds a file's child modules.
fn children_of(file: &Path) -> PathBuf {
    let owns_folder = FOLDER_FILES.iter().any(|name| file.ends_with(name));
    if owns_folder { file.parent().unwrap_or(file).to_owned() } else { file.with_extension("") }
}

impl<'a> Resolver<'a> {
    pub(super) fn rust_path(&self, at: Site<'a>, path: &str) -> Values<'a> {
        let mut segments = path.split("::").map(str::trim).filter(|segment| !segment.is_empty());
        let own = || Some(at.ancestors().find(|site| site.fact(&[Role::Namespace]).is_some()).unwrap_or(at.root()));
        let modules = |module: Option<Site<'a>>| module.map(Value::Module).into_iter().collect::<Values<'a>>();
        let first = match segments.next() {
            Some("self") => modules(own()),
            Some("super") => modules(own().and_then(|module| self.parent_module(module))),
            Some("crate") => {
                modules(std::iter::successors(Some(at.root()), |module| self.parent_module(*module)).take(32).last())
            }
            Some("std" | "core" | "alloc") | None => Vec::new(),
            Some(name) => {
                let local = self.values_of(&self.lookup(at, name), &Env::default());
                if local.is_empty() { self.workspace_crate(at, name).into_iter().collect() } else { local }
            }
        };
        segments.fold(first, |values, segment| match (segment, values.first()) {
            ("super", Some(Value::Module(module))) => modules(self.parent_module(*module)),
            _ => self.values_of(&self.members(&values, segment, at), &Env::default()),
        })
    }

    fn parent_module(&self, module: Site<'a>) -> Option<Site<'a>> {
        if module.node != module.parsed.root {
            return module
                .ancestors()
                .find(|site| site.fact(&[Role::Namespace]).is_some() || site.node == site.parsed.root);
        }
        if ["lib.rs", "main.rs"].iter().any(|name| module.file.path.ends_with(name)) {
            return None;
        }
        let own = children_of(&module.file.path);
        let (folder, declaration) = (own.parent()?, format!("mod {}", own.file_name()?.to_str()?));
        let candidates = FOLDER_FILES.iter().map(|name| folder.join(name)).chain([folder.with_added_extension("rs")]);
        candidates
            .filter_map(|path| self.source(&path))
            .find(|file| seed_edit::words::mentions(&file.text, &declaration))
            .and_then(Site::root_of)
    }

    /// The file of `mod name;`.
    pub(super) fn rust_module_file(&self, declaration: &Binding<'a>) -> Option<Value<'a>> {
        let (site, name) = (declaration.site, declaration.name());
        let folders = [children_of(&site.file.path), site.folder().to_owned()];
        let mut files = folders
            .into_iter()
            .flat_map(|folder| [folder.join(format!("{name}.rs")), folder.join(name).join("mod.rs")]);
        files.find_map(|path| self.root(&path)).map(Value::Module)
    }

    /// A library in this repository, by the name that code uses for it.
    pub(super) fn workspace_crate(&self, at: Site<'a>, name: &str) -> Option<Value<'a>> {
        let is_path_start = at.node.kind() != "identifier" || at.parsed.text[at.node.end_byte()..].starts_with("::");
        if !is_path_start || !name.starts_with(char::is_lowercase) || matches!(name, "std" | "core" | "alloc") {
            return None;
        }
        let is_named = |library: &&Path| {
            let manifest = library.ancestors().nth(2).and_then(|package| self.source(&package.join("Cargo.toml")));
            let declared = manifest.and_then(|manifest| {
                manifest.text.lines().find_map(|line| line.strip_prefix("name")?.split('"').nth(1))
            });
            declared.is_some_and(|declared| declared.replace('-', "_") == name)
        };
        let library =
            self.snapshot.source_files(Family::Rust).filter(|path| path.ends_with("src/lib.rs")).find(is_named)?;
        self.root(library).map(Value::Module)
    }
}
