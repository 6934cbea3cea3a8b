//! Finds syntax errors. tree-sitter misses Python's indentation errors and flags valid TypeScript, so ruff's and
//! oxc's parsers judge those languages.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::{PySourceType, Stmt};

use crate::{Family, Language, Node, NodeExt, Parsed, Visit, walk};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

/// Both parsers recurse, and text may nest as deeply as it is long.
const STACK_PER_BYTE: usize = 4096;
const MAX_STACK: usize = 256 << 20;
const MAX_NESTING: usize = 4000;
/// A shorter text cannot fill the stack without brackets.
const LONG_TEXT: usize = 256 << 10;
const MAX_TREE_DEPTH: usize = 50_000;

impl Language {
    /// Whether an error is only a doubt, since macros hide what the code really is.
    pub fn has_doubtful_parser(&self) -> bool {
        self.family() == Family::C
    }

    pub fn syntax_errors(&self, text: &str) -> Vec<SyntaxError> {
        let strict = match self.family() {
            Family::Python => python_errors,
            Family::Ecma => ecma_errors,
            _ => return self.tree_errors(text),
        };
        let may_be_deep = text.len() > LONG_TEXT || has_many_open_brackets(text);
        if let Some(offset) = may_be_deep.then(|| self.too_deep(text)).flatten() {
            return vec![SyntaxError { offset, message: "the code is nested too deeply".into() }];
        }
        let stack = (text.len() * STACK_PER_BYTE).clamp(2 << 20, MAX_STACK);
        let parse = || strict(self, text);
        let found = if stacker::remaining_stack().is_some_and(|left| left >= stack) {
            catch_unwind(AssertUnwindSafe(parse)).ok()
        } else {
            let thread = std::thread::Builder::new().stack_size(stack);
            std::thread::scope(|scope| thread.spawn_scoped(scope, parse).ok()?.join().ok())
        };
        found.unwrap_or_else(|| self.tree_errors(text))
    }

    /// tree-sitter does not recurse, and knows which brackets are in a string.
    fn too_deep(&self, text: &str) -> Option<usize> {
        let (mut brackets, mut around, mut found) = (0usize, Vec::new(), None);
        walk(self.parse(text).root_node(), |node| {
            match node.kind() {
                "(" | "[" | "{" | "${" => brackets += 1,
                ")" | "]" | "}" => brackets = brackets.saturating_sub(1),
                _ => {}
            }
            while around.pop_if(|end| *end <= node.start_byte()).is_some() {}
            around.push(node.end_byte());
            found = found.or((brackets > MAX_NESTING || around.len() > MAX_TREE_DEPTH).then(|| node.start_byte()));
            if found.is_some() { Visit::Skip } else { Visit::Children }
        });
        found
    }

    /// tree-sitter's errors. It is less exact, but it never stops at the first.
    pub fn tree_errors(&self, text: &str) -> Vec<SyntaxError> {
        let mut errors = Vec::new();
        walk(self.parse(text).root_node(), |node| {
            if node.is_missing() {
                errors.push(SyntaxError { offset: node.start_byte(), message: format!("expected {}", node.kind()) });
            } else if node.is_error() {
                errors.push(SyntaxError { offset: node.start_byte(), message: "unexpected text".into() });
            }
            if node.has_error() { Visit::Children } else { Visit::Skip }
        });
        errors
    }
}

impl Parsed<'_> {
    /// The top-level statements around `range`, where any module that parses could stand in their place. Only Python
    /// has such seams: elsewhere a statement may run on into the next.
    pub fn replaceable_around(&self, range: &Range<usize>) -> Option<Range<usize>> {
        if self.language.family() != Family::Python || self.root.has_error() {
            return None;
        }
        let is_seam = |node: &Node<'_>| {
            let before = &self.text[..node.start_byte()];
            !node.is_comment() && before.ends_with('\n') && !before.trim_end().ends_with('\\')
        };
        let at = |offset: usize| self.root.first_named_child_for_byte(offset);
        let start = std::iter::successors(at(range.start), Node::prev_named_sibling)
            .find(|node| node.start_byte() <= range.start && is_seam(node));
        let end = std::iter::successors(at(range.end), Node::next_named_sibling)
            .find(|node| node.start_byte() >= range.end && is_seam(node));
        Some(start.map_or(0, |node| node.start_byte())..end.map_or(self.text.len(), |node| node.start_byte()))
    }
}

fn has_many_open_brackets(text: &str) -> bool {
    let mut depth = 0usize;
    text.bytes().any(|byte| {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_NESTING
    })
}

fn python_errors(_: &Language, text: &str) -> Vec<SyntaxError> {
    let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
    let errors = parsed.errors().iter();
    let errors =
        errors.map(|error| SyntaxError { offset: error.location.start().into(), message: error.error.to_string() });
    let mut jumps = StrayJumps { in_function: false, in_loop: false, errors: errors.collect() };
    jumps.visit_body(parsed.suite());
    jumps.errors
}

/// A wrong indent leaves these where CPython rejects them and ruff's parser does not.
struct StrayJumps {
    in_function: bool,
    in_loop: bool,
    errors: Vec<SyntaxError>,
}

impl StatementVisitor<'_> for StrayJumps {
    fn visit_stmt(&mut self, statement: &Stmt) {
        let outer = (self.in_function, self.in_loop);
        let mut stray =
            |offset: usize, message: &str| self.errors.push(SyntaxError { offset, message: message.into() });
        match statement {
            Stmt::FunctionDef(_) => (self.in_function, self.in_loop) = (true, false),
            Stmt::ClassDef(_) => (self.in_function, self.in_loop) = (false, false),
            Stmt::For(_) | Stmt::While(_) => self.in_loop = true,
            Stmt::Return(jump) if !outer.0 => stray(jump.range.start().into(), "`return` outside a function"),
            Stmt::Break(jump) if !outer.1 => stray(jump.range.start().into(), "`break` outside a loop"),
            Stmt::Continue(jump) if !outer.1 => stray(jump.range.start().into(), "`continue` outside a loop"),
            _ => {}
        }
        walk_stmt(self, statement);
        (self.in_function, self.in_loop) = outer;
    }
}

fn ecma_errors(language: &Language, text: &str) -> Vec<SyntaxError> {
    let source_type = match language.name {
        "typescript" => oxc_span::SourceType::ts(),
        "tsx" => oxc_span::SourceType::tsx(),
        _ => oxc_span::SourceType::jsx(),
    };
    let allocator = oxc_allocator::Allocator::default();
    let parsed = oxc_parser::Parser::new(&allocator, text, source_type.with_unambiguous(true)).parse();
    let mut errors: Vec<SyntaxError> = Vec::new();
    for error in parsed.diagnostics.iter() {
        let offset = error.labels.iter().map(|label| label.offset() as usize).max().unwrap_or(0);
        errors.push(SyntaxError { offset, message: error.message.to_string() });
    }
    // A Markdown fence reads as template strings, so the parser lets it through.
    let in_comment =
        |at: usize| parsed.program.comments.iter().any(|c| (c.span.start..c.span.end).contains(&(at as u32)));
    for (offset, _) in text.match_indices("```") {
        let starts_line = text[..offset].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
        if starts_line && !in_comment(offset) {
            errors.push(SyntaxError { offset, message: "a Markdown fence is not code".into() });
        }
    }
    errors
}
