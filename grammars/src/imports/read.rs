use tree_sitter::Node;

use super::{Import, ImportStyle, Item, go_package};
use crate::{Family, NodeExt, Parsed, Role, Visit, walk, walk_range};

impl<'t> Parsed<'t> {
    /// The file's own import statements, in source order. Those in functions and classes are left out.
    pub fn import_statements(&self) -> Vec<(Node<'t>, Vec<Import>)> {
        // Most of a long file comes after its last import.
        let end = match self.language.family() {
            Family::Python | Family::Go | Family::Java => {
                memchr::memmem::find_iter(self.text.as_bytes(), b"import").last().map_or(0, |at| at + 1)
            }
            Family::Ecma | Family::Rust | Family::C => self.text.len(),
        };
        let mut statements = Vec::new();
        walk_range(self.root, &(0..end), |node| {
            let imports = self.imports_of(node);
            if !imports.is_empty() {
                statements.push((node, imports));
                return Visit::Skip;
            }
            let kind = node.kind();
            let may_hold_imports = node == self.root
                || node.is_error()
                || kind.starts_with("preproc_")
                || (self.language.family() == Family::Python
                    && ["if_statement", "try_statement", "block", "_clause"]
                        .iter()
                        .any(|ending| kind.ends_with(ending)));
            if may_hold_imports { Visit::Children } else { Visit::Skip }
        });
        statements
    }

    pub fn imports(&self) -> Vec<Import> {
        self.import_statements().into_iter().flat_map(|(_, imports)| imports).collect()
    }

    pub fn import_style(&self) -> ImportStyle {
        match self.import_statements().first() {
            Some((node, _)) => ImportStyle {
                single_quotes: self.text_of(*node).contains('\''),
                no_semicolons: !self.text_of(*node).ends_with(';'),
                commonjs: node.kind().ends_with("declaration"),
            },
            None => ImportStyle {
                single_quotes: self.text.matches('\'').count() > self.text.matches('"').count(),
                no_semicolons: self.text.len() > 1 && !self.text.contains(';'),
                commonjs: self.text.contains("module.exports") || self.text.lines().any(|l| l.starts_with("exports.")),
            },
        }
    }

    /// What a statement imports. It is empty for any other node.
    pub fn imports_of(&self, node: Node<'t>) -> Vec<Import> {
        if matches!(node.kind(), "lexical_declaration" | "variable_declaration") {
            return self.required(node).unwrap_or_default();
        }
        if self.language.fact(node, &[Role::Import]).is_none() {
            return Vec::new();
        }
        match self.language.family() {
            Family::Python => self.python_imports(node),
            Family::Ecma => self.ecma_imports(node),
            Family::Rust => self.rust_imports(node),
            Family::Go => self.go_imports(node),
            Family::Java => self.java_imports(node),
            Family::C => {
                let path = self.field(node, "path");
                let item = if path.starts_with('"') { Item::Star } else { Item::Effect };
                vec![Import::new(path.trim_matches(['"', '<', '>']), item, "")]
            }
        }
    }

    fn field(&self, node: Node<'t>, name: &str) -> &'t str {
        node.child_by_field_name(name).map_or("", |child| self.text_of(child))
    }

    fn renamed(&self, module: &str, node: Node<'t>, name: &str, alias: &str) -> Import {
        let name = self.field(node, name);
        let local = Some(self.field(node, alias)).filter(|alias| !alias.is_empty());
        Import::new(module, Item::Named(name.into()), local.unwrap_or(name))
    }

    fn python_imports(&self, node: Node<'t>) -> Vec<Import> {
        let from = match node.kind() {
            "future_import_statement" => "__future__",
            _ => self.field(node, "module_name"),
        };
        if node.named().iter().any(|child| child.kind() == "wildcard_import") {
            return vec![Import::new(from, Item::Star, "")];
        }
        let import = |name: Node<'t>| match (from, name.kind(), self.text_of(name)) {
            ("", "aliased_import", _) => Import::new(self.field(name, "name"), Item::Module, self.field(name, "alias")),
            ("", _, dotted) => Import::new(dotted, Item::Package, dotted.split('.').next().unwrap_or(dotted)),
            (_, "aliased_import", _) => self.renamed(from, name, "name", "alias"),
            (_, _, name) => Import::named(from, name),
        };
        node.children_by_field_name("name", &mut node.walk()).map(import).collect()
    }

    fn ecma_imports(&self, statement: Node<'t>) -> Vec<Import> {
        let module = unquoted(self.field(statement, "source"));
        let is_reexport = statement.kind() == "export_statement";
        let mut imports = Vec::new();
        walk(statement, |node| {
            let inner = || node.named_child(0).map_or("", |name| self.text_of(name));
            imports.push(match node.kind() {
                "identifier" => Import::new(module, Item::Named("default".into()), self.text_of(node)),
                "namespace_import" | "namespace_export" => Import::new(module, Item::Module, inner()),
                "import_specifier" | "export_specifier" => self.renamed(module, node, "name", "alias"),
                "import_require_clause" => Import::new(unquoted(self.field(node, "source")), Item::Module, inner()),
                "import_attribute" => return Visit::Skip,
                _ => return Visit::Children,
            });
            Visit::Skip
        });
        if imports.is_empty() {
            let is_star = is_reexport && self.text_of(statement).contains('*');
            imports.push(Import::new(module, if is_star { Item::Star } else { Item::Effect }, ""));
        }
        imports.into_iter().map(|import| Import { is_reexport, ..import }).collect()
    }

    /// The module that a `require("…")` call names.
    pub fn required_module(&self, call: Node<'t>) -> Option<&'t str> {
        let argument = call.child_by_field_name("arguments")?.named_child(0).filter(Node::is_string)?;
        (self.field(call, "function") == "require").then(|| unquoted(self.text_of(argument)))
    }

    fn required(&self, declaration: Node<'t>) -> Option<Vec<Import>> {
        let mut imports = Vec::new();
        for declarator in declaration.named().into_iter().filter(|child| !child.is_comment()) {
            let (name, value) = (declarator.child_by_field_name("name")?, declarator.child_by_field_name("value")?);
            if let Some(object) = value.child_by_field_name("object") {
                let item = Item::Named(self.field(value, "property").into());
                imports.push(Import::new(self.required_module(object)?, item, self.text_of(name)));
                continue;
            }
            let module = self.required_module(value)?;
            if name.kind() != "object_pattern" {
                imports.push(Import::new(module, Item::Module, self.text_of(name)));
            }
            imports.extend(name.named().into_iter().filter(|part| !part.is_comment()).map(|part| match part.kind() {
                "pair_pattern" => self.renamed(module, part, "key", "value"),
                _ => Import::named(module, self.text_of(part)),
            }));
        }
        Some(imports)
    }

    fn rust_imports(&self, statement: Node<'t>) -> Vec<Import> {
        let Some(tree) = statement.child_by_field_name("argument") else {
            return vec![self.renamed("", statement, "name", "alias")];
        };
        let join = |prefix: &str, path: &str| {
            [prefix, path].iter().filter(|p| !p.is_empty()).copied().collect::<Vec<_>>().join("::")
        };
        let mut imports = Vec::new();
        let mut pending = vec![(String::new(), tree)];
        while let Some((prefix, node)) = pending.pop() {
            match node.kind() {
                "use_list" => pending.extend(node.named().into_iter().rev().map(|child| (prefix.clone(), child))),
                "scoped_use_list" => {
                    pending.extend(
                        node.child_by_field_name("list").map(|list| (join(&prefix, self.field(node, "path")), list)),
                    );
                }
                "use_wildcard" => {
                    let path = self.text_of(node).trim_end_matches(['*', ':']);
                    imports.push(Import::new(&join(&prefix, path), Item::Star, ""));
                }
                _ if node.is_comment() => {}
                kind => {
                    let written = if kind == "use_as_clause" { self.field(node, "path") } else { self.text_of(node) };
                    let path = join(&prefix, if written == "self" { "" } else { written });
                    let (module, name) = path.rsplit_once("::").unwrap_or(("", &path));
                    let local = if kind == "use_as_clause" { self.field(node, "alias") } else { name };
                    imports.push(Import::new(module, Item::Named(name.into()), local));
                }
            }
        }
        imports
    }

    fn go_imports(&self, statement: Node<'t>) -> Vec<Import> {
        let mut imports = Vec::new();
        walk(statement, |node| {
            if node.kind() == "import_spec" {
                let module = unquoted(self.field(node, "path"));
                imports.push(match self.field(node, "name") {
                    "" => Import::new(module, Item::Module, go_package(module)),
                    "." => Import::new(module, Item::Star, ""),
                    "_" => Import::new(module, Item::Effect, "_"),
                    alias => Import::new(module, Item::Module, alias),
                });
            }
            Visit::Children
        });
        imports
    }

    fn java_imports(&self, statement: Node<'t>) -> Vec<Import> {
        let path = statement.named_child(0).map_or("", |path| self.text_of(path));
        let (module, name) = path.rsplit_once('.').unwrap_or(("", path));
        let is_star = statement.named().iter().any(|child| child.kind() == "asterisk");
        vec![if is_star { Import::new(path, Item::Star, "") } else { Import::named(module, name) }]
    }
}

fn unquoted(string: &str) -> &str {
    string.trim_matches(['"', '\'', '`'])
}
