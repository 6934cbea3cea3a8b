//! The test conventions of C and C++.

use std::path::{Path, PathBuf};

use seed_edit::rewrite::TestSetting;
use seed_grammars::{Import, Item};
use seed_protocol::Result;

use super::{Conventions, Subject, relative, stem};

pub(super) struct C;

impl Conventions for C {
    fn locate(&self, subject: &Subject<'_>) -> (PathBuf, &'static str) {
        let root = subject.snapshot.root();
        let tests = subject.tests_under(root);
        let framework_of = |path: &Path| {
            [("gtest", "googletest"), ("catch2", "catch2"), ("doctest", "doctest")]
                .into_iter()
                .find(|(mark, _)| subject.text_of(path).contains(mark))
        };
        let is_c = subject.parsed.language.name == "c";
        let framework = if is_c { None } else { tests.iter().take(5).find_map(|path| framework_of(path)) };
        let named = tests
            .iter()
            .copied()
            .filter(|path| stem(path).replace("test_", "").replace("_test", "").replace("-test", "") == subject.stem());
        let folder = subject.tests_folder(root, &["tests", "test"]).unwrap_or_else(|| root.join("tests"));
        let extension = if is_c { "c" } else { "cpp" };
        let Some((_, framework)) = framework else {
            // Such a test is a program, and a file has room for only one `main`.
            let function = subject.function.map(|name| format!("_{name}")).unwrap_or_default();
            return (
                folder.join(format!("test_{}{function}.{extension}", subject.stem())),
                "assert.h with a main function",
            );
        };
        (
            subject
                .best_of(named, |_| true)
                .unwrap_or_else(|| folder.join(format!("{}_test.{extension}", subject.stem()))),
            framework,
        )
    }

    fn setting(&self, subject: &Subject<'_>, file: &Path, framework: &str) -> Result<TestSetting> {
        let library = match framework {
            "googletest" => "gtest/gtest.h",
            "catch2" => "catch2/catch_test_macros.hpp",
            "doctest" => "doctest/doctest.h",
            _ => "assert.h",
        };
        let declares = |header: &PathBuf| {
            subject.names.iter().any(|name| seed_edit::words::mentions(&subject.text_of(header), name))
        };
        // A static function has no header, and is reached by including its source.
        let header = ["h", "hpp"].into_iter().map(|extension| subject.path.with_extension(extension)).find(declares);
        let own = relative(file, header.as_deref().unwrap_or(subject.path));
        Ok(TestSetting {
            imports: vec![Import::new(library, Item::Effect, ""), Import::new(&own, Item::Star, "")],
            ..TestSetting::default()
        })
    }
}
