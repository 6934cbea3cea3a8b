//! Recognises test files and tests.

use std::path::Path;

use seed_grammars::{Node, Parsed, Role};

/// Whether a file holds tests, judging by its path relative to the project's root.
pub fn is_test_path(name: &str) -> bool {
    let path = Path::new(name);
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let mut folders = path.parent().into_iter().flat_map(Path::iter);
    stem.starts_with("test_")
        || matches!(stem, "test" | "tests" | "conftest")
        || ["_test", "_tests", "_unittest", ".test", ".spec", "-test", "-spec"].iter().any(|end| stem.ends_with(end))
        || (name.ends_with(".java") && (stem.ends_with("Test") || stem.ends_with("Tests")))
        || folders.any(|folder| matches!(folder.to_str(), Some("tests" | "test" | "__tests__" | "spec")))
}

/// Whether a node is a test function, or a call that declares a test.
pub(crate) fn is_test(parsed: &Parsed<'_>, node: Node<'_>) -> bool {
    if let Some(callee) = node.child_by_field_name("function") {
        let name = parsed.text_of(callee).split(['.', '(']).next().unwrap_or_default();
        return parsed.language.traits.test_callees.contains(&name);
    }
    parsed.language.definition(node).is_some_and(|definition| {
        let head = &parsed.text[definition.range.start..definition.name.end_byte().max(definition.range.start)];
        let name = parsed.text_of(definition.name);
        definition.fact.role == Role::Function
            && (name.to_lowercase().starts_with("test")
                || head.contains("test]")
                || head.contains("Test\n")
                || head.contains("@Test"))
    })
}
