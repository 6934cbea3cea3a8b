//! C and C++.

use std::sync::OnceLock;

use tree_sitter::Node;

use crate::syntax::Syntax;
use crate::{DocStyle, Family, Import, ImportStyle, Item, Language, Parsed, Sabotage, Traits};

pub(super) static C: Language = Language {
    name: "c",
    extensions: &["c"],
    editor_ids: &[],
    traits: &TRAITS,
    grammar: || tree_sitter_c::LANGUAGE.into(),
    queries: queries!("c"),
    patterns: OnceLock::new(),
    strict_parser: None,
    rules: None,
};

pub(super) static CPP: Language = Language {
    name: "cpp",
    // A `.h` file may be either, and this grammar reads both.
    extensions: &["cpp", "cc", "cxx", "h", "hpp", "hh", "hxx"],
    editor_ids: &["c++"],
    traits: &TRAITS,
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    queries: queries!("c", "cpp/additions"),
    patterns: OnceLock::new(),
    strict_parser: None,
    rules: None,
};

static TRAITS: Traits = Traits {
    family: Family::C,
    docs: DocStyle::Block,
    line_comment: "//",
    statement_lists: &[
        "translation_unit",
        "compound_statement",
        "declaration_list",
        "field_declaration_list",
        "preproc_if",
        "preproc_ifdef",
        "preproc_else",
    ],
    wrappers: &["template_declaration"],
    attributes: &[],
    methods_need_class: true,
    hoists_locals: false,
    implicit_this: true,
    constructor: None,
    transparent_types: &["unique_ptr", "shared_ptr", "optional"],
    collection_types: &["vector", "list", "deque", "set"],
    builtins: "",
    parser_may_be_wrong: true,
    parser_stops_at_first_error: false,
    import_keyword: None,
    import_containers: &[],
    has_import_blocks: false,
    has_implicitly_used_imports: false,
    top_level_gap: "\n\n",
    defines_before_use: true,
    tests_may_repeat_names: true,
    test_callees: &[],
    test_group: None,
    sabotage: Sabotage::ThrowFirst("__builtin_trap();"),
};

pub(super) struct CSyntax;

impl Syntax for CSyntax {
    fn traits(&self) -> &'static Traits {
        &TRAITS
    }

    fn read_import<'t>(&self, file: &Parsed<'t>, statement: Node<'t>) -> Vec<Import> {
        let path = file.field(statement, "path");
        let item = if path.starts_with('"') { Item::Star } else { Item::Effect };
        vec![Import::new(path.trim_matches(['"', '<', '>']), item, "")]
    }

    fn write_import(&self, group: &[&Import], _style: ImportStyle) -> String {
        let Import { module, item, .. } = group[0];
        if *item == Item::Effect { format!("#include <{module}>") } else { format!("#include \"{module}\"") }
    }
}
