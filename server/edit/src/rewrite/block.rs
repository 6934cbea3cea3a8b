//! Lines of code that can be moved to another depth without changing the strings in them.

use std::ops::Range;

use seed_grammars::{Family, NodeExt, Parsed, Visit, walk_range};

use crate::lines::{indent_at, indent_of, indent_unit, is_blank};
use crate::{Source, words};

#[derive(Debug, Clone, Default)]
pub(super) struct Block {
    lines: Vec<String>,
    /// The lines of each string that spans several, whose indentation is part of its value.
    strings: Vec<Range<usize>>,
}

fn multiline_strings(parsed: &Parsed<'_>, range: &Range<usize>) -> Vec<Range<usize>> {
    let mut strings = Vec::new();
    walk_range(parsed.root, range, |node| {
        if node.start_position().row == node.end_position().row {
            return Visit::Skip;
        }
        if !node.is_string() {
            return Visit::Children;
        }
        let is_docstring = parsed.language.family() == Family::Python
            && node.parent().is_some_and(|parent| parent.kind() == "expression_statement");
        if !is_docstring && node.start_byte() >= range.start && node.end_byte() <= range.end {
            strings.push(node.byte_range());
        }
        Visit::Skip
    });
    strings
}

impl Block {
    pub(super) fn plain(text: &str) -> Self {
        Self { lines: text.lines().map(String::from).collect(), strings: Vec::new() }
    }

    pub(super) fn cut(parsed: &Parsed<'_>, range: Range<usize>) -> Self {
        let mut block = Self::plain(&format!(
            "{}{}",
            indent_at(parsed.text, range.start),
            parsed.text[range.clone()].trim_start_matches([' ', '\t'])
        ));
        let line_of = |offset: usize| parsed.text[range.start..offset].matches('\n').count();
        block.strings = multiline_strings(parsed, &range)
            .iter()
            .map(|string| line_of(string.start)..line_of(string.end) + 1)
            .collect();
        block
    }

    pub(super) fn text(&self) -> String {
        self.lines.join("\n")
    }

    pub(super) fn indent(&self) -> &str {
        self.lines.iter().find(|line| !is_blank(line)).map_or("", |line| indent_of(line))
    }

    pub(super) fn rename(&mut self, old: &str, new: &str) {
        if let Some((line, at)) =
            self.lines.iter_mut().find_map(|line| words::positions(&line.clone(), old).next().map(|at| (line, at)))
        {
            line.replace_range(at..at + old.len(), new);
        }
    }

    /// A model that takes the indentation off a method takes it off the strings inside too. This puts theirs back.
    pub(super) fn restore_strings(&mut self, file: &Source, range: &Range<usize>) {
        let Some(parsed) = file.parsed() else { return };
        for original in multiline_strings(&parsed, range) {
            let original: Vec<&str> = file.text[original].lines().collect();
            let last = original.len() - 1;
            let is_same = |lines: &[String]| {
                lines.len() == original.len()
                    && lines[0].ends_with(original[0])
                    && lines[last].trim_start().starts_with(original[last].trim_start())
                    && (1..last).all(|index| lines[index].trim() == original[index].trim())
            };
            for string in self
                .strings
                .iter()
                .filter(|string| self.lines.get((*string).clone()).is_some_and(is_same))
                .cloned()
                .collect::<Vec<_>>()
            {
                for (line, original) in self.lines[string].iter_mut().zip(&original).skip(1) {
                    *line = format!("{}{}", indent_of(original), line.trim_start());
                }
            }
        }
    }

    /// The lines with the first at `indent`, and each level written as `unit`, joined without a last ending.
    pub(super) fn render(&self, indent: &str, unit: Option<&str>) -> String {
        self.render_from(self.indent(), indent, unit)
    }

    pub(super) fn render_from(&self, base: &str, indent: &str, unit: Option<&str>) -> String {
        let in_string = |index: usize| self.strings.iter().any(|string| string.start < index && index < string.end);
        let code = self.lines.iter().enumerate().filter(|(index, _)| !in_string(*index)).map(|(_, line)| line.as_str());
        // Code that kept the file's depth kept its levels too, however its continuation lines are aligned.
        let units = indent_unit(code).zip(unit).filter(|(own, unit)| {
            own.contains('\t') != unit.contains('\t')
                || (own.len(), unit.len()) == (4, 2) && !self.has_step(2)
                || (own.len(), unit.len()) == (2, 4)
        });
        let moved = self.lines.iter().enumerate().map(|(index, line)| {
            if in_string(index) || (base == indent && units.is_none()) {
                return line.clone();
            }
            if is_blank(line) {
                return String::new();
            }
            let Some(rest) = line.strip_prefix(base) else {
                let outdent = base.len().saturating_sub(indent_of(line).len());
                return format!("{}{}", &indent[..indent.len().saturating_sub(outdent)], line.trim_start());
            };
            let Some((own, unit)) = units else { return format!("{indent}{rest}") };
            let aligned = rest.trim_start_matches(own);
            format!("{indent}{}{aligned}", unit.repeat((rest.len() - aligned.len()) / own.len()))
        });
        moved.collect::<Vec<_>>().join("\n")
    }

    fn has_step(&self, step: usize) -> bool {
        self.lines.iter().any(|line| indent_of(line).len() == self.indent().len() + step)
    }
}
