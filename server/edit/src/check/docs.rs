//! What a change does to documentation: whether it loses some, and whether it touches anything else.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;

use seed_grammars::{NodeExt as _, Visit, docstring, walk_range};

use super::is_comment_line;
use crate::diff::common_ends;
use crate::rewrite::code_lines;
use crate::words::{excerpt, words};
use crate::{FileChange, Source, indent_of};

/// With fewer words than this, a sentence is a stub that says nothing worth keeping.
const SHORTEST_SENTENCE: usize = 3;
const SECTIONS: [&str; 4] = ["# Safety", "# Panics", "# Errors", "Raises:"];

/// Something that the old documentation had, and the new has not.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LostDocs {
    /// A definition's name, or else the file's.
    owner: String,
    lost: Loss,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Loss {
    Example,
    Tag(String),
    Deprecation,
    Sentence(String),
}

impl fmt::Display for LostDocs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.lost {
            Loss::Example => f.write_str("it drops an example")?,
            Loss::Tag(tag) => write!(f, "it drops `{tag}`")?,
            Loss::Deprecation => f.write_str("it drops the deprecation")?,
            Loss::Sentence(start) => write!(f, "it drops \"{start}\"")?,
        }
        write!(f, " from the docs of {}", self.owner)
    }
}

/// Documentation without its comment marks, in its three kinds.
#[derive(Default)]
struct Docs {
    prose: String,
    /// Their lines, trimmed.
    examples: Vec<String>,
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
    fn add(&mut self, comment: &str) {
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
        if let Some((directive, _)) = line.split_once("::").filter(|_| line.starts_with(".. ")) {
            self.tags.push(format!("{directive}::"));
        } else if SECTIONS.contains(&line) || line.starts_with(":raises") {
            self.tags.push(line.split(": ").next().unwrap_or(line).to_owned());
        }
        let starts_item = line.is_empty() || line.starts_with(['@', ':', '-']);
        self.prose.extend([if starts_item { "\n" } else { " " }, line]);
    }

    /// The worst that `new` lacks. A sentence may be put in other words, so half of its own are enough.
    fn lost_in(&self, new: &Self, minds_prose: bool) -> Option<Loss> {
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
        if !minds_prose {
            return None;
        }
        let kept: HashSet<_> = stems(&new.prose).collect();
        let is_lost = |sentence: &&str| {
            let own: Vec<_> = stems(sentence).collect();
            own.len() >= SHORTEST_SENTENCE && 2 * own.iter().filter(|stem| kept.contains(*stem)).count() < own.len()
        };
        let mut sentences = self.prose.lines().flat_map(|line| line.split_inclusive(". "));
        sentences.find(is_lost).map(|sentence| Loss::Sentence(excerpt(sentence)))
    }
}

/// The starts of the words that carry meaning. In scripts with no spaces, each character is a word.
fn stems(text: &str) -> impl Iterator<Item = String> {
    let telling = words(text).filter(|word| word.len() > 2 && !["the", "and", "for"].contains(&&*word.to_lowercase()));
    telling.flat_map(|word| {
        if word.chars().all(|c| c >= '\u{2e80}') {
            word.chars().map(String::from).collect()
        } else {
            vec![word.to_lowercase().chars().take(4).collect()]
        }
    })
}

/// The bytes of each text that differ from the other, with the line after them, whose docs they may be.
fn changed_parts(old: &Source, new: &Source) -> [Range<usize>; 2] {
    let (head, tail) = common_ends(&old.text, &new.text);
    [old, new].map(|file| head.saturating_sub(1)..file.text.len() - tail + 1)
}

/// The comments and docstrings in a part of a file. Comments on lines that follow each other are one.
fn comments_in(file: &Source, part: &Range<usize>) -> Vec<Range<usize>> {
    let lines = file.lines();
    let is_comment = |line: &usize| is_comment_line(lines.get(*line), file);
    // A run of line comments is taken whole, since a line's meaning depends on those above it.
    let touched = lines.covering(&(part.start..part.end.min(file.text.len())));
    let first = (0..touched.start).rev().take_while(is_comment).last().unwrap_or(touched.start);
    let end = (touched.end..lines.len()).take_while(is_comment).last().map_or(touched.end, |last| last + 1);
    let mut comments: Vec<Range<usize>> = Vec::new();
    let mut add = |comment: Range<usize>| match comments.last_mut() {
        Some(last) if file.text.get(last.end..comment.start).is_some_and(|gap| gap.trim().is_empty()) => {
            last.end = comment.end;
        }
        _ => comments.push(comment),
    };
    let Some(parsed) = file.parsed() else {
        (first..end).filter(is_comment).for_each(|line| add(lines.start(line)..lines.start(line + 1)));
        return comments;
    };
    let mut docstrings = Vec::new();
    walk_range(parsed.root, &(lines.start(first)..lines.start(end)), |node| {
        if node.is_comment() || docstrings.contains(&node) {
            add(node.byte_range());
            return Visit::Skip;
        }
        if matches!(node.kind(), "module" | "block") {
            docstrings.extend(docstring(node));
        }
        Visit::Children
    });
    comments
}

fn docs_in(file: &Source, part: &Range<usize>) -> Docs {
    let mut docs = Docs::default();
    comments_in(file, part).into_iter().for_each(|comment| docs.add(&file.text[comment]));
    docs
}

/// The docs of each definition near a part of a file. Overloads share theirs.
fn docs_by_definition(file: &Source, part: &Range<usize>) -> Vec<(String, Docs)> {
    let Some(parsed) = file.parsed() else { return Vec::new() };
    // A doc comment stands above its definition, so the next line of code counts too.
    let comments_end = comments_in(file, part).last().map_or(part.end, |last| last.end.max(part.end));
    let rest = &file.text[file.text.ceil_char_boundary(comments_end)..];
    let next_line = rest.trim_start().lines().next().unwrap_or_default();
    let mut end = file.text.len() - rest.trim_start().len() + next_line.len();
    let below = parsed.language.definitions_around(parsed.root, &(end.saturating_sub(1)..end));
    end = below.last().map_or(end, |definition| end.max(definition.name.end_byte()));
    let mut found: Vec<(String, Docs)> = Vec::new();
    for (path, definition) in parsed.definitions_in(&(part.start..end)) {
        let name = path.join(".");
        if found.last().is_none_or(|(last, _)| *last != name) {
            found.push((name, Docs::default()));
        }
        if let Some(((_, docs), range)) = found.last_mut().zip(parsed.docs_of(&definition)) {
            docs.add(&file.text[range]);
        }
    }
    found
}

/// The first loss in a file. `is_only_docs` says that the action was to add documentation, and so to lose no sentence
/// of any comment. Other actions may reword what they change.
pub fn lost_docs(old: &Source, new: &Source, is_only_docs: bool) -> Option<LostDocs> {
    let [old_part, new_part] = changed_parts(old, new);
    let mut now: HashMap<String, Vec<Docs>> = HashMap::new();
    for (name, docs) in docs_by_definition(new, &new_part) {
        now.entry(name).or_default().push(docs);
    }
    for (name, docs) in docs_by_definition(old, &old_part) {
        let losses = now.get(&name).into_iter().flatten().map(|new| docs.lost_in(new, is_only_docs));
        if let Some(lost) = losses.collect::<Option<Vec<_>>>().and_then(|losses| losses.into_iter().next()) {
            return Some(LostDocs { owner: format!("`{name}`"), lost });
        }
    }
    if !is_only_docs {
        return None;
    }
    let lost = docs_in(old, &old_part).lost_in(&docs_in(new, &new_part), true)?;
    Some(LostDocs { owner: old.name.clone(), lost })
}

/// Whether a change is to more than comments and blank lines. Directives and the examples in docs are code.
pub fn changes_code(file: &FileChange) -> bool {
    let FileChange::Edit { old, new } = file else { return true };
    let [old_part, new_part] = changed_parts(old, new);
    file.is_rename()
        || code_lines(old, &old_part) != code_lines(new, &new_part)
        || docs_in(old, &old_part).examples != docs_in(new, &new_part).examples
}
