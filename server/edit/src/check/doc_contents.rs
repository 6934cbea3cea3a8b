//! Reads documentation as prose, examples and tags, and finds what a new version lacks.

use std::collections::HashSet;

use crate::indent_of;
use crate::words::{excerpt, words};

/// With fewer words than this, a sentence is a stub that says nothing worth keeping.
const SHORTEST_SENTENCE: usize = 3;
const SECTIONS: [&str; 4] = ["# Safety", "# Panics", "# Errors", "Raises:"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Loss {
    Example,
    Tag(String),
    Deprecation,
    Sentence(String),
}

/// Documentation without its comment marks.
#[derive(Default)]
pub(super) struct Docs {
    prose: String,
    /// The trimmed lines of all examples.
    pub(super) examples: Vec<String>,
    /// Such as `@deprecated`, `@param total` or `# Safety`.
    tags: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Prose,
    Fence,
    /// After `>>>`, until a blank line.
    Doctest,
    /// After `@example`, until the next tag.
    ExampleTag,
}

fn without_marks(line: &str) -> &str {
    const MARKS: [&str; 12] = ["///", "//!", "//", "/**", "/*!", "/*", "*/", "*", "r\"\"\"", "\"\"\"", "'''", "--"];
    let line = line.trim();
    let line = MARKS.iter().find_map(|mark| line.strip_prefix(mark)).unwrap_or(line);
    ["*/", "\"\"\"", "'''"].iter().find_map(|mark| line.strip_suffix(mark)).unwrap_or(line)
}

impl Docs {
    pub(super) fn add(&mut self, comment: &str) {
        let (mut within, mut follows_blank) = (Within::Prose, false);
        for written in comment.lines() {
            let (indented, line) = (without_marks(written), without_marks(written).trim());
            let is_fence = ["```", "~~~", "<pre>", "</pre>"].iter().any(|mark| line.starts_with(mark));
            within = match within {
                Within::Fence if is_fence => Within::Prose,
                Within::Fence => Within::Fence,
                _ if is_fence => Within::Fence,
                _ if line.starts_with(">>>") => Within::Doctest,
                _ if line.starts_with("@example") => Within::ExampleTag,
                Within::Doctest if line.is_empty() => Within::Prose,
                Within::ExampleTag if line.starts_with('@') => Within::Prose,
                same => same,
            };
            // Rust and Go take an indented paragraph for code.
            let is_indented_code = follows_blank
                && written.trim_start().starts_with("//")
                && (indent_of(indented).len() > 4 || indented.starts_with('\t'));
            if within == Within::Prose && !is_fence && !is_indented_code {
                self.add_prose(line);
                follows_blank = line.is_empty();
            } else if !line.is_empty() && line != "@example" {
                self.examples.push(line.to_owned());
            }
        }
        self.prose.push('\n');
    }

    fn add_prose(&mut self, line: &str) {
        let mut parts = line.split_whitespace();
        while let Some(part) = parts.next() {
            let is_tag = part.strip_prefix('@').is_some_and(|name| name.starts_with(char::is_alphabetic));
            if part == "@param" {
                let name = parts.find(|part| !part.starts_with('{') && !part.ends_with('}')).unwrap_or_default();
                self.tags.push(format!("@param {}", words(name).next().unwrap_or_default()));
            } else if is_tag {
                self.tags.push(part.replace("@returns", "@return"));
            }
        }
        // Sphinx writes `.. deprecated:: 2.0` and `:raises KeyError:`.
        if line.starts_with(".. ")
            && let Some((directive, _)) = line.split_once("::")
        {
            self.tags.push(format!("{directive}::"));
        } else if SECTIONS.contains(&line) || line.starts_with(":raises") {
            self.tags.push(line.split(": ").next().unwrap_or(line).to_owned());
        }
        let starts_item = line.is_empty() || line.starts_with(['@', ':', '-']);
        self.prose.extend([if starts_item { "\n" } else { " " }, line]);
    }

    /// The most serious loss in `new`. A sentence may be reworded, so it counts as kept if half of its words remain.
    pub(super) fn lost_in(&self, new: &Self, compares_prose: bool) -> Option<Loss> {
        let is_deprecated = |docs: &Self| docs.prose.to_lowercase().contains("deprecated");
        let new_examples: HashSet<_> = new.examples.iter().collect();
        if self.examples.iter().any(|line| !new_examples.contains(line)) {
            return Some(Loss::Example);
        }
        if is_deprecated(self) && !is_deprecated(new) {
            return Some(Loss::Deprecation);
        }
        if let Some(tag) = self.tags.iter().find(|tag| !new.tags.contains(tag)) {
            return Some(Loss::Tag(tag.clone()));
        }
        if !compares_prose {
            return None;
        }
        let kept: HashSet<_> = stems(&new.prose).collect();
        let is_lost = |sentence: &&str| {
            let sentence: Vec<_> = stems(sentence).collect();
            sentence.len() >= SHORTEST_SENTENCE
                && 2 * sentence.iter().filter(|stem| kept.contains(*stem)).count() < sentence.len()
        };
        let mut sentences = self.prose.lines().flat_map(|line| line.split_inclusive(". "));
        sentences.find(is_lost).map(|sentence| Loss::Sentence(excerpt(sentence)))
    }
}

/// The starts of the words that carry meaning. In scripts with no spaces, each character is a word.
fn stems(text: &str) -> impl Iterator<Item = String> {
    let meaningful =
        words(text).filter(|word| word.len() > 2 && !["the", "and", "for"].contains(&&*word.to_lowercase()));
    meaningful.flat_map(|word| {
        if word.chars().all(|c| c >= '\u{2e80}') {
            word.chars().map(String::from).collect()
        } else {
            vec![word.to_lowercase().chars().take(4).collect()]
        }
    })
}
