//! Reads a file's imports and writes new ones, through the syntax of the file's family.

use tree_sitter::Node;

use crate::languages::syntax_of;
use crate::{Family, Import, ImportStyle, Item, Parsed, Role, Visit, walk_range};

impl<'t> Parsed<'t> {
    /// The file's own import statements, in source order. Imports in functions and classes are left out.
    pub fn import_statements(&self) -> Vec<(Node<'t>, Vec<Import>)> {
        let traits = self.language.traits;
        // Most of a long file comes after its last import.
        let end = match traits.import_keyword {
            Some(keyword) => memchr::memmem::find_iter(self.text.as_bytes(), keyword).last().map_or(0, |at| at + 1),
            None => self.text.len(),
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
                || traits.import_containers.iter().any(|ending| kind.ends_with(ending));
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

    /// What a statement imports. The list is empty if the node imports nothing.
    pub fn imports_of(&self, node: Node<'t>) -> Vec<Import> {
        let syntax = syntax_of(self.language.family());
        if self.language.fact(node, &[Role::Import]).is_some() {
            syntax.read_import(self, node)
        } else {
            syntax.read_informal_import(self, node)
        }
    }
}

impl Import {
    /// What the source says is imported: a module, or a path to an item where the language writes one.
    pub fn as_written(&self, family: Family) -> String {
        match &self.item {
            Item::Named(name) => syntax_of(family).import_path(&self.module, name),
            _ => self.module.clone(),
        }
    }

    /// One statement for each module, where the language allows that.
    pub fn write(family: Family, imports: &[Self], style: ImportStyle) -> Vec<String> {
        let syntax = syntax_of(family);
        let can_share = |import: &Self| matches!(&import.item, Item::Named(name) if syntax.can_share_statement(name));
        let mut groups: Vec<Vec<&Self>> = Vec::new();
        for import in imports {
            let joins =
                |group: &&mut Vec<&Self>| can_share(import) && can_share(group[0]) && group[0].module == import.module;
            match groups.iter_mut().find(joins) {
                Some(group) => group.push(import),
                None => groups.push(vec![import]),
            }
        }
        groups.iter().map(|group| syntax.write_import(group, style)).collect()
    }
}
