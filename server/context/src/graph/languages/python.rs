//! Python. A module is identified by its path without an extension.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use seed_edit::Source;
use seed_edit::words::mentions;
use seed_grammars::{NodeExt, Part, Role};

use super::modules::Modules;
use super::monorepo_projects;
use super::semantics::{BuiltinCall, Operator, Semantics};
use crate::graph::binding::Binding;
use crate::graph::resolver::Resolver;
use crate::graph::site::Site;
use crate::graph::value::{Env, Package, Symbol, Value, Values};

pub(super) struct Python;

impl Modules for Python {
    fn locate<'a>(&self, resolver: &Resolver<'a>, at: Site<'a>, module: &str) -> Values<'a> {
        let dotted = module.trim_start_matches('.');
        let path = match module.len() - dotted.len() {
            0 => absolute_module(resolver, at, dotted),
            dots => at.folder().ancestors().nth(dots - 1).map(|base| join_dotted(base, dotted)),
        };
        match path {
            Some(path) if module_exists(resolver, &path) => vec![Value::Package(Package::new(at.family(), &path))],
            _ => Vec::new(),
        }
    }

    fn modules_are_files(&self) -> bool {
        true
    }

    fn module_file<'a>(&self, resolver: &Resolver<'a>, path: &Path) -> Option<&'a Arc<Source>> {
        let candidates = [path.join("__init__.py"), path.with_added_extension("py"), path.with_added_extension("pyi")];
        candidates.iter().find_map(|path| resolver.source(path))
    }

    fn package_member<'a>(
        &self,
        resolver: &Resolver<'a>,
        package: &Package,
        name: &str,
        at: Site<'a>,
    ) -> Vec<Symbol<'a>> {
        if let Some(file) = self.module_file(resolver, &package.path)
            && (mentions(&file.text, name) || file.text.contains("import *"))
            && let Some(root) = Site::root_of(file)
        {
            let members = resolver.module_member(root, name, at);
            if !members.is_empty() {
                return members;
            }
        }
        let submodule = package.path.join(name);
        if !module_exists(resolver, &submodule) {
            return Vec::new();
        }
        vec![Symbol::Anonymous(Value::Package(Package::new(package.family, &submodule)))]
    }

    fn last_star_import_wins(&self) -> bool {
        true
    }

    fn star_import_includes<'a>(&self, resolver: &Resolver<'a>, file: Site<'a>, name: &str) -> bool {
        // `__all__` is trusted only if it is a literal that nothing extends later.
        if let Some(list) = resolver.table(file).get("__all__").first().and_then(|all| all.part(Part::Value))
            && matches!(list.node.kind(), "list" | "tuple")
            && file.parsed.text.matches("__all__").count() == 1
        {
            return mentions(list.text(), name);
        }
        !name.starts_with('_')
    }

    fn exports_appear_in_module_file(&self) -> bool {
        true
    }

    fn type_only_import_marker(&self) -> Option<&'static str> {
        Some("TYPE_CHECKING")
    }

    fn is_type_only_import(&self, statement: Site<'_>) -> bool {
        let block = statement.node.parent();
        let condition = block.and_then(|block| block.parent()?.child_by_field_name("condition"));
        condition.is_some_and(|test| statement.at(test).text().trim_start_matches("typing.") == "TYPE_CHECKING")
    }
}

impl Semantics for Python {
    fn class_body_sees_members(&self) -> bool {
        true
    }

    fn evaluates_signature_outside_function(&self) -> bool {
        true
    }

    fn drop_overwritten(&self, bindings: &mut Vec<Rc<Binding<'_>>>) {
        if bindings.len() > 1
            && !bindings.iter().any(|binding| binding.site.head().contains("overload"))
            && let Some(last) = bindings.iter().rposition(|binding| replaces_earlier_definitions(binding))
        {
            bindings.drain(..last);
        }
    }

    fn is_getter(&self, method: Site<'_>) -> bool {
        method.head().contains("property")
    }

    fn operator_method(&self, operator: Operator) -> Option<&'static str> {
        Some(match operator {
            Operator::Call => "__call__",
            Operator::Index => "__getitem__",
            Operator::Iterate => "__iter__",
        })
    }

    /// Only `self` and `cls` are implied.
    fn implied_parameter<'a>(
        &self,
        _resolver: &Resolver<'a>,
        function: Site<'a>,
        index: usize,
        name: &str,
    ) -> Values<'a> {
        if index != 0 || function.node.kind() == "lambda" || function.head().contains("staticmethod") {
            return Vec::new();
        }
        let outer = function.ancestors().find_map(|site| Some((site.fact(&[Role::Function, Role::Class])?.role, site)));
        match outer {
            Some((Role::Class, class)) if name == "cls" => vec![Value::Class(class, Env::default())],
            Some((Role::Class, class)) => vec![Value::Instance(class, Env::default())],
            _ => Vec::new(),
        }
    }

    fn indexing_looks_like_generics(&self) -> bool {
        true
    }

    fn builtin_call(&self, callee: &str, call: &str) -> Option<BuiltinCall> {
        match callee {
            "type" if call == "type(self)" => Some(BuiltinCall::EnclosingClass),
            "super" => Some(BuiltinCall::Super),
            "cast" | "t.cast" | "typing.cast" => Some(BuiltinCall::InstanceOfFirstArgument),
            "list" | "sorted" | "reversed" => Some(BuiltinCall::FirstArgument),
            _ => None,
        }
    }
}

/// A definition leaves earlier ones in use if it is conditional, is decorated, or wraps them, as in `f = cache(f)`.
fn replaces_earlier_definitions(binding: &Binding<'_>) -> bool {
    let path = binding.site.node.path_from(binding.site.parsed.root);
    let is_conditional = path.iter().any(|node| matches!(node.kind(), "if_statement" | "try_statement"));
    let wraps =
        binding.is_value() && binding.part(Part::Value).is_none_or(|value| mentions(value.text(), binding.name()));
    !is_conditional && !wraps && !binding.site.head().contains('@')
}

/// A folder with no `__init__.py` counts, as a namespace package.
fn module_exists(resolver: &Resolver<'_>, path: &Path) -> bool {
    Python.module_file(resolver, path).is_some() || path.is_dir()
}

fn join_dotted(base: &Path, dotted: &str) -> PathBuf {
    dotted.split('.').filter(|part| !part.is_empty()).fold(base.to_owned(), |path, part| path.join(part))
}

fn absolute_module(resolver: &Resolver<'_>, at: Site<'_>, dotted: &str) -> Option<PathBuf> {
    let top_package = dotted.split('.').next()?;
    let paths: Vec<_> = search_path(resolver, at, top_package).iter().map(|base| join_dotted(base, dotted)).collect();
    let with_file = paths.iter().find(|path| Python.module_file(resolver, path).is_some());
    if let Some(path) = with_file.or_else(|| paths.iter().find(|path| path.is_dir())) {
        return Some(path.clone());
    }
    Some(join_dotted(&sibling_project(resolver, top_package)?, dotted))
}

/// The folders that are likely to be on `sys.path`, nearest first.
fn search_path(resolver: &Resolver<'_>, at: Site<'_>, top_package: &str) -> Vec<PathBuf> {
    let root = resolver.snapshot.root();
    let mut bases = Vec::new();
    for folder in at.folder().ancestors().take_while(|folder| folder.starts_with(root)) {
        // A package's own folder is not on the path: there, `import json` means the library and not a local `json.py`.
        if folder == root || resolver.source(&folder.join("__init__.py")).is_none() {
            bases.extend([folder.to_owned(), folder.join("src"), folder.join("lib")]);
        }
    }
    // The workspace root may be the package itself.
    if root.file_name().is_some_and(|name| name == top_package) {
        bases.extend(root.parent().map(Path::to_owned));
    }
    bases
}

/// The source folder of the monorepo project that has `top_package`, if exactly one project has it.
fn sibling_project(resolver: &Resolver<'_>, top_package: &str) -> Option<PathBuf> {
    let mut bases = monorepo_projects(resolver, &["packages", "libs", "apps", "services"])
        .filter(|project| project.join("pyproject.toml").exists())
        .flat_map(|project| [project.join("src"), project])
        .filter(|base| base.join(top_package).join("__init__.py").exists());
    let first = bases.next()?;
    if bases.next().is_some() { None } else { Some(first) }
}
