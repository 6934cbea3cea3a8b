//! C and C++: includes, namespaces, and the definition behind a declaration.

use std::path::Path;
use std::rc::Rc;

use seed_edit::words::{is_word_char, mentions, positions};
use seed_grammars::{Part, Role};

use super::modules::Modules;
use super::semantics::Semantics;
use crate::graph::binding::Binding;
use crate::graph::resolver::Resolver;
use crate::graph::site::Site;
use crate::graph::value::{Package, Value, Values};
use crate::paths::distance;

/// The most files to parse when a function is not defined next to its header.
const MAX_CANDIDATE_FILES: usize = 8;

pub(super) struct C;

impl Modules for C {
    fn locate<'a>(&self, resolver: &Resolver<'a>, at: Site<'a>, header: &str) -> Values<'a> {
        let beside = path_clean::clean(at.folder().join(header));
        let path = if resolver.source(&beside).is_some() {
            Some(beside.as_path())
        } else {
            // The build's include paths are unknown, so take the nearest file whose path ends this way.
            let candidates = resolver.snapshot.source_files(at.family()).filter(|path| path.ends_with(header));
            candidates.min_by_key(|path| distance(path, &at.file.path))
        };
        path.map(|path| Value::Package(Package::new(at.family(), path))).into_iter().collect()
    }

    fn modules_are_files(&self) -> bool {
        true
    }

    fn namespaces_span_files(&self) -> bool {
        true
    }

    /// A file's table includes the names in its namespaces. Such a name needs a qualifier, or an open namespace.
    fn is_visible_from(&self, binding: &Binding<'_>, at: Site<'_>) -> bool {
        if binding.role() == Role::Namespace {
            return true;
        }
        let qualifier = at.text_before().strip_suffix("::").and_then(|path| path.rsplit(|c| !is_word_char(c)).next());
        match (enclosing_name(binding.site, Role::Namespace), qualifier) {
            (namespace, Some(qualifier)) => namespace.unwrap_or_default() == qualifier,
            (Some(namespace), None) => mentions(at.parsed.text, &format!("namespace {namespace}")),
            (None, None) => true,
        }
    }

    /// Looks in the header and the source files named like it. Elsewhere, a definition counts only if it is unique.
    fn definitions_of<'a>(&self, resolver: &Resolver<'a>, declaration: &Binding<'a>) -> Vec<Rc<Binding<'a>>> {
        let is_definition = declaration.fact().is_some_and(|fact| fact.role == Role::Function);
        if declaration.role() != Role::Function || is_definition {
            return Vec::new();
        }
        let in_file = |path: &Path| definitions_in_file(resolver, declaration, path);
        let header = &declaration.site.file.path;
        let sources = ["c", "cpp", "cc", "cxx"].map(|extension| header.with_extension(extension));
        if let Some(found) = std::iter::once(header).chain(&sources).find_map(|path| in_file(path)) {
            return found;
        }
        let name = declaration.name();
        let mut others = resolver.snapshot.files_mentioning(declaration.site.family(), name);
        others.retain(|path| resolver.source(path).is_some_and(|file| is_on_unindented_line(&file.text, name)));
        let mut found = others.into_iter().take(MAX_CANDIDATE_FILES).filter_map(in_file);
        let Some(first) = found.next() else { return Vec::new() };
        if found.next().is_some() { Vec::new() } else { first }
    }
}

impl Semantics for C {
    /// A struct that is defined in a `typedef` is visible outside it. For namespaces, see `is_visible_from`.
    fn is_transparent_scope(&self, role: Role) -> bool {
        matches!(role, Role::Alias | Role::Namespace)
    }
}

fn enclosing_name(site: Site<'_>, role: Role) -> Option<&str> {
    site.ancestors().find_map(|ancestor| ancestor.declared_name(role))
}

/// Returns `None` if the file does not define the function.
fn definitions_in_file<'a>(
    resolver: &Resolver<'a>,
    prototype: &Binding<'a>,
    path: &Path,
) -> Option<Vec<Rc<Binding<'a>>>> {
    let name = prototype.name();
    let root = Site::root_of(resolver.source(path).filter(|file| mentions(&file.text, name))?)?;
    let table = resolver.table(root);
    let mut found = match enclosing_name(prototype.site, Role::Class) {
        Some(class) => table.methods_of(class, name),
        None => {
            let namespace = enclosing_name(prototype.site, Role::Namespace);
            let mut functions = table.get(name).to_vec();
            functions.retain(|function| enclosing_name(function.site, Role::Namespace) == namespace);
            functions
        }
    };
    let is_same_file = root.node == prototype.site.parsed.root;
    found.retain(|function| {
        function.part(Part::Body).is_some() && (is_same_file || !mentions(function.site.head(), "static"))
    });
    if found.is_empty() { None } else { Some(found) }
}

/// Calls are indented and definitions are not, so this test avoids parsing every caller.
fn is_on_unindented_line(text: &str, name: &str) -> bool {
    positions(text, name).any(|at| !text[..at].rsplit('\n').next().unwrap_or_default().starts_with([' ', '\t']))
}
