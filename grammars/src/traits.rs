//! The plain data that the languages of one family share.

use crate::Role;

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

/// The code that breaks a function on purpose, to see whether its tests notice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sabotage {
    /// Whole function bodies, for a language in which a function may return anything.
    ReplaceBody { raises: &'static str, returns_nothing: &'static str, returns_junk: &'static str },
    /// A statement that throws. The old body stays after it, so that the file's imports are still used.
    ThrowFirst(&'static str),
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
    /// The name of a class's constructor, where every class uses the same name.
    pub constructor: Option<&'static str>,
    /// Generic types that stand for their first argument, such as `Optional`.
    pub transparent_types: &'static [&'static str],
    /// Generic types that hold values of their last argument.
    pub collection_types: &'static [&'static str],
    /// Names that need no definition. If the list is empty, undefined names are not looked for.
    pub builtins: &'static str,
    /// Whether the parser's errors may be wrong, because macros hide what the code really is.
    pub parser_may_be_wrong: bool,
    /// Whether the strict parser gives up at an error, and so misses the errors further down.
    pub parser_stops_at_first_error: bool,
    /// A word that every import contains. The search for imports ends at its last occurrence.
    pub import_keyword: Option<&'static str>,
    /// Suffixes of the kinds of node that may hold a file's top-level imports, such as an `if` around them.
    pub import_containers: &'static [&'static str],
    /// Whether a file lists its imports in one block, so that a new statement cannot be copied in as it is.
    pub has_import_blocks: bool,
    /// Whether an import may be needed though its name never appears, as with a Rust trait.
    pub has_implicitly_used_imports: bool,
    /// The line breaks between two definitions at the top level.
    pub top_level_gap: &'static str,
    /// Whether a function must be defined above its callers.
    pub defines_before_use: bool,
    /// Whether a test file may define one name several times, as overloads, macros and separate callbacks do.
    pub tests_may_repeat_names: bool,
    /// The functions that are called to declare a test, such as `it`.
    pub test_callees: &'static [&'static str],
    /// The kind of definition that holds all of a file's tests, where the language has one.
    pub test_group: Option<Role>,
    pub sabotage: Sabotage,
}
