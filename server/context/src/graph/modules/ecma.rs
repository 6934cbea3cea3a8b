//! JavaScript and TypeScript modules: oxc_resolver finds the file, and its exports are read here.

use std::path::{Path, PathBuf};

use oxc_resolver::{ResolveOptions, TsconfigDiscovery};
use seed_grammars::{Family, Node, NodeExt, Parsed, Part, Role};

use crate::graph::resolver::{Env, Resolver, Site, Symbol, Value, Values};
use crate::graph::table::Origin;

const EXTENSIONS: [&str; 9] = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts"];

fn new_resolver() -> oxc_resolver::Resolver {
    let strings = |items: &[&str]| items.iter().map(ToString::to_string).collect::<Vec<_>>();
    let aliases = [
        (".js", &[".ts", ".tsx", ".js", ".jsx", ".d.ts"][..]),
        (".jsx", &[".tsx", ".jsx"]),
        (".mjs", &[".mts", ".mjs"]),
        (".cjs", &[".cts", ".cjs"]),
    ];
    oxc_resolver::Resolver::new(ResolveOptions {
        tsconfig: Some(TsconfigDiscovery::Auto),
        extensions: strings(&EXTENSIONS),
        extension_alias: aliases.iter().map(|(written, meant)| (written.to_string(), strings(meant))).collect(),
        condition_names: strings(&["source", "types", "import", "require", "node"]),
        main_fields: strings(&["source", "types", "module", "main"]),
        node_path: false,
        ..ResolveOptions::default()
    })
}

/// Each name that a file exports from its own code, with the identifier or expression that it stands for.
fn exports<'t>(file: &Parsed<'t>) -> Vec<(&'t str, Node<'t>)> {
    let mut found = Vec::new();
    for statement in file.root.named() {
        if statement.kind() == "export_statement" && statement.child_by_field_name("source").is_none() {
            let is_default =
                statement.children(&mut statement.walk()).any(|child| matches!(child.kind(), "default" | "="));
            let inner = statement.named().into_iter().filter(|node| !node.is_comment() && node.kind() != "decorator");
            for node in
                inner.flat_map(|node| if node.kind() == "ambient_declaration" { node.named() } else { vec![node] })
            {
                let holds_several =
                    matches!(node.kind(), "export_clause" | "lexical_declaration" | "variable_declaration");
                for item in if holds_several { node.named() } else { vec![node] } {
                    let own =
                        item.child_by_field_name("name").filter(|_| statement.child_by_field_name("value").is_none());
                    let name = item.child_by_field_name("alias").or(own).map_or("", |name| file.text_of(name));
                    found.push((if is_default { "default" } else { name }, own.unwrap_or(item)));
                }
            }
        } else if let Some(assignment) = statement.named_child(0).filter(|node| node.kind() == "assignment_expression")
        {
            found.extend(commonjs_exports(file, assignment).unwrap_or_default());
        }
    }
    found
}

fn commonjs_exports<'t>(file: &Parsed<'t>, mut assignment: Node<'t>) -> Option<Vec<(&'t str, Node<'t>)>> {
    // As in `exports = module.exports = run`.
    while let Some(inner) =
        assignment.child_by_field_name("right").filter(|right| right.kind() == "assignment_expression")
    {
        assignment = inner;
    }
    let (left, right) =
        (file.text_of(assignment.child_by_field_name("left")?), assignment.child_by_field_name("right")?);
    let member = |member: Node<'t>| {
        let name = member.child_by_field_name("key").or(member.child_by_field_name("name")).unwrap_or(member);
        (file.text_of(name), member.child_by_field_name("value").filter(Node::is_reference).unwrap_or(member))
    };
    Some(match left.trim_start_matches("module.").strip_prefix("exports")? {
        "" if right.kind() == "object" => right.named().into_iter().map(member).collect(),
        "" => vec![("default", right)],
        name => vec![(name.strip_prefix('.')?, if right.is_reference() { right } else { assignment })],
    })
}

/// Each exported name, with the name that it has in the file.
pub(crate) fn exported_names(file: &Parsed<'_>) -> Vec<(String, String)> {
    let local = |name: &str, node: Node<'_>| match node.child_by_field_name("name").unwrap_or(node) {
        own if own.is_reference() => file.text_of(own).to_owned(),
        _ => name.to_owned(),
    };
    exports(file)
        .into_iter()
        .map(|(name, node)| (name.to_owned(), local(name, node)))
        .filter(|(_, local)| !matches!(&**local, "" | "default"))
        .collect()
}

impl<'a> Resolver<'a> {
    pub(super) fn ecma_module(&self, at: Site<'a>, module: &str) -> Values<'a> {
        let resolved = self
            .ecma
            .get_or_init(new_resolver)
            .resolve_file(&at.file.path, module)
            .ok()
            .map(|found| found.into_path_buf());
        let is_ours = |path: &PathBuf| !path.iter().any(|part| part == "node_modules") && self.source(path).is_some();
        let unresolved = || {
            if module.starts_with('.') {
                self.file_at(&at.folder().join(module))
            } else {
                self.workspace_package(module)
            }
        };
        let is_library = resolved.as_ref().is_some_and(|path| path.iter().any(|part| part == "node_modules"));
        let path = resolved.filter(is_ours).or_else(|| (!is_library).then(unresolved).flatten());
        path.map(|path| Value::Package(Family::Ecma, path.into())).into_iter().collect()
    }

    /// For what oxc_resolver cannot see: a buffer that was never saved, or any file under a tsconfig that does not load.
    fn file_at(&self, path: &Path) -> Option<PathBuf> {
        let path = path_clean::clean(path);
        let bases = [path.clone(), path.with_extension(""), path.join("index")];
        let candidates =
            bases.iter().flat_map(|base| EXTENSIONS.map(|extension| base.with_added_extension(&extension[1..])));
        std::iter::once(path.clone()).chain(candidates).find(|path| self.source(path).is_some())
    }

    /// The source of a package in this repository that is not installed, or whose entry point is built.
    fn workspace_package(&self, module: &str) -> Option<PathBuf> {
        let groups = ["packages", "libs", "apps"].map(|group| self.snapshot.root().join(group));
        let mut packages =
            groups.iter().filter_map(|group| group.read_dir().ok()).flatten().flatten().map(|entry| entry.path());
        packages.find_map(|package| {
            let manifest: serde_json::Value =
                serde_json::from_str(&self.source(&package.join("package.json"))?.text).ok()?;
            let rest = module
                .strip_prefix(manifest["name"].as_str()?)
                .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            let main = manifest["main"].as_str().filter(|_| rest.is_empty()).map(String::from);
            main.into_iter()
                .chain([format!("src{rest}"), format!(".{rest}")])
                .find_map(|entry| self.file_at(&package.join(entry)))
        })
    }

    pub(super) fn ecma_export(&self, path: &Path, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        let module = Value::Package(Family::Ecma, path.into());
        let found = match self.root(path).filter(|_| name == "default") {
            Some(root) => self.own_export(root, name),
            None => self.search_stars([module].into(), name, at),
        };
        found.into_iter().flat_map(|symbol| self.followed(symbol)).collect()
    }

    /// `require` gives what `module.exports` was set to, or else the module.
    pub(super) fn required(&self, at: Site<'a>, module: &str) -> Vec<Symbol<'a>> {
        let modules = self.locate(at, module);
        let whole = self.members(&modules, "default", at);
        if whole.is_empty() { modules.into_iter().map(Symbol::Anonymous).collect() } else { whole }
    }

    pub(super) fn own_export(&self, root: Site<'a>, name: &str) -> Vec<Symbol<'a>> {
        let table = self.table(root);
        let passed_on = table
            .reexports
            .iter()
            .filter(|binding| matches!(&binding.origin, Origin::Import(import) if import.local == name));
        let passed_on: Vec<_> = passed_on.map(Symbol::of).collect();
        if !passed_on.is_empty() {
            return passed_on;
        }
        let Some((_, node)) = exports(&root.parsed).into_iter().find(|(exported, _)| *exported == name) else {
            return Vec::new();
        };
        let site = root.at(node);
        if node.is_reference() {
            return table.get(site.text()).iter().map(Symbol::of).collect();
        }
        match site.fact(&[Role::Function, Role::Class, Role::Lambda, Role::Variable]) {
            Some(fact) if fact.get(Part::Name).is_some() || name == "default" => {
                let keyword = || {
                    node.parent().and_then(|statement| statement.child(1)).filter(|keyword| keyword.kind() == "default")
                };
                let name = fact.get(Part::Name).or_else(keyword).unwrap_or(node);
                vec![Symbol::of(&crate::graph::table::Binding { site, name, origin: Origin::Fact(fact) }.into())]
            }
            _ => self.eval(site, &Env::default()).into_iter().map(Symbol::Anonymous).collect(),
        }
    }
}
