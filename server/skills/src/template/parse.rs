//! Parses a template's source.

use std::ops::Range;

use super::{Mistake, Piece, Section, Template, TemplateError};

const MAX_NESTING: usize = 32;

struct Tag<'s> {
    /// One of `#^/!>`, or empty for a value.
    sigil: &'s str,
    name: &'s str,
    /// The source text that the tag replaces.
    range: Range<usize>,
}

struct OpenSection<'s> {
    name: &'s str,
    line: usize,
    is_inverted: bool,
    /// The pieces before the section, at the enclosing level.
    outer: Vec<Piece>,
}

pub(super) fn parse(source: &str) -> Result<Vec<Piece>, TemplateError> {
    let mut open: Vec<OpenSection<'_>> = Vec::new();
    let mut pieces = Vec::new();
    let mut text_start = 0;
    let (mut line, mut previous_tag) = (1, 0);
    while let Some(start) = source[text_start..].find("{{").map(|found| text_start + found) {
        line += source[previous_tag..start].matches('\n').count();
        previous_tag = start;
        let Tag { sigil, name, range } = read_tag(source, start).map_err(|mistake| mistake.at(line))?;
        pieces.push(Piece::Text(source[text_start..range.start].to_owned()));
        text_start = range.end;
        match sigil {
            "#" | "^" if open.len() == MAX_NESTING => return Err(Mistake::TooDeep.at(line)),
            "#" | "^" => {
                open.push(OpenSection { name, line, is_inverted: sigil == "^", outer: std::mem::take(&mut pieces) });
            }
            "/" => {
                let Some(opened) = open.pop().filter(|section| section.name == name) else {
                    return Err(Mistake::MismatchedSection { name: name.to_owned() }.at(line));
                };
                let body = std::mem::replace(&mut pieces, opened.outer);
                let section = Some(Section { is_inverted: opened.is_inverted, body });
                pieces.push(Piece::Tag { name: name.to_owned(), line: opened.line, section });
            }
            ">" => match Template::partial(name) {
                Some(partial) => pieces.extend(partial.pieces),
                None => return Err(Mistake::UnknownPartial { name: name.to_owned() }.at(line)),
            },
            "!" => {}
            _ => pieces.push(Piece::Tag { name: name.to_owned(), line, section: None }),
        }
    }
    if let Some(section) = open.pop() {
        return Err(Mistake::UnclosedSection { name: section.name.to_owned() }.at(section.line));
    }
    pieces.push(Piece::Text(source[text_start..].to_owned()));
    Ok(pieces)
}

fn read_tag(source: &str, start: usize) -> Result<Tag<'_>, Mistake> {
    let closer = if source[start..].starts_with("{{{") { "}}}" } else { "}}" };
    let length = source[start..].find(closer).ok_or(Mistake::UnclosedTag { closer })?;
    let content = source[start..start + length].trim_start_matches(['{', '&']).trim();
    let (sigil, name) = content.split_at(usize::from(content.starts_with(['#', '^', '/', '!', '>'])));
    let mut range = start..start + length + closer.len();
    // A tag with a sigil that is alone on its line replaces the whole line, so that no blank line is left.
    let before = source[..range.start].trim_end_matches([' ', '\t']);
    let after = source[range.end..].trim_start_matches([' ', '\t', '\r']);
    let is_alone = (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with('\n'));
    if !sigil.is_empty() && is_alone {
        range = before.len()..source.len() - after.len().saturating_sub(1);
    }
    Ok(Tag { sigil, name: name.trim(), range })
}
