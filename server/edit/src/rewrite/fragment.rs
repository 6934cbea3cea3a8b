//! Splits the code in a fence into its imports, definitions and other statements.

use seed_grammars::{Definition, Family, Import, Language, Node, NodeExt, Parsed, Part, Role, Visit, walk};
use seed_protocol::{Error, Result};

use super::block::Block;
use crate::Lines;
use crate::lines::line_end;
use crate::words::{excerpt, mentions};

#[derive(Debug, Clone)]
pub(super) struct Item {
    pub(super) kind: Kind,
    pub(super) code: Block,
    /// The comments right above it.
    pub(super) comments: Block,
    /// Its doc comment or docstring.
    pub(super) docs: Option<Block>,
    /// It parsed only inside a class.
    pub(super) is_member: bool,
    pub(super) has_test: bool,
    /// A function's parameters and variables.
    pub(super) locals: Vec<String>,
}

#[derive(Debug, Clone)]
pub(super) enum Kind {
    Import(Vec<Import>),
    /// `head` is the text before its body.
    Definition {
        name: String,
        role: Role,
        head: String,
        members: Vec<Item>,
    },
    Variable(String),
    /// Go's and Java's `package` line.
    Package,
    Other,
}

const MAX_DEPTH: usize = 8;

impl Item {
    pub(super) fn name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Definition { name, .. } | Kind::Variable(name) => Some(name),
            _ => None,
        }
    }

    pub(super) fn imports(&self) -> &[Import] {
        if let Kind::Import(imports) = &self.kind { imports } else { &[] }
    }

    pub(super) fn members(&self) -> &[Self] {
        if let Kind::Definition { members, .. } = &self.kind { members } else { &[] }
    }

    pub(super) fn is_definition(&self) -> bool {
        matches!(self.kind, Kind::Definition { .. })
    }

    pub(super) fn binds(&self, name: &str) -> bool {
        self.locals.iter().any(|local| local == name)
    }

    /// Whether it is, or holds, a definition of this name.
    pub(super) fn defines(&self, name: &str) -> bool {
        self.is_definition() && (self.name() == Some(name) || self.members().iter().any(|member| member.defines(name)))
    }

    pub(super) fn render(&self, indent: &str, unit: Option<&str>) -> String {
        let comments = self.comments.render(indent, None);
        let separator = if comments.is_empty() { "" } else { "\n" };
        format!("{comments}{separator}{}", self.code.render(indent, unit))
    }
}

/// Refuses code with a syntax error, since a part of it might be taken for the whole.
pub(super) fn parse(language: &'static Language, code: &str) -> Result<Vec<Item>> {
    let invalid = |problem: &str| {
        Error::malformed(format!("The reply's code has a syntax error: {}.", problem.trim_end_matches('.')))
    };
    if language.family() == Family::Python {
        // Its pieces may stand at different depths, such as an import and a method, so each is judged alone.
        let items = lenient(language, code);
        let depth = items.iter().find(|item| item.is_definition()).map_or("", |item| item.code.indent());
        for item in &items {
            if let Some(error) = language.syntax_errors(&item.code.render("", None)).first() {
                return Err(invalid(&error.message));
            }
            if !item.is_definition() && !item.code.indent().is_empty() && item.code.indent() != depth {
                return Err(invalid(&format!("`{}` is wrongly indented", excerpt(&item.code.text()))));
            }
        }
        return Ok(items);
    }
    let errors = language.syntax_errors(code);
    let Some(error) = errors.first() else { return Ok(lenient(language, code)) };
    let doubtful = || language.has_doubtful_parser().then(|| lenient(language, code));
    as_members(language, code)
        .or_else(|| piece_by_piece(language, code))
        .or_else(doubtful)
        .ok_or_else(|| invalid(&error.message))
}

/// The items of code that may be broken, for a caller that takes only its documentation.
pub(super) fn lenient(language: &'static Language, code: &str) -> Vec<Item> {
    let tree = language.parse(code);
    let parsed = Parsed::new(language, code, &tree);
    items_in(&parsed, parsed.root, 0)
}

fn as_members(language: &'static Language, code: &str) -> Option<Vec<Item>> {
    let wrapped = format!("class Wrapper {{\n{code}\n}};");
    if !language.traits.methods_need_class || !language.syntax_errors(&wrapped).is_empty() {
        return None;
    }
    let class = lenient(language, &wrapped).into_iter().next()?;
    Some(class.members().iter().map(|member| Item { is_member: true, ..member.clone() }).collect())
}

/// For methods beside imports or functions, which parse neither in a class nor outside one.
fn piece_by_piece(language: &'static Language, code: &str) -> Option<Vec<Item>> {
    const MAX_TRIES: usize = 100;
    let lines = Lines::new(code);
    let mut depth = 0;
    let ends = (0..lines.len()).filter(|&line| {
        let text = lines.get(line).trim();
        depth += text.matches('{').count().cast_signed() - text.matches('}').count().cast_signed();
        depth == 0 && text.ends_with(['}', ';', '"', '\''])
    });
    let (mut items, mut start) = (Vec::new(), 0);
    for end in ends.take(MAX_TRIES) {
        let piece = lines.slice(start..end + 1);
        let plain = language.syntax_errors(piece).is_empty().then(|| lenient(language, piece));
        if let Some(found) = plain.or_else(|| as_members(language, piece)) {
            items.extend(found);
            start = end + 1;
        }
    }
    lines.slice(start..lines.len()).trim().is_empty().then_some(items)
}

fn items_in<'t>(parsed: &Parsed<'t>, list: Node<'t>, depth: usize) -> Vec<Item> {
    let mut items = Vec::new();
    let mut comments: Option<std::ops::Range<usize>> = None;
    let mut taken_until = 0;
    for node in list.named() {
        if node.start_byte() < taken_until || parsed.language.traits.attributes.contains(&node.kind()) {
            continue;
        }
        let adjoins = |above: &std::ops::Range<usize>, start: usize| {
            parsed.text[above.end..start.max(above.end)].matches('\n').count() <= 1
        };
        if node.is_comment() {
            let start = comments
                .take()
                .filter(|above| adjoins(above, node.start_byte()))
                .map_or(node.start_byte(), |above| above.start);
            comments = Some(start..node.start_byte() + parsed.text_of(node).trim_end().len());
            continue;
        }
        let definition = parsed.language.definition_in(node);
        let mut range =
            definition.as_ref().map_or_else(|| parsed.language.extent(node).1, |definition| definition.range.clone());
        // A semicolon or a comment after it on its last line goes with it.
        let rest = &parsed.text[range.end..line_end(parsed.text, range.end)];
        let after = rest.trim_start_matches([' ', '\t', ';']);
        if after.is_empty() || after.starts_with(parsed.language.traits.line_comment) {
            range.end += rest.len();
        }
        taken_until = range.end;
        let imports = parsed.imports_of(node);
        let kind = match &definition {
            Some(definition) => Kind::Definition {
                name: parsed.text_of(definition.name).to_owned(),
                role: definition.fact.role,
                head: parsed.text[range.start..definition.body.map_or(range.end, |body| body.start_byte())].to_owned(),
                members: definition
                    .body
                    .filter(|_| depth < MAX_DEPTH)
                    .map_or(Vec::new(), |body| items_in(parsed, body, depth + 1)),
            },
            None if !imports.is_empty() => Kind::Import(imports),
            None if node.kind().starts_with("package_") => Kind::Package,
            None => variable_in(parsed, node).map_or(Kind::Other, |name| Kind::Variable(name.to_owned())),
        };
        let mut has_test = false;
        walk(node, |inner| {
            has_test |= depth < 2 && crate::check::is_test(parsed, inner);
            if has_test || depth >= 2 { Visit::Skip } else { Visit::Children }
        });
        let function = definition.as_ref().filter(|it| depth < 2 && it.fact.role == Role::Function);
        items.push(Item {
            locals: function.map_or(Vec::new(), |function| locals_of(parsed, function)),
            kind,
            comments: comments
                .take()
                .filter(|above| adjoins(above, range.start))
                .map(|above| Block::cut(parsed, above))
                .unwrap_or_default(),
            docs: definition.and_then(|definition| parsed.docs_of(&definition)).map(|docs| Block::cut(parsed, docs)),
            code: Block::cut(parsed, range),
            is_member: false,
            has_test,
        });
    }
    items
}

/// There are none where one could be declared global.
fn locals_of(parsed: &Parsed<'_>, function: &Definition<'_>) -> Vec<String> {
    let mut names = Vec::new();
    if !mentions(&parsed.text[function.range.clone()], "global") {
        walk(function.fact.node, |node| {
            let facts = parsed.language.facts(node, &[Role::Parameter, Role::Variable, Role::Element]);
            let bound = facts.iter().filter_map(|fact| fact.get(Part::Name).or(fact.get(Part::Pattern)));
            names.extend(bound.map(|name| parsed.text_of(name).to_owned()));
            Visit::Children
        });
    }
    names
}

/// The name that a statement binds, if it is a plain declaration.
pub(super) fn variable_in<'t>(parsed: &Parsed<'t>, statement: Node<'t>) -> Option<&'t str> {
    match parsed.language.fact(statement, &[Role::Variable, Role::Constant]) {
        Some(fact) => fact.get(Part::Name).or(fact.get(Part::Pattern)).map(|name| parsed.text_of(name)),
        None if parsed.language.traits.wrappers.contains(&statement.kind()) => {
            statement.named().into_iter().find_map(|inner| variable_in(parsed, inner))
        }
        None => None,
    }
}
