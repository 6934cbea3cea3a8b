//! The test conventions of Python.

use std::path::{Path, PathBuf};

use seed_edit::rewrite::TestSetting;
use seed_edit::words::{is_word_char, mentions};
use seed_grammars::{Import, Item, NodeExt, Part, Role};
use seed_protocol::{Error, Result};

use super::{Conventions, Subject, stem};

pub(super) struct Python;

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];
const CONFIGS: [&str; 7] = [
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "requirements.txt",
    "requirements-dev.txt",
    "requirements-test.txt",
];

impl Conventions for Python {
    fn manifests(&self) -> &'static [&'static str] {
        &MANIFESTS
    }

    fn is_helper(&self, path: &Path) -> bool {
        !stem(path).starts_with("test") && !stem(path).ends_with("_test")
    }

    fn locate(&self, subject: &Subject<'_>) -> (PathBuf, &'static str) {
        let package = subject.package(&MANIFESTS);
        let own =
            if subject.stem() == "__init__" { stem(subject.folder()) } else { subject.stem() }.trim_start_matches('_');
        let mut tests = subject.tests_under(package);
        let has_conftest = tests.iter().any(|path| stem(path) == "conftest");
        tests.retain(|path| !self.is_helper(path));
        let module = module_name(subject, None);
        let named = tests
            .iter()
            .copied()
            .filter(|path| stem(path).strip_prefix("test_").or(stem(path).strip_suffix("_test")) == Some(own));
        let existing = subject.best_of(named, |path| mentions(&subject.text_of(path), &module));

        let uses_unittest =
            |path: &Path| subject.text_of(path).contains("TestCase") && !mentions(&subject.text_of(path), "pytest");
        let is_configured = has_conftest
            || package.join("pytest.ini").exists()
            || CONFIGS.iter().any(|name| subject.text_of(&package.join(name)).contains("pytest"));
        let is_unittest = match &existing {
            Some(file) if !subject.text_of(file).trim().is_empty() => uses_unittest(file),
            _ => !is_configured && tests.iter().take(5).any(|path| uses_unittest(path)),
        };
        let file = existing.unwrap_or_else(|| {
            let has_suffix = tests.first().is_some_and(|path| stem(path).ends_with("_test"));
            let is_beside_code =
                |path: &Path| !path.iter().skip(package.iter().count()).any(|part| part == "tests" || part == "test");
            // With no package to install, only a test beside a script can import it.
            let is_script =
                tests.is_empty() && !module.contains('.') && !MANIFESTS.iter().any(|name| package.join(name).exists());
            let folder = match subject.tests_folder(package, &["tests", "test"]) {
                _ if tests.first().is_some_and(|path| is_beside_code(path)) => subject.folder().to_owned(),
                Some(folder) => folder,
                None if is_script => subject.folder().to_owned(),
                None => package.join("tests"),
            };
            let named = |name: &str| {
                folder.join(if has_suffix { format!("{name}_test.py") } else { format!("test_{name}.py") })
            };
            // pytest cannot collect two files of one name.
            let is_taken = tests.iter().any(|path| path.file_name() == named(own).file_name());
            if is_taken { named(&format!("{}_{own}", stem(subject.folder()))) } else { named(own) }
        });
        (file, if is_unittest { "unittest" } else { "pytest" })
    }

    fn setting(&self, subject: &Subject<'_>, file: &Path, _: &str) -> Result<TestSetting> {
        let module = module_name(subject, Some(file));
        if !module.chars().all(|c| is_word_char(c) || c == '.') || module.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(Error::refused(format!("A test cannot import `{module}`, which is no valid module name."))
                .hint("Rename the file or its folder."));
        }
        let parsed = &subject.parsed;
        let defined = parsed.root.named().into_iter().filter_map(|node| match parsed.language.definition_in(node) {
            Some(definition) => Some(definition.name),
            None => parsed.language.fact(node.named_child(0)?, &[Role::Variable])?.get(Part::Name),
        });
        let mut imports = vec![
            Import::new("pytest", Item::Package, "pytest"),
            Import::new("unittest", Item::Package, "unittest"),
            Import::named("unittest", "TestCase"),
        ];
        imports.extend(["patch", "Mock", "MagicMock"].map(|name| Import::named("unittest.mock", name)));
        let names = defined
            .map(|name| parsed.text_of(name))
            .filter(|name| name.starts_with(char::is_uppercase) || subject.names.iter().any(|subject| subject == name));
        imports.extend(subject.names.iter().map(String::as_str).chain(names).map(|name| Import::named(&module, name)));
        imports.extend(
            parsed
                .imports()
                .into_iter()
                .filter(|import| !import.local.is_empty() && !import.module.starts_with(['.', '_'])),
        );
        Ok(TestSetting { imports, ..TestSetting::default() })
    }
}

/// The dotted name under which `test_file` can import the subject.
fn module_name(subject: &Subject<'_>, test_file: Option<&Path>) -> String {
    let package = subject.package(&MANIFESTS);
    let is_package =
        |folder: &&Path| folder.starts_with(subject.snapshot.root()) && folder.join("__init__.py").exists();
    let top = subject.folder().ancestors().take_while(is_package).last().and_then(Path::parent);
    let source = package.join("src");
    let imports_src =
        || subject.tests_under(package).iter().take(5).any(|path| subject.text_of(path).contains("from src."));
    let is_installed =
        || MANIFESTS.iter().chain(&["pytest.ini"]).any(|name| package.join(name).exists()) || top == Some(&source);
    let base = match top {
        _ if subject.path.starts_with(&source)
            && !is_package(&source.as_path())
            && is_installed()
            && !imports_src() =>
        {
            &source
        }
        Some(top) if !top.starts_with(&source) => top,
        None if test_file.and_then(Path::parent) == Some(subject.folder()) => subject.folder(),
        _ => package,
    };
    let path = subject.path.strip_prefix(base).unwrap_or(subject.path).with_extension("");
    path.iter().map(|part| part.to_string_lossy()).filter(|part| part != "__init__").collect::<Vec<_>>().join(".")
}
