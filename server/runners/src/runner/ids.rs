//! Makes the ids of JavaScript tests, which have a file and titles, the same in every run.

use std::path::Path;

/// A reported file's name. A run takes the project's own path out of what it prints, but not where JSON escapes it.
pub(super) fn file_name(reported: &str, folder: &Path) -> String {
    let name = reported.replace('\\', "/");
    if !name.starts_with('/') && name.get(1..3) != Some(":/") {
        return name;
    }
    let ends = || name.match_indices('/').map(|(at, _)| &name[at + 1..]).filter(|end| !end.starts_with('/'));
    let in_project = ends().find(|end| folder.ancestors().take_while(is_named).any(|base| base.join(end).is_file()));
    // A new file is only in the scratch copy.
    let in_copy = || name.split_once("/project/").map(|(_, end)| end);
    in_project.or_else(in_copy).unwrap_or(&name).to_owned()
}

fn is_named(folder: &&Path) -> bool {
    folder.file_name().is_some()
}

/// A title has no marked parameters, so each word with a digit in it counts as one.
pub(super) fn function(file: &str, title: &str) -> String {
    let words = title.split(' ').map(|word| if word.contains(|c: char| c.is_ascii_digit()) { "*" } else { word });
    format!("{file} > {}", words.collect::<Vec<_>>().join(" "))
}
