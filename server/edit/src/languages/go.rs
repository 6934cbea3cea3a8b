use std::ops::Range;

use super::Conventions;
use crate::fragment::Item;
use crate::test_layout::joined;
use crate::{Source, TextEdit};

pub(super) struct Go;

impl Conventions for Go {
    /// New imports go inside an `import ( … )` block, if the imports end with one.
    fn place_imports(&self, text: &str, existing: &Range<usize>, statements: &str) -> Option<TextEdit> {
        if !text[..existing.end].ends_with("\n)") {
            return None;
        }
        Some(TextEdit::insert(existing.end - 1, statements.replace("import ", "\t") + "\n"))
    }

    fn new_test_file_body(&self, _file: &Source, tests: &[Item]) -> String {
        joined(tests, "\n\n", "", Some("\t"))
    }
}
