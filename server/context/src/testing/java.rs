//! The test conventions of Java.

use std::path::{Path, PathBuf};

use seed_edit::rewrite::TestSetting;
use seed_grammars::Import;
use seed_protocol::Result;

use super::{Conventions, Subject};

pub(super) struct Java;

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
        let example = match subject.tests_under(package).first() {
            Some(nearest) if !file.exists() => nearest.to_path_buf(),
            _ => file.clone(),
        };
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
        Ok(TestSetting { package: subject.package_line(), imports, ..TestSetting::default() })
    }
}
