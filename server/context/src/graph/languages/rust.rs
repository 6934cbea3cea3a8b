//! Rust. The module tree is read from the file layout.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use seed_edit::words::mentions;
use seed_grammars::{Part, Role};

use super::modules::Modules;
use super::semantics::{BuiltinCall, Semantics};
use crate::graph::binding::Binding;
use crate::graph::resolver::Resolver;
use crate::graph::site::Site;
use crate::graph::value::{Env, Symbol, Value, Values};

/// The files whose child modules are in the same folder.
const FOLDER_FILES: [&str; 3] = ["mod.rs", "lib.rs", "main.rs"];
const MAX_MODULE_DEPTH: usize = 32;
/// The most files to search for `impl` blocks.
const MAX_CRATE_FILES: usize = 2000;

pub(super) struct Rust;

impl Modules for Rust {
    fn locate<'a>(&self, resolver: &Resolver<'a>, at: Site<'a>, path: &str) -> Values<'a> {
        let mut segments = path.split("::").map(str::trim).filter(|segment| !segment.is_empty());
        let Some(first) = segments.next() else { return Vec::new() };
        let mut values = path_start(resolver, at, first);
        for segment in segments {
            values = match (segment, values.first()) {
                ("super", Some(Value::Module(module))) => module_values(parent_module(resolver, *module)),
                _ => resolver.member_values(&values, segment, at, &Env::default()),
            };
        }
        values
    }

    fn module_paths_depend_on_scope(&self) -> bool {
        true
    }

    fn implicit_import<'a>(&self, resolver: &Resolver<'a>, at: Site<'a>, name: &str) -> Vec<Symbol<'a>> {
        workspace_crate(resolver, at, name).map(Value::Module).map(Symbol::Anonymous).into_iter().collect()
    }

    /// The file of `mod name;`.
    fn out_of_line_module<'a>(&self, resolver: &Resolver<'a>, declaration: &Binding<'a>) -> Option<Value<'a>> {
        let (site, name) = (declaration.site, declaration.name());
        [child_module_folder(&site.file.path), site.folder().to_owned()]
            .into_iter()
            .flat_map(|folder| [folder.join(format!("{name}.rs")), folder.join(name).join("mod.rs")])
            .find_map(|path| resolver.root(&path))
            .map(Value::Module)
    }
}

impl Semantics for Rust {
    /// A capital letter marks an enum variant or a constant.
    fn binds_in_pattern(&self, identifier: &str) -> bool {
        !identifier.starts_with(char::is_uppercase)
    }

    /// A macro or a path can come from any crate, and a word in a macro, an attribute or a pattern may not be a name.
    fn needs_no_declaration(&self, identifier: Site<'_>) -> bool {
        let is_macro_or_path =
            identifier.text_after().starts_with(['!', ':']) && identifier.text().starts_with(char::is_lowercase);
        is_macro_or_path
            || identifier.ancestors().any(|ancestor| {
                let kind = ancestor.node.kind();
                matches!(kind, "token_tree" | "attribute" | "type_binding") || kind.ends_with("pattern")
            })
    }

    fn class_members<'a>(
        &self,
        resolver: &Resolver<'a>,
        class: Site<'a>,
        name: &str,
        at: Site<'a>,
        mut in_body: Vec<Rc<Binding<'a>>>,
    ) -> Vec<Rc<Binding<'a>>> {
        // A field and a method can share a name. A call or a path means the method.
        let is_call = at.text_after().starts_with(['(', ':']) || at.text_before().ends_with("::");
        in_body.retain(|binding| is_call == (binding.role() != Role::Variable));
        if in_body.is_empty() && is_call { impl_members(resolver, class, name) } else { in_body }
    }

    fn extension_blocks<'a>(&self, resolver: &Resolver<'a>, class: Site<'a>) -> Vec<Site<'a>> {
        impl_blocks(resolver, class, class.root())
    }

    fn builtin_call(&self, callee: &str, _call: &str) -> Option<BuiltinCall> {
        matches!(callee, "Some" | "Ok" | "Box::new" | "Rc::new" | "Arc::new").then_some(BuiltinCall::FirstArgument)
    }

    fn library_methods_keep_any_type(&self) -> bool {
        true
    }

    fn derived_constructor(&self) -> Option<&'static str> {
        Some("default")
    }
}

fn is_standard_library(name: &str) -> bool {
    matches!(name, "std" | "core" | "alloc")
}

fn module_values(module: Option<Site<'_>>) -> Values<'_> {
    module.map(Value::Module).into_iter().collect()
}

/// Resolves the first segment of a path.
fn path_start<'a>(resolver: &Resolver<'a>, at: Site<'a>, segment: &str) -> Values<'a> {
    match segment {
        "self" => vec![Value::Module(enclosing_module(at))],
        "super" => module_values(parent_module(resolver, enclosing_module(at))),
        "crate" => {
            let modules = std::iter::successors(Some(at.root()), |module| parent_module(resolver, *module));
            module_values(modules.take(MAX_MODULE_DEPTH).last())
        }
        name if is_standard_library(name) => Vec::new(),
        name => {
            let local = resolver.values_of(&resolver.lookup(at, name), &Env::default());
            if local.is_empty() { module_values(workspace_crate(resolver, at, name)) } else { local }
        }
    }
}

/// The nearest `mod` block around a site, or else its file.
fn enclosing_module(site: Site<'_>) -> Site<'_> {
    site.ancestors().find(|ancestor| ancestor.has_role(&[Role::Namespace])).unwrap_or(site.root())
}

fn parent_module<'a>(resolver: &Resolver<'a>, module: Site<'a>) -> Option<Site<'a>> {
    if !module.is_root() {
        return Some(enclosing_module(module));
    }
    if ["lib.rs", "main.rs"].iter().any(|name| module.file.path.ends_with(name)) {
        return None;
    }
    let own_folder = child_module_folder(&module.file.path);
    let parent_folder = own_folder.parent()?;
    let declaration = format!("mod {}", own_folder.file_name()?.to_str()?);
    FOLDER_FILES
        .iter()
        .map(|name| parent_folder.join(name))
        .chain([parent_folder.with_added_extension("rs")])
        .filter_map(|path| resolver.source(&path))
        .find(|file| mentions(&file.text, &declaration))
        .and_then(Site::root_of)
}

fn child_module_folder(file: &Path) -> PathBuf {
    let owns_folder = FOLDER_FILES.iter().any(|name| file.ends_with(name));
    if owns_folder { file.parent().unwrap_or(file).to_owned() } else { file.with_extension("") }
}

/// The `lib.rs` of the crate in this repository that code refers to as `name`.
fn workspace_crate<'a>(resolver: &Resolver<'a>, at: Site<'a>, name: &str) -> Option<Site<'a>> {
    let is_path_start = at.node.kind() != "identifier" || at.text_after().starts_with("::");
    if !is_path_start || !name.starts_with(char::is_lowercase) || is_standard_library(name) {
        return None;
    }
    let mut libraries = resolver.snapshot.source_files(at.family()).filter(|path| path.ends_with("src/lib.rs"));
    resolver.root(libraries.find(|library| crate_name(resolver, library).as_deref() == Some(name))?)
}

fn crate_name(resolver: &Resolver<'_>, library: &Path) -> Option<String> {
    let manifest = resolver.source(&library.ancestors().nth(2)?.join("Cargo.toml"))?;
    let package = manifest.text.lines().find_map(|line| line.strip_prefix("name")?.split('"').nth(1))?;
    Some(package.replace('-', "_"))
}

/// Looks for `name` in a type's `impl` blocks: first in the type's own file, then in the rest of its crate.
fn impl_members<'a>(resolver: &Resolver<'a>, class: Site<'a>, name: &str) -> Vec<Rc<Binding<'a>>> {
    let in_file = |file: Site<'a>| -> Vec<_> {
        let blocks = impl_blocks(resolver, class, file);
        blocks.into_iter().flat_map(|block| resolver.table(block).get(name).to_vec()).collect()
    };
    let in_own_file = in_file(class.root());
    if !in_own_file.is_empty() {
        return in_own_file;
    }
    let package = resolver.snapshot.nearest_with(&class.file.path, &["Cargo.toml"]).unwrap_or(class.folder());
    let class_name = class.declared_name(Role::Class).unwrap_or_default();
    let declaration = format!("fn {name}");
    resolver
        .snapshot
        .source_files(class.family())
        .filter(|path| path.starts_with(package))
        .take(MAX_CRATE_FILES)
        .filter_map(|path| resolver.source(path))
        .filter(|file| mentions(&file.text, &declaration) && mentions(&file.text, class_name))
        .filter_map(Site::root_of)
        .flat_map(in_file)
        .collect()
}

/// The `impl` blocks for `class` in one file.
fn impl_blocks<'a>(resolver: &Resolver<'a>, class: Site<'a>, file: Site<'a>) -> Vec<Site<'a>> {
    let is_for_class = |block: &Site<'a>| {
        let Some(owner) = block.fact(&[Role::Extension]).and_then(|fact| fact.get(Part::Owner)) else { return false };
        let owners = resolver.eval(block.at(owner), &Env::default());
        owners.iter().any(|owner| matches!(owner, Value::Class(found, _) if found.node == class.node))
    };
    resolver.table(file).extensions.iter().copied().filter(is_for_class).collect()
}
