//! A project's own settings for pytest.

use std::path::Path;

use seed_workspace::Snapshot;

use crate::packages::text_of;

const PYTEST_CONFIGS: [&str; 7] =
    ["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"];

pub(crate) fn configures_pytest(snapshot: &Snapshot, folder: &Path) -> bool {
    let has_file = ["pytest.ini", "conftest.py", "tests/conftest.py"].iter().any(|name| folder.join(name).is_file());
    has_file || !pytest_settings(snapshot, folder).is_empty()
}

/// The text of each file in a folder that configures pytest.
pub(crate) fn pytest_settings(snapshot: &Snapshot, folder: &Path) -> Vec<std::sync::Arc<str>> {
    let texts = PYTEST_CONFIGS.iter().map(|name| text_of(snapshot, &folder.join(name)));
    texts.filter(|text| text.contains("pytest")).collect()
}
