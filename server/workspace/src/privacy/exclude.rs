//! The `exclude` setting. People write patterns in many ways, and a pattern that matches nothing leaks files. So a file
//! is excluded if any likely reading of a pattern matches it.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use seed_protocol::{Error, Result};
use unicode_normalization::UnicodeNormalization as _;

use crate::resolve_links;

const QUOTES: [char; 10] = ['"', '\'', '`', '“', '”', '‘', '’', '„', '«', '»'];
const SEPARATORS: [char; 5] = [',', ';', '|', '，', '、'];
const BULLETS: [char; 3] = ['-', '–', '•'];
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// Patterns, with the folder that they start from.
pub(super) struct Exclude {
    base: PathBuf,
    within_base: Gitignore,
    full_paths: Gitignore,
}

impl Exclude {
    pub(super) fn new(base: &Path, patterns: &[String]) -> Result<Self> {
        let (mut within_base, mut full_paths) = (GitignoreBuilder::new(""), GitignoreBuilder::new(""));
        for pattern in patterns {
            check_exclude(pattern)?;
            for reading in readings(pattern, base) {
                add(&mut within_base, &reading);
                if let Some(rest) =
                    base.file_name().and_then(|name| reading.strip_prefix(&format!("{}/", name.display())))
                {
                    add(&mut within_base, &format!("/{rest}"));
                }
                if let Some(path) = as_full_path(&reading, base) {
                    add(&mut full_paths, &format!("/{}", with_slashes(&path).trim_start_matches('/')));
                }
            }
        }
        let built = |builder: GitignoreBuilder| builder.build().map_err(|error| bad_glob(&error));
        Ok(Self { base: base.to_owned(), within_base: built(within_base)?, full_paths: built(full_paths)? })
    }

    pub(super) fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let is_match = |patterns: &Gitignore, path: &Path| {
            !patterns.is_empty()
                && patterns
                    .matched_path_or_any_parents(folded(with_slashes(path).trim_start_matches('/')), is_folder)
                    .is_ignore()
        };
        path.strip_prefix(&self.base).is_ok_and(|relative| is_match(&self.within_base, relative))
            || is_match(&self.full_paths, path)
    }
}

/// Refuses a pattern that probably does not mean what its author intended.
pub fn check_exclude(pattern: &str) -> Result<()> {
    if pattern.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\r' | '\t')) {
        return Err(Error::usage("In `exclude`, a backslash between double quotes became a control character.")
            .hint("Write the path with `/`."));
    }
    for line in lines(pattern) {
        if line.starts_with('^') || (line.ends_with('$') && line.contains(['\\', '*'])) {
            return Err(Error::usage(format!("In `exclude`, `{line}` looks like a regular expression."))
                .hint("Write it as in .gitignore, such as `*.csv`."));
        }
        let mut builder = GitignoreBuilder::new("");
        builder.add_line(None, &line.replace('\\', "/")).map_err(|error| bad_glob(&error))?;
    }
    Ok(())
}

fn bad_glob(error: &ignore::Error) -> Error {
    Error::usage(format!("The `exclude` setting has a bad glob: {error}.")).hint("Mend it.")
}

/// Adds a pattern both as a glob and as a literal name, since a folder can be called `app/[id]`.
fn add(patterns: &mut GitignoreBuilder, reading: &str) {
    let glob = folded(reading);
    let plain = ['[', ']', '{', '}'].iter().fold(glob.clone(), |text, mark| text.replace(*mark, &format!("\\{mark}")));
    for spelling in [glob, plain] {
        // An invalid spelling can be skipped, because `check_exclude` has validated the main reading.
        let _ = patterns.add_line(None, &spelling);
    }
}

/// Normalises case and accents. Some file systems ignore case, and macOS stores an accent apart from its letter.
fn folded(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() }
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn lines(pattern: &str) -> impl Iterator<Item = String> {
    let is_invisible = |c: char| matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    let cleaned = pattern.lines().map(move |line| unquoted(&line.replace(is_invisible, "")).to_owned());
    cleaned.filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || QUOTES.contains(&c))
}

fn readings(pattern: &str, base: &Path) -> Vec<String> {
    let mut readings = Vec::new();
    for line in lines(pattern) {
        let line = line.split(" #").next().unwrap_or_default();
        let list = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')).unwrap_or(line);
        let mut pieces = vec![line];
        for item in split_unless_a_name(list, base, &|c| SEPARATORS.contains(&c)) {
            pieces.push(item);
            // A star on its own is a bullet, or a part of a name with a space in it.
            pieces
                .extend(split_unless_a_name(item, base, &char::is_whitespace).into_iter().filter(|word| *word != "*"));
        }
        for piece in pieces {
            readings.extend([piece.to_owned(), as_path(piece), as_path(unquoted(piece.trim_start_matches(BULLETS)))]);
        }
    }
    // A `!` would let one layer of settings take back what another excludes.
    readings.retain(|reading| !reading.is_empty() && !reading.starts_with('!'));
    readings.sort();
    readings.dedup();
    readings
}

fn as_path(piece: &str) -> String {
    let mut path = piece.replace('\\', "/");
    for (prefix, meaning) in [("file://", ""), ("${workspaceFolder}/", "/"), ("./", "/"), ("$HOME/", "~/")] {
        if let Some(rest) = path.strip_prefix(prefix) {
            path = format!("{meaning}{rest}");
        }
    }
    path.replace("//", "/")
}

/// Splits a list of patterns, unless a file or folder really has the separator in its name.
fn split_unless_a_name<'t>(text: &'t str, base: &Path, is_separator: &dyn Fn(char) -> bool) -> Vec<&'t str> {
    let path = as_path(text);
    let name_end = path.rfind(is_separator).map(|last| path[last..].find('/').map_or(path.len(), |slash| last + slash));
    let exists = |name: &str| {
        base.join(name.trim_start_matches('/')).exists() || with_home(name).exists() && name.starts_with(['/', '~'])
    };
    if name_end.is_none_or(|end| exists(&path[..end])) {
        return vec![text];
    }
    let mut open_braces = 0_usize;
    let pieces = text.split(|c: char| {
        match c {
            '{' => open_braces += 1,
            '}' => open_braces = open_braces.saturating_sub(1),
            _ => {}
        }
        open_braces == 0 && is_separator(c)
    });
    pieces.map(unquoted).collect()
}

fn with_home(path: &str) -> PathBuf {
    path.strip_prefix("~/").zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

/// Reads a pattern as an absolute path with its links followed, if it looks like such a path.
fn as_full_path(reading: &str, base: &Path) -> Option<PathBuf> {
    let path = if reading.starts_with("../") { base.join(reading) } else { with_home(reading) };
    let is_plain = |part: &std::path::Component<'_>| !part.as_os_str().to_string_lossy().contains(WILDCARDS);
    let plain: PathBuf = path.components().take_while(is_plain).collect();
    // `/tmp/` means the project's own `tmp`, even for a project that is in `/tmp`.
    let is_full = path.is_absolute() && (plain.components().count() > 2 || path.starts_with(base));
    let rest = path.components().skip(plain.components().count());
    is_full.then(|| resolve_links(&plain).components().chain(rest).collect())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn every_likely_reading_holds_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("my shop");
        std::fs::create_dir_all(root.join("old stuff")).unwrap();
        let excludes = |pattern: &str, name: &str| {
            let pattern = pattern.replace("ROOT", root.to_str().unwrap());
            Exclude::new(&root, &[pattern]).unwrap().matches(&root.join(name), false)
        };
        for pattern in [
            "legacy/\n- customers/ # theirs\n",
            "legacy/, customers/",
            "legacy/ customers/",
            "-legacy/ -customers/",
            "[legacy/; 'customers/']",
            "“customers/”",
            "customers\\acme\\",
            ".\\Customers\\*",
            "ROOT/customers/",
            "ROOT/legacy, ROOT/customers/**/*.py",
            "../my shop/customers",
            "my shop/customers/",
            "${workspaceFolder}/customers",
            "\u{200b}customers/*/*.{js,py}",
        ] {
            assert!(excludes(pattern, "customers/acme/a.py"), "{pattern}");
            assert!(!excludes(pattern, "src/a.py"), "{pattern}");
        }
        assert!(excludes("soci\u{e9}t\u{e9}/", "socie\u{301}te\u{301}/a.py") && excludes("app/[id]/", "app/[id]/a.ts"));
        assert!(excludes("old stuff/", "old stuff/a.py") && !excludes("old stuff/", "stuff/a.py"));
        assert!(excludes("ROOT", "a.py") && !excludes("/tmp/", "a.py") && !excludes("!a.py", "a.py"));
        for pattern in ["customers\u{7}cme", "^customers/", "*.{js"] {
            assert!(check_exclude(pattern).is_err(), "{pattern}");
        }
    }
}
