//! The language table, with a file for each family. `docs/languages.md` says how to add a row.

/// The three queries in a folder, followed by any further query files.
macro_rules! queries {
    ($folder:literal $(, $more:literal)*) => {
        &[
            include_str!(concat!("../../queries/", $folder, "/outline.scm")),
            include_str!(concat!("../../queries/", $folder, "/bindings.scm")),
            include_str!(concat!("../../queries/", $folder, "/expressions.scm")),
            $(include_str!(concat!("../../queries/", $more, ".scm"))),*
        ]
    };
}

mod c;
mod ecma;
mod go;
mod java;
mod python;
mod rust;

use std::path::Path;

use crate::syntax::Syntax;
use crate::{Family, Language, Traits};

pub static LANGUAGES: [&Language; 9] = [
    &python::PYTHON,
    &ecma::TYPESCRIPT,
    &ecma::TSX,
    &ecma::JAVASCRIPT,
    &rust::RUST,
    &go::GO,
    &java::JAVA,
    &c::C,
    &c::CPP,
];

pub(crate) fn syntax_of(family: Family) -> &'static dyn Syntax {
    match family {
        Family::Python => &python::PythonSyntax,
        Family::Ecma => &ecma::EcmaSyntax,
        Family::Rust => &rust::RustSyntax,
        Family::Go => &go::GoSyntax,
        Family::Java => &java::JavaSyntax,
        Family::C => &c::CSyntax,
    }
}

impl Family {
    pub fn traits(self) -> &'static Traits {
        syntax_of(self).traits()
    }
}

impl Language {
    pub fn for_path(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?.to_str()?;
        LANGUAGES.into_iter().find(|language| language.extensions.contains(&extension))
    }

    /// Finds a language by an editor's language id, or by its name in the table.
    pub fn for_id(id: &str) -> Option<&'static Self> {
        LANGUAGES.into_iter().find(|language| language.name == id || language.editor_ids.contains(&id))
    }
}
