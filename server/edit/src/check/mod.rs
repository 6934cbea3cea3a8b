//! What a change is refused for, or warned about, whoever made it.

mod docs;
mod interface;
mod placeholder;
mod syntax;
mod test_code;

use std::collections::HashSet;

use seed_protocol::{Error, Result, limits};

pub use self::docs::{LostDocs, changes_code, lost_docs};
pub use self::interface::{InterfaceChange, interface_changes};
pub(crate) use self::test_code::is_test;
pub use self::test_code::{is_test_path, keeps_tests, only_adds_tests, test_module};
use crate::{Change, Source};

/// Refuses a change that adds a syntax error or leaves code out. Gives the doubts that are only warnings.
pub fn soundness(change: &Change) -> Result<Vec<String>> {
    limits::check_changed_files(change.files.len())?;
    for (file, new) in change.files.iter().filter_map(|file| Some((file, file.after()?))) {
        limits::SOURCE_FILE.check(&new.name, new.text.len())?;
        if let Some(line) = placeholder::find(file.texts().0, new) {
            let line = crate::words::excerpt(line);
            return Err(Error::malformed(format!("In {}, `{line}` stands in for real code.", new.name)));
        }
    }
    syntax(change)
}

/// Errors that were there before do not count.
pub fn syntax(change: &Change) -> Result<Vec<String>> {
    let mut doubts = Vec::new();
    for (file, new) in change.files.iter().filter_map(|file| Some((file, file.after()?))) {
        if file.before().is_some_and(|old| syntax::is_clean_where_changed(old, new)) {
            continue;
        }
        if let Some((line, problem)) = syntax::added_error(file.texts().0, new) {
            if !new.language.is_some_and(|language| language.has_doubtful_parser()) {
                return Err(Error::malformed(format!(
                    "The edit adds a syntax error at {}:{line}: {problem}.",
                    new.name
                )));
            }
            doubts.push(format!("{}:{line} may not parse", new.name));
        }
    }
    Ok(doubts)
}

/// A path may be changed once, and may not be both a file and a folder.
pub(crate) fn distinct_paths(change: &Change) -> Result<()> {
    let mut seen = HashSet::new();
    let repeated = change.paths().find(|file| !seen.insert(file.path));
    match repeated
        .or_else(|| change.paths().find(|file| file.path.ancestors().skip(1).any(|folder| seen.contains(folder))))
    {
        Some(file) => Err(Error::malformed(format!("Two edits disagree about {}.", file.name))),
        None => Ok(()),
    }
}

/// Whether a line is only a comment, as far as the line alone shows.
pub(crate) fn is_comment_line(line: &str, file: &Source) -> bool {
    let line = line.trim();
    let extension = file.path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    let marker = file.language.map_or_else(|| comment_marker(extension), |language| language.traits.line_comment);
    let in_block = || {
        let opens = line.trim_start_matches('{').starts_with("/*")
            && line.split_once("*/").is_none_or(|(_, rest)| matches!(rest, "" | "}"));
        opens || line == "*" || line == "*/" || line.starts_with("* ") && !line.ends_with(';')
    };
    line.starts_with(marker) || (marker == "//" && in_block())
}

fn comment_marker(extension: &str) -> &'static str {
    match extension {
        "md" | "markdown" | "html" | "xml" | "svg" | "txt" | "rst" => "<!--",
        "sql" | "lua" | "hs" => "--",
        "" | "sh" | "bash" | "zsh" | "rb" | "pl" | "r" | "yaml" | "yml" | "toml" | "ini" | "cfg" | "ex" | "nix"
        | "tf" => "#",
        _ => "//",
    }
}
