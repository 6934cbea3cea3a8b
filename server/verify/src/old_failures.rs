//! A test that fails with and without a change proves nothing. If it is about the changed code, the other tests
//! cannot make up for it.

use seed_edit::Source;
use seed_edit::check::is_test_path;
use seed_edit::words::mentions;
use seed_grammars::NodeExt as _;
use seed_runners::Case;
use seed_workspace::Snapshot;

use crate::needs::files_using;

/// Whether a failing test names a definition of `file`.
pub(crate) fn names(id: &str, case: &Case, name: &str, file: &Source, snapshot: &Snapshot) -> bool {
    let mut paths = files_using(snapshot, file, name);
    paths.retain(|path| is_test_path(&seed_edit::Files::name(snapshot, path)));
    paths.push(&file.path);
    let names_it = |tests: &Source| {
        if case.is_test {
            text_of_test(tests, &case.name).any(|text| mentions(text, name))
        } else {
            // A whole file of tests did not load.
            let stem = tests.path.file_stem().unwrap_or_default().to_string_lossy();
            tests.path != file.path && id.contains(&*stem)
        }
    };
    paths.into_iter().filter_map(|path| snapshot.get(path)).any(|tests| names_it(&tests))
}

/// The statements in a file that have a test's name or title in them.
fn text_of_test<'f>(file: &'f Source, title: &'f str) -> impl Iterator<Item = &'f str> {
    let statement_at = move |(offset, _): (usize, &str)| {
        let parsed = file.parsed()?;
        let token = parsed.root.descendant_for_byte_range(offset, offset + title.len())?;
        if title.is_empty() || parsed.text_of(token).trim_matches(['"', '\'', '`']) != title {
            return None;
        }
        let path = token.path_from(parsed.root);
        let lists = parsed.language.traits.statement_lists;
        let pair = path.windows(2).rfind(|pair| lists.contains(&pair[0].kind()))?;
        Some(parsed.text_of(pair[1]))
    };
    file.text.match_indices(title).filter_map(statement_at)
}
