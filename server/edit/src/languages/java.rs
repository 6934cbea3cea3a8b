use seed_grammars::NodeExt;

use super::Conventions;
use crate::fragment::Item;
use crate::test_layout::{NewTests, joined};
use crate::{Source, TextEdit};

pub(super) struct Java;

impl Conventions for Java {
    /// The tests go in a class that is named after the file.
    fn new_test_file_body(&self, file: &Source, tests: &[Item]) -> String {
        let class = file.path.file_stem().unwrap_or_default().to_string_lossy();
        format!("class {class} {{\n{}\n}}", joined(tests, "\n\n", "    ", None))
    }

    /// The tests go in the file's first class.
    fn insert_tests(&self, tests: &NewTests<'_>) -> Vec<TextEdit> {
        let file = &tests.parsed;
        let class = file.root.named().into_iter().find_map(|node| file.language.definition(node));
        let edit = match class.and_then(|class| class.body) {
            Some(body) => tests.at_end_of(body),
            None => tests.at_top_level(),
        };
        tests.with_file_imports(edit)
    }
}
