//! The common ways to lay out new tests in a file.

use seed_grammars::{Node, NodeExt, Parsed};

use crate::fragment::Item;
use crate::lines::{indent_at, line_start};
use crate::{Source, TextEdit};

/// Tests that are to be added to a file that is not empty.
pub(crate) struct NewTests<'a> {
    pub(crate) file: &'a Source,
    pub(crate) parsed: Parsed<'a>,
    pub(crate) items: &'a [Item],
    /// The import statements that the tests need.
    pub(crate) imports: &'a [String],
    /// The edit that puts `imports` with the imports at the top of the file.
    pub(crate) import_edit: Option<TextEdit>,
    /// One level of the file's indentation, if the file has any.
    pub(crate) unit: Option<&'a str>,
}

/// The items at `indent`, with `gap` between them.
pub(crate) fn joined(items: &[Item], gap: &str, indent: &str, unit: Option<&str>) -> String {
    items.iter().map(|item| item.render(indent, unit)).collect::<Vec<_>>().join(gap)
}

impl NewTests<'_> {
    pub(crate) fn indent_step(&self) -> &str {
        self.unit.unwrap_or("    ")
    }

    /// `edit`, and the edit that adds the imports at the top of the file.
    pub(crate) fn with_file_imports(&self, edit: TextEdit) -> Vec<TextEdit> {
        self.import_edit.iter().cloned().chain([edit]).collect()
    }

    /// Adds the tests at the end of the file, or above the block that runs the file as a script.
    pub(crate) fn at_top_level(&self) -> TextEdit {
        let (text, gap) = (self.parsed.text, self.parsed.language.traits.top_level_gap);
        let tests = joined(self.items, gap, "", self.unit);
        let statements = self.parsed.root.named();
        match statements.iter().find(|node| self.parsed.text_of(**node).starts_with("if __name__")) {
            Some(main) => TextEdit::insert(line_start(text, main.start_byte()), tests + gap),
            None => TextEdit::insert(text.trim_end().len(), format!("{gap}{tests}")),
        }
    }

    /// Adds the tests before the closing brace of a class or module.
    pub(crate) fn at_end_of(&self, body: Node<'_>) -> TextEdit {
        let text = self.parsed.text;
        let indent = format!("{}{}", indent_at(text, body.start_byte()), self.indent_step());
        let tests = joined(self.items, "\n\n", &indent, self.unit);
        let end = text[..body.end_byte().saturating_sub(1)].trim_end().len();
        let before_brace = if text[end..].starts_with('}') { "\n" } else { "" };
        TextEdit::insert(end, format!("\n\n{tests}{before_brace}"))
    }
}
