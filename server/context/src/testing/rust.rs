//! The test conventions of Rust.

use std::path::{Path, PathBuf};

use seed_edit::rewrite::TestSetting;
use seed_grammars::{Import, Item};
use seed_protocol::Result;

use super::{Conventions, Subject};

pub(super) struct Rust;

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

    fn manifests(&self) -> &'static [&'static str] {
        &["Cargo.toml"]
    }

    fn runs_whole_packages(&self) -> bool {
        true
    }
}
