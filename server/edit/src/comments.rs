//! Tells comments from code.

use std::collections::HashSet;
use std::ops::Range;

use seed_grammars::{DocStyle, NodeExt, Visit, docstring, walk_range};

use crate::lines::is_blank;
use crate::{Source, TextEdit, apply_edits};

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

/// Whether a comment is an instruction to a tool, such as `// eslint-disable`. Such a comment counts as code.
pub fn is_directive(comment: &str) -> bool {
    const MARKS: [&str; 30] = [
        "eslint-",
        "@ts-",
        "biome-ignore",
        "prettier-ignore",
        "oxlint-",
        "deno-lint",
        "c8 ignore",
        "v8 ignore",
        "istanbul ignore",
        "__PURE__",
        "__NO_SIDE_EFFECTS__",
        "@jsx",
        "-environment",
        "webpackChunkName",
        "<reference ",
        "//go:",
        "// +build",
        "//export ",
        "NOLINT",
        "nolint",
        "# type:",
        "# noqa",
        "# nosec",
        "# pragma",
        "# pylint:",
        "# pyright:",
        "# mypy:",
        "# fmt:",
        "-*-",
        "seed-ignore",
    ];
    let is_encoding = comment.starts_with('#') && (comment.contains(" coding:") || comment.contains("coding="));
    is_encoding || MARKS.iter().any(|mark| comment.contains(mark))
}

/// A file's lines, without blank lines and without the comments and docstrings that touch `part`.
pub(crate) fn code_lines(file: &Source, part: &Range<usize>) -> Vec<String> {
    let mut edits = Vec::new();
    if let Some(parsed) = file.parsed() {
        walk_range(parsed.root, part, |node| {
            let holds_docs = node == parsed.root
                || node.kind() == "block" && node.parent().is_some_and(|parent| parent.kind().ends_with("definition"));
            let docs = docstring(node).filter(|docs| {
                holds_docs
                    && parsed.language.traits.docs == DocStyle::Docstring
                    && !parsed.text_of(*docs).starts_with(['f', 'F'])
            });
            edits.extend(docs.map(|docs| TextEdit::replace(docs.byte_range(), "")));
            let text = parsed.text_of(node);
            if node.is_comment() && !is_directive(text) && !text.starts_with("#!") {
                edits.push(TextEdit::replace(node.start_byte()..node.start_byte() + text.trim_end().len(), ""));
            } else if node.is_string() && node.parent().is_none_or(|parent| parent.kind() != "expression_statement") {
                // The blank lines and spaces inside a string are code.
                edits.push(TextEdit::replace(node.byte_range(), text.escape_debug().to_string()));
            }
            if node.is_comment() || node.is_string() { Visit::Skip } else { Visit::Children }
        });
    }
    let code = apply_edits(&file.text, edits);
    let is_code = |line: &&str| !is_blank(line) && (file.language.is_some() || !is_comment_line(line, file));
    let original: HashSet<&str> = file.text.lines().collect();
    // A line keeps its trailing space, unless a comment was cut from it.
    code.lines()
        .filter(is_code)
        .map(|line| if original.contains(line) { line } else { line.trim_end() }.to_owned())
        .collect()
}
