//! The trait for a language's module system.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use seed_edit::Source;

use crate::graph::binding::Binding;
use crate::graph::resolver::Resolver;
use crate::graph::site::Site;
use crate::graph::value::{Package, Symbol, Value, Values};

/// Where imports lead, and what a module exports. In every method, `at` is the place that refers to the name.
pub(in crate::graph) trait Modules {
    /// The module that `module` names. Callers use [`Resolver::locate`], which caches the result.
    fn locate<'a>(&self, resolver: &Resolver<'a>, at: Site<'a>, module: &str) -> Values<'a>;

    /// Whether a module path can mean different modules within one folder. If so, the result is not cached.
    fn module_paths_depend_on_scope(&self) -> bool {
        false
    }

    /// Whether each [`Package`] is a single file, and not a folder of files.
    fn modules_are_files(&self) -> bool {
        false
    }

    /// The file of the package at `path`, for a language whose modules are files.
    fn module_file<'a>(&self, resolver: &Resolver<'a>, path: &Path) -> Option<&'a Arc<Source>> {
        resolver.source(path)
    }

    /// Looks up `name` in a package that [`Modules::locate`] returned.
    fn package_member<'a>(
        &self,
        _resolver: &Resolver<'a>,
        _package: &Package,
        _name: &str,
        _at: Site<'a>,
    ) -> Vec<Symbol<'a>> {
        Vec::new()
    }

    /// Looks up a name that another file provides without an import.
    fn implicit_import<'a>(&self, _resolver: &Resolver<'a>, _at: Site<'a>, _name: &str) -> Vec<Symbol<'a>> {
        Vec::new()
    }

    /// What the local name refers to after an import of a whole module.
    fn import_whole_module<'a>(&self, resolver: &Resolver<'a>, at: Site<'a>, module: &str) -> Vec<Symbol<'a>> {
        resolver.module_symbols(at, module)
    }

    /// The contents of a namespace that is declared without a body.
    fn out_of_line_module<'a>(&self, _resolver: &Resolver<'a>, _declaration: &Binding<'a>) -> Option<Value<'a>> {
        None
    }

    /// Whether any file can add to a namespace. If so, the search for a member starts in the file that refers to it.
    fn namespaces_span_files(&self) -> bool {
        false
    }

    /// Whether code at `at` can refer to a top-level binding.
    fn is_visible_from(&self, _binding: &Binding<'_>, _at: Site<'_>) -> bool {
        true
    }

    /// Whether the last of several star imports provides a name, and not the first.
    fn last_star_import_wins(&self) -> bool {
        false
    }

    /// Whether a star import of `file` can bring in `name`.
    fn star_import_includes<'a>(&self, _resolver: &Resolver<'a>, _file: Site<'a>, _name: &str) -> bool {
        true
    }

    /// What `file` exports as `name`, not counting its star imports.
    fn own_export<'a>(&self, resolver: &Resolver<'a>, file: Site<'a>, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        if resolver.table(file).get(name).iter().any(|binding| resolver.is_visible(binding, at)) {
            resolver.top_level(file, name, at)
        } else {
            Vec::new()
        }
    }

    /// Whether the definition `name` is the default export of `file`, which importers can give any name.
    fn is_default_export(&self, _file: Site<'_>, _name: &str) -> bool {
        false
    }

    /// Whether an imported name normally appears in its module's file, so that its absence shows a broken import.
    fn exports_appear_in_module_file(&self) -> bool {
        false
    }

    /// Text that every file with a type-only import contains, if the language has such imports.
    fn type_only_import_marker(&self) -> Option<&'static str> {
        None
    }

    /// Whether an import statement binds its names for the type checker only, and not at run time.
    fn is_type_only_import(&self, _statement: Site<'_>) -> bool {
        false
    }

    /// The function bodies that belong to a forward declaration. The list is empty for any other binding.
    fn definitions_of<'a>(&self, _resolver: &Resolver<'a>, _declaration: &Binding<'a>) -> Vec<Rc<Binding<'a>>> {
        Vec::new()
    }
}
