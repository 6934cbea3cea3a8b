//! The test conventions of Rust, Go, Java, C and C++.

use std::path::{Path, PathBuf};

use seed_edit::rewrite::TestSetting;
use seed_grammars::{Import, Item, NodeExt};
use seed_protocol::Result;

use super::{Conventions, Subject, relative, stem};

pub(super) struct Rust;
pub(super) struct Go;
pub(super) struct Java;
pub(super) struct C;

fn package_line(subject: &Subject<'_>) -> Option<String> {
    let line = subject.parsed.root.named().into_iter().find(|node| node.kind().starts_with("package_"))?;
    Some(subject.parsed.text_of(line).to_owned())
}

impl Conventions for Rust {
    fn locate(&self, subject: &Subject<'_>) -> (PathBuf, &'static str) {
        let is_folder_module = matches!(subject.stem(), "mod" | "lib" | "main");
        let folder = if is_folder_module { subject.folder().to_owned() } else { subject.path.with_extension("") };
        let apart =
            Some(folder.join("tests.rs")).filter(|file| subject.parsed.text.contains("mod tests;") && file.exists());
        (apart.unwrap_or_else(|| subject.path.to_owned()), "cargo test")
    }

    fn setting(&self, _: &Subject<'_>, _: &Path, _: &str) -> Result<TestSetting> {
        Ok(TestSetting { imports: vec![Import::new("super", Item::Star, "")], ..TestSetting::default() })
    }
}

impl Conventions for Go {
    fn locate(&self, subject: &Subject<'_>) -> (PathBuf, &'static str) {
        let named = |middle: &str| subject.folder().join(format!("{}{middle}_test.go", subject.stem()));
        // A test file in the package `x_test` cannot use the package's names bare.
        let is_external = subject
            .text_of(&named(""))
            .lines()
            .any(|line| line.starts_with("package ") && line.trim_end().ends_with("_test"));
        (named(if is_external { "_internal" } else { "" }), "go test")
    }

    fn setting(&self, subject: &Subject<'_>, _: &Path, _: &str) -> Result<TestSetting> {
        let standard =
            ["testing", "errors", "fmt", "reflect", "strings"].map(|name| Import::new(name, Item::Module, name));
        Ok(TestSetting { package: package_line(subject), imports: standard.to_vec(), ..TestSetting::default() })
    }
}

impl Conventions for Java {
    fn locate(&self, subject: &Subject<'_>) -> (PathBuf, &'static str) {
        let package = subject.package(&["pom.xml", "build.gradle", "build.gradle.kts"]);
        let own = subject.folder().strip_prefix(package).unwrap_or(subject.folder());
        let folder = match own.strip_prefix("src/main") {
            Ok(rest) => package.join("src/test").join(rest),
            Err(_) => package.join("src/test/java").join(own.strip_prefix("src").unwrap_or(own)),
        };
        let named = |suffix: &str| folder.join(format!("{}{suffix}.java", subject.stem()));
        let file = Some(named("Tests")).filter(|file| file.exists()).unwrap_or_else(|| named("Test"));
        let example = subject
            .tests_under(package)
            .first()
            .map(|path| path.to_path_buf())
            .filter(|_| !file.exists())
            .unwrap_or(file.clone());
        let evidence =
            [example, package.join("pom.xml"), package.join("build.gradle")].map(|path| subject.text_of(&path));
        let is_older =
            evidence.iter().find(|text| text.contains("junit")).is_some_and(|text| !text.contains("jupiter"));
        (file, if is_older { "junit4" } else { "junit5" })
    }

    fn setting(&self, subject: &Subject<'_>, _: &Path, framework: &str) -> Result<TestSetting> {
        let (api, asserts) = if framework == "junit4" {
            ("org.junit", "org.junit.Assert")
        } else {
            ("org.junit.jupiter.api", "org.junit.jupiter.api.Assertions")
        };
        let checks = ["Equals", "NotEquals", "ArrayEquals", "True", "False", "Null", "NotNull", "Same", "Throws"];
        let mut imports: Vec<_> = checks.map(|check| Import::named(asserts, &format!("assert{check}"))).to_vec();
        imports.push(Import::named(api, "Test"));
        imports.extend(subject.parsed.imports().into_iter().filter(|import| !import.local.is_empty()));
        Ok(TestSetting { package: package_line(subject), imports, ..TestSetting::default() })
    }
}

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
        let framework =
            tests.iter().take(5).find_map(|path| framework_of(path)).filter(|_| !is_c).map(|(_, framework)| framework);
        let named = tests
            .iter()
            .copied()
            .filter(|path| stem(path).replace("test_", "").replace("_test", "").replace("-test", "") == subject.stem());
        let folder = subject.tests_folder(root, &["tests", "test"]).unwrap_or_else(|| root.join("tests"));
        let extension = if is_c { "c" } else { "cpp" };
        let Some(framework) = framework else {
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
