//! What a change does to documentation: whether it loses some, and whether it touches anything else.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use seed_grammars::{NodeExt as _, Visit, docstring, walk_range};

use super::doc_contents::{Docs, Loss};
use crate::comments::{code_lines, is_comment_line};
use crate::diff::common_ends;
use crate::{FileChange, Source};

/// Something that the old documentation had, and the new has not.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LostDocs {
    /// A definition's name, or else the file's.
    owner: String,
    lost: Loss,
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

/// The range of each text that differs from the other, widened by a byte to touch the code that it may document.
fn changed_parts(old: &Source, new: &Source) -> [Range<usize>; 2] {
    let (head, tail) = common_ends(&old.text, &new.text);
    [old, new].map(|file| head.saturating_sub(1)..file.text.len() - tail + 1)
}

/// The comments and docstrings in a part of a file. Adjacent comments are merged.
fn comments_in(file: &Source, part: &Range<usize>) -> Vec<Range<usize>> {
    let lines = file.lines();
    let is_comment = |line: &usize| is_comment_line(lines.get(*line), file);
    // A run of line comments is taken whole, since a line's meaning depends on the lines above it.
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

/// The docs of each definition near a part of a file. Overloads share one entry.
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

/// The first loss in a file. `is_only_docs` means that the action only adds documentation, and so must keep every
/// sentence of every comment. Other actions may reword what they change.
pub fn lost_docs(old: &Source, new: &Source, is_only_docs: bool) -> Option<LostDocs> {
    let [old_part, new_part] = changed_parts(old, new);
    let mut new_docs: HashMap<String, Vec<Docs>> = HashMap::new();
    for (name, docs) in docs_by_definition(new, &new_part) {
        new_docs.entry(name).or_default().push(docs);
    }
    for (name, docs) in docs_by_definition(old, &old_part) {
        let Some(namesakes) = new_docs.get(&name) else { continue };
        // Several definitions may have this name, and the docs are lost only if none of them keeps the docs.
        let losses: Option<Vec<_>> = namesakes.iter().map(|new| docs.lost_in(new, is_only_docs)).collect();
        if let Some(lost) = losses.into_iter().flatten().next() {
            return Some(LostDocs { owner: format!("`{name}`"), lost });
        }
    }
    if !is_only_docs {
        return None;
    }
    let lost = docs_in(old, &old_part).lost_in(&docs_in(new, &new_part), true)?;
    Some(LostDocs { owner: old.name.clone(), lost })
}

/// Whether a change touches more than comments and blank lines. Directives and the examples in docs are code.
pub fn changes_code(file: &FileChange) -> bool {
    let FileChange::Edit { old, new } = file else { return true };
    let [old_part, new_part] = changed_parts(old, new);
    file.is_rename()
        || code_lines(old, &old_part) != code_lines(new, &new_part)
        || docs_in(old, &old_part).examples != docs_in(new, &new_part).examples
}
