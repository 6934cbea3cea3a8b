use std::ops::Range;

use seed_grammars::{Import, Item as Imported, Language};
use seed_protocol::Result;

use super::Conventions;
use crate::fragment::{self, Item};
use crate::test_layout::joined;
use crate::words::excerpt;
use crate::{Source, TextEdit};

pub(super) struct Python;

impl Conventions for Python {
    /// Checks each item alone, because items such as an import and a method may be indented differently.
    fn parse_fragment(&self, language: &'static Language, code: &str) -> Result<Vec<Item>> {
        let items = fragment::lenient(language, code);
        let definition_indent = items.iter().find(|item| item.is_definition()).map_or("", |item| item.code.indent());
        for item in &items {
            if let Some(error) = language.syntax_errors(&item.code.render("", None)).first() {
                return Err(fragment::syntax_error(&error.message));
            }
            if !item.is_definition() && !item.code.indent().is_empty() && item.code.indent() != definition_indent {
                return Err(fragment::syntax_error(&format!("`{}` is wrongly indented", excerpt(&item.code.text()))));
            }
        }
        Ok(items)
    }

    /// An import from `__future__` must come before all others.
    fn place_imports(&self, _text: &str, existing: &Range<usize>, statements: &str) -> Option<TextEdit> {
        statements.starts_with("from __future__").then(|| TextEdit::insert(existing.start, format!("{statements}\n")))
    }

    fn failing_on_load(&self, _text: &str) -> Option<String> {
        Some("raise SystemError('broken on purpose')\n".into())
    }

    fn is_guessed_import(&self, import: &Import) -> bool {
        import.item == Imported::Star
    }

    /// Two blank lines follow the imports, and separate the tests.
    fn new_test_file_body(&self, _file: &Source, tests: &[Item]) -> String {
        format!("\n{}", joined(tests, "\n\n\n", "", None))
    }
}
