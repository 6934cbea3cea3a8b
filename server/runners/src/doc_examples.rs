//! The command that runs the doc examples of one file.

use seed_context::testing::package_of;
use seed_edit::Source;
use seed_grammars::Family;
use seed_workspace::Snapshot;

use crate::allow::AllowList;
use crate::check::Check;
use crate::packages::text_of;
use crate::pytest_config::pytest_settings;
use crate::runner::{Doctest, Runner, Selection, owned};

const DOCTEST_FLAGS: [&str; 4] =
    ["NORMALIZE_WHITESPACE", "IGNORE_EXCEPTION_DETAIL", "DONT_ACCEPT_TRUE_FOR_1", "DONT_ACCEPT_BLANKLINE"];

impl Check {
    /// `None` if `target` has no example that could run, or if the command is not allowed.
    pub fn doc_examples(snapshot: &Snapshot, target: &Source, allowed: &AllowList) -> Option<Self> {
        let package = package_of(snapshot, target);
        let selection = Selection { root: snapshot.root(), package, target: &target.path, files: &[] };
        let file = selection.argument_for(&target.path);
        let (listed_as, words) = match target.language?.family() {
            Family::Python if target.text.contains(">>>") => {
                let settings = pytest_settings(snapshot, package).concat();
                let mut words = owned(Doctest.leading_words());
                // pytest allows an ellipsis unless it is told otherwise.
                words.extend([file, "ELLIPSIS".to_owned()]);
                words.extend(DOCTEST_FLAGS.iter().filter(|flag| settings.contains(**flag)).map(ToString::to_string));
                (owned(&["python", "-m", "doctest"]), words)
            }
            Family::Rust if has_rust_example(&target.text) => {
                let manifest = text_of(snapshot, &package.join("Cargo.toml"));
                // Cargo runs the examples of a library only.
                if snapshot.get(&package.join("src/lib.rs")).is_none() && !manifest.contains("[lib]") {
                    return None;
                }
                let filter = file.replace('/', std::path::MAIN_SEPARATOR_STR);
                let words = owned(&["cargo", "test", "--doc", "--", &filter]);
                (words.clone(), words)
            }
            _ => return None,
        };
        allowed.covered_words(&listed_as)?;
        Some(Self::new(words, package, snapshot, target))
    }
}

fn has_rust_example(text: &str) -> bool {
    // An indented block is an example too.
    ["```", "~~~", "///     ", "//!     "].iter().any(|mark| text.contains(mark))
}
