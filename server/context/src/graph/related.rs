//! A piece of code to show beside the scope, whole and as an outline.

use std::ops::Range;
use std::sync::Arc;

use seed_edit::{Source, indent_of};
use seed_grammars::{Definition, DocStyle, NodeExt, Parsed, Role};

use super::table::Binding;
use crate::Scope;

#[derive(Debug, Clone)]
pub struct Related {
    pub name: String,
    pub file: Arc<Source>,
    pub range: Range<usize>,
    /// Where its doc comment starts, or else where it does.
    pub(crate) docs_start: usize,
}

/// Beyond this size a definition is shown as an outline even when there is room, since it would drown the scope.
const LONG: usize = 2400;
const MAX_OUTLINE: usize = 3000;

impl Related {
    pub(super) fn new(name: &str, file: &Arc<Source>, range: Range<usize>) -> Self {
        Self { name: name.to_owned(), file: file.clone(), docs_start: range.start, range }
    }

    /// Overloads that follow each other become one.
    pub(super) fn of_bindings<'b, 'a: 'b>(bindings: impl Iterator<Item = &'b Binding<'a>>, scope: &Scope) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for binding in bindings {
            let (site, language) = (binding.site, binding.site.parsed.language);
            let name = if binding.name == site.node { "default" } else { binding.name() };
            let mut next = Self::new(name, site.file, language.extent(site.node).1);
            let docs = language.definition(site.node).and_then(|definition| site.parsed.docs_of(&definition));
            next.docs_start = docs
                .filter(|docs| docs.len() < LONG / 4)
                .map_or(next.range.start, |docs| docs.start.min(next.range.start));
            let continues = |last: &&mut Self| {
                last.name == next.name
                    && last.file.path == next.file.path
                    && only_comments(&site.parsed, last.range.end..next.range.start)
            };
            let is_around_scope = next.file.path == scope.file.path
                && next.range.contains(&scope.range.start)
                && binding.role() == Role::Function;
            // C's `typedef struct A { … } A` is two bindings.
            let is_repeat = all.iter().any(|known| {
                (&known.name, &known.file.path) == (&next.name, &next.file.path)
                    && known.range.start < next.range.end
                    && next.range.start < known.range.end
            });
            match all.last_mut().filter(continues) {
                Some(last) => last.range.end = next.range.end,
                None if is_around_scope || is_repeat => {}
                None => all.push(next),
            }
        }
        all
    }

    fn with_indent(&self, range: Range<usize>) -> &str {
        let text = &self.file.text;
        let margin = text[..range.start].trim_end_matches([' ', '\t']);
        &text[if margin.is_empty() || margin.ends_with('\n') { margin.len() } else { range.start }..range.end]
    }

    /// All of it, unless it is long.
    pub fn text(&self) -> String {
        if self.range.len() > LONG {
            self.outline()
        } else {
            self.with_indent(self.docs_start..self.range.end).to_owned()
        }
    }

    /// Its signature or, for a class, its members' signatures.
    pub fn outline(&self) -> String {
        let mut lines = Vec::new();
        if let Some(parsed) = self.file.parsed() {
            let mut inside_until = self.range.start;
            for (_, definition) in parsed.definitions_in(&self.range) {
                if definition.range.start >= inside_until {
                    let is_leaf = definition.fact.role == Role::Function || definition.body.is_none();
                    inside_until = if is_leaf { definition.range.end } else { inside_until };
                    lines.push(self.signature(&parsed, &definition, is_leaf));
                }
            }
        }
        if lines.is_empty() {
            let whole = self.with_indent(self.range.clone());
            let first = whole.lines().next().unwrap_or_default();
            lines.push(if first.len() < whole.len() { format!("{first} ...") } else { first.to_owned() });
        }
        let outline = lines.join("\n");
        if outline.len() <= MAX_OUTLINE {
            return outline;
        }
        let cut = &outline[..outline.floor_char_boundary(MAX_OUTLINE)];
        format!("{}\n...", cut.rsplit_once('\n').map_or("", |(whole_lines, _)| whole_lines))
    }

    fn signature(&self, parsed: &Parsed<'_>, definition: &Definition<'_>, is_leaf: bool) -> String {
        let end = definition.body.map_or(definition.range.end, |body| body.start_byte()).min(self.range.end);
        let head = self.with_indent(definition.range.start..end.max(definition.range.start)).trim_end();
        match (definition.body, parsed.language.traits.docs) {
            (None, _) => head.to_owned(),
            (_, DocStyle::Docstring) if is_leaf => format!("{head} ..."),
            (_, DocStyle::Docstring) => format!("{head}\n{}    ...", indent_of(head)),
            _ => format!("{head} {{ ... }}"),
        }
    }
}

fn only_comments(parsed: &Parsed<'_>, gap: Range<usize>) -> bool {
    let mut at = gap.start;
    while let Some(rest) = parsed.text.get(at..gap.end) {
        at = gap.end - rest.trim_start_matches(|c: char| c.is_whitespace() || c == ';').len();
        match parsed.root.descendant_for_byte_range(at, at + 1).filter(|node| at < gap.end && node.is_comment()) {
            Some(comment) => at = comment.end_byte(),
            None => return at == gap.end,
        }
    }
    false
}
