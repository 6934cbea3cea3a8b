use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use tree_sitter::{Node, Parser, Tree};

use crate::LANGUAGES;
use crate::facts::Patterns;

/// Languages that share imports, test conventions and a syntax gate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Family {
    Python,
    Ecma,
    Rust,
    Go,
    Java,
    C,
}

/// Where documentation goes, and how it is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DocStyle {
    /// A string, first in the body.
    Docstring,
    /// Lines with this prefix, above the definition.
    Lines(&'static str),
    /// `/** … */` above the definition.
    Block,
}

/// The conventions for what goes in a Python docstring.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DocstringStyle {
    Google,
    Numpy,
    Sphinx,
}

impl DocstringStyle {
    /// The one that a file uses most, if it uses any.
    pub fn of(text: &str) -> Option<Self> {
        let style_of = |line: &str| match line {
            "Parameters" | "Returns" => Some(Self::Numpy),
            "Args:" | "Returns:" => Some(Self::Google),
            _ if line.trim_start_matches(['"', '\'']).starts_with(":param ") || line.starts_with(":return") => {
                Some(Self::Sphinx)
            }
            _ => None,
        };
        let seen: Vec<Self> = text.lines().filter_map(|line| style_of(line.trim())).collect();
        let counts = [Self::Numpy, Self::Sphinx, Self::Google]
            .map(|style| (style, seen.iter().filter(|other| **other == style).count()));
        counts.into_iter().filter(|(_, count)| *count > 0).max_by_key(|(_, count)| *count).map(|(style, _)| style)
    }
}

/// What the languages of one family have in common.
pub struct Traits {
    pub family: Family,
    pub docs: DocStyle,
    pub line_comment: &'static str,
    /// Nodes whose children are statements or members.
    pub statement_lists: &'static [&'static str],
    /// Nodes that belong to the one definition inside them, such as `export`.
    pub wrappers: &'static [&'static str],
    /// Nodes that belong to the definition after them, such as decorators.
    pub attributes: &'static [&'static str],
    /// Whether a method parses only inside a class.
    pub methods_need_class: bool,
    /// Whether a local name is bound before the line that binds it.
    pub hoists_locals: bool,
    /// Whether a method sees its class's members by their bare names.
    pub implicit_this: bool,
    pub constructor: Option<&'static str>,
    /// Generic types that stand for their first argument, such as `Optional`.
    pub transparent_types: &'static [&'static str],
    /// Generic types that hold values of their last argument.
    pub collection_types: &'static [&'static str],
    /// Names that need no definition. With none listed, undefined names are not looked for.
    pub builtins: &'static str,
}

/// One row of the language table.
pub struct Language {
    /// Also its code fence's tag.
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    pub editor_ids: &'static [&'static str],
    pub traits: &'static Traits,
    pub(crate) grammar: fn() -> tree_sitter::Language,
    pub(crate) queries: &'static [&'static str],
    pub(crate) patterns: OnceLock<Patterns>,
}

impl Language {
    pub fn for_path(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?.to_str()?;
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }

    /// By an editor's language id, or by our own name.
    pub fn for_id(id: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.name == id || language.editor_ids.contains(&id))
    }

    pub fn family(&self) -> Family {
        self.traits.family
    }

    pub fn is_builtin(&self, name: &str) -> bool {
        self.traits.builtins.split_whitespace().any(|builtin| builtin == name)
    }

    pub fn parse(&self, text: &str) -> Tree {
        self.parse_chunks(|offset| text.as_bytes().get(offset..).unwrap_or_default(), None)
    }

    /// Parses text that is read piece by piece, reusing an `old` tree that was told of the edits.
    pub fn parse_chunks<'a>(&self, mut chunk_at: impl FnMut(usize) -> &'a [u8], old: Option<&Tree>) -> Tree {
        let mut parser = Parser::new();
        parser.set_language(&(self.grammar)()).expect("the bundled grammars fit the bundled tree-sitter");
        parser
            .parse_with_options(&mut |offset, _| chunk_at(offset), old, None)
            .expect("a parse with a language and no cancellation gives a tree")
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// A text with its tree.
#[derive(Clone, Copy)]
pub struct Parsed<'a> {
    pub language: &'static Language,
    pub text: &'a str,
    pub root: Node<'a>,
}

impl<'a> Parsed<'a> {
    pub fn new(language: &'static Language, text: &'a str, tree: &'a Tree) -> Self {
        Self { language, text, root: tree.root_node() }
    }

    pub fn text_of(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}
