//! The language table. `docs/languages.md` says how to add a row.

use std::sync::OnceLock;

use crate::{DocStyle, Family, Language, Traits};

macro_rules! queries {
    ($folder:literal $(, $more:literal)*) => {
        &[
            include_str!(concat!("../queries/", $folder, "/outline.scm")),
            include_str!(concat!("../queries/", $folder, "/bindings.scm")),
            include_str!(concat!("../queries/", $folder, "/expressions.scm")),
            $(include_str!(concat!("../queries/", $more, ".scm"))),*
        ]
    };
}

pub static LANGUAGES: [Language; 9] = [
    Language {
        name: "python",
        extensions: &["py", "pyi", "pyw"],
        editor_ids: &[],
        traits: &PYTHON,
        grammar: || tree_sitter_python::LANGUAGE.into(),
        queries: queries!("python"),
        patterns: OnceLock::new(),
    },
    Language {
        name: "typescript",
        extensions: &["ts", "mts", "cts"],
        editor_ids: &[],
        traits: &ECMA,
        grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        queries: queries!("ecma", "typescript/additions"),
        patterns: OnceLock::new(),
    },
    Language {
        name: "tsx",
        extensions: &["tsx"],
        editor_ids: &["typescriptreact"],
        traits: &ECMA,
        grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
        queries: queries!("ecma", "typescript/additions", "ecma/jsx"),
        patterns: OnceLock::new(),
    },
    Language {
        name: "javascript",
        extensions: &["js", "jsx", "mjs", "cjs"],
        editor_ids: &["javascriptreact", "jsx"],
        traits: &ECMA,
        grammar: || tree_sitter_javascript::LANGUAGE.into(),
        queries: queries!("ecma", "javascript/additions", "ecma/jsx"),
        patterns: OnceLock::new(),
    },
    Language {
        name: "rust",
        extensions: &["rs"],
        editor_ids: &[],
        traits: &RUST,
        grammar: || tree_sitter_rust::LANGUAGE.into(),
        queries: queries!("rust"),
        patterns: OnceLock::new(),
    },
    Language {
        name: "go",
        extensions: &["go"],
        editor_ids: &[],
        traits: &GO,
        grammar: || tree_sitter_go::LANGUAGE.into(),
        queries: queries!("go"),
        patterns: OnceLock::new(),
    },
    Language {
        name: "java",
        extensions: &["java"],
        editor_ids: &[],
        traits: &JAVA,
        grammar: || tree_sitter_java::LANGUAGE.into(),
        queries: queries!("java"),
        patterns: OnceLock::new(),
    },
    Language {
        name: "c",
        extensions: &["c"],
        editor_ids: &[],
        traits: &C,
        grammar: || tree_sitter_c::LANGUAGE.into(),
        queries: queries!("c"),
        patterns: OnceLock::new(),
    },
    Language {
        name: "cpp",
        // A `.h` file may be either, and this grammar reads both.
        extensions: &["cpp", "cc", "cxx", "h", "hpp", "hh", "hxx"],
        editor_ids: &["c++"],
        traits: &C,
        grammar: || tree_sitter_cpp::LANGUAGE.into(),
        queries: queries!("c", "cpp/additions"),
        patterns: OnceLock::new(),
    },
];

static PYTHON: Traits = Traits {
    family: Family::Python,
    docs: DocStyle::Docstring,
    line_comment: "#",
    statement_lists: &["module", "block"],
    wrappers: &["decorated_definition", "expression_statement"],
    attributes: &[],
    methods_need_class: false,
    hoists_locals: true,
    implicit_this: false,
    constructor: Some("__init__"),
    transparent_types: &["Optional", "Final", "ClassVar", "Annotated", "Awaitable", "ContextManager"],
    collection_types: &[
        "list",
        "List",
        "set",
        "Set",
        "frozenset",
        "deque",
        "Sequence",
        "MutableSequence",
        "Iterable",
        "Iterator",
        "Collection",
        "AsyncIterable",
        "AsyncIterator",
    ],
    builtins: include_str!("../queries/python/builtins.txt"),
};

static ECMA: Traits = Traits {
    family: Family::Ecma,
    docs: DocStyle::Block,
    line_comment: "//",
    statement_lists: &["program", "statement_block", "class_body", "interface_body", "switch_case", "switch_default"],
    wrappers: &[
        "export_statement",
        "lexical_declaration",
        "variable_declaration",
        "expression_statement",
        "ambient_declaration",
    ],
    attributes: &["decorator"],
    methods_need_class: true,
    hoists_locals: true,
    implicit_this: false,
    constructor: Some("constructor"),
    transparent_types: &["Promise", "PromiseLike", "Partial", "Readonly", "Required", "NonNullable", "Awaited"],
    collection_types: &["Array", "ReadonlyArray", "Set", "ReadonlySet", "Iterable", "AsyncIterable"],
    builtins: include_str!("../queries/ecma/builtins.txt"),
};

static RUST: Traits = Traits {
    family: Family::Rust,
    docs: DocStyle::Lines("///"),
    line_comment: "//",
    statement_lists: &["source_file", "block", "declaration_list"],
    wrappers: &[],
    attributes: &["attribute_item"],
    methods_need_class: false,
    hoists_locals: false,
    implicit_this: false,
    constructor: None,
    transparent_types: &["Box", "Rc", "Arc", "Option", "Result", "Pin"],
    collection_types: &["Vec", "VecDeque", "HashSet", "BTreeSet"],
    builtins: include_str!("../queries/rust/builtins.txt"),
};

static GO: Traits = Traits {
    family: Family::Go,
    docs: DocStyle::Lines("//"),
    line_comment: "//",
    statement_lists: &["source_file", "statement_list"],
    wrappers: &["type_declaration", "var_declaration", "const_declaration"],
    attributes: &[],
    methods_need_class: false,
    hoists_locals: false,
    implicit_this: false,
    constructor: None,
    transparent_types: &[],
    collection_types: &[],
    builtins: include_str!("../queries/go/builtins.txt"),
};

static JAVA: Traits = Traits {
    family: Family::Java,
    docs: DocStyle::Block,
    line_comment: "//",
    statement_lists: &[
        "program",
        "block",
        "class_body",
        "interface_body",
        "constructor_body",
        "enum_body_declarations",
    ],
    wrappers: &[],
    attributes: &[],
    methods_need_class: true,
    hoists_locals: false,
    implicit_this: true,
    constructor: None,
    transparent_types: &[],
    collection_types: &["List", "ArrayList", "LinkedList", "Set", "HashSet", "Collection", "Iterable", "Deque"],
    builtins: "",
};

static C: Traits = Traits {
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
};
