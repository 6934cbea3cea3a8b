//! Puts rewritten lines back, where the scope is a selection or a whole file.

use seed_grammars::{NodeExt, Parsed};
use seed_protocol::{Error, Result};

use super::block::Block;
use super::{Subject, definition, fragment, imports};
use crate::lines::{indent_of, indent_unit, is_blank, line_end};
use crate::words::same_ignoring_space;
use crate::{Lines, TextEdit};

pub(super) fn edits(subject: &Subject<'_>, code: &str) -> Result<Vec<TextEdit>> {
    let lines = subject.file.lines();
    let scope = lines.covering(&subject.range);
    let mut edits = Vec::new();
    let mut code = code;
    if let Some(file) = subject.file.parsed() {
        let items = fragment::parse(file.language, code).unwrap_or_else(|_| fragment::lenient(file.language, code));
        let definitions = file.definitions_in(&subject.range);
        let is_inside =
            |range: &std::ops::Range<usize>| subject.range.start <= range.start && range.end <= subject.range.end;
        // The whole function around the selection may come back.
        let around = definitions.iter().rfind(|(path, found)| {
            !is_inside(&found.range) && items.iter().any(|item| item.defines(path[path.len() - 1]))
        });
        if let Some((path, outer)) = around.filter(|(_, outer)| {
            outer.fact.role == seed_grammars::Role::Function && !outer.fact.node.has_error() && subject.name.is_none()
        }) {
            return definition::edits(subject, path, outer, code);
        }
        let mut local_until = 0;
        for (path, found) in definitions.iter().filter(|(_, found)| is_inside(&found.range)) {
            let name = path[path.len() - 1];
            let is_kept = match definition::stands_alone(subject.file, found) {
                true => items.iter().any(|item| item.defines(name) || item.name() == Some(name)),
                false => crate::words::mentions(code, name),
            };
            if found.range.start >= local_until && subject.instruction.is_none() && !is_kept {
                return Err(Error::malformed(format!("The reply leaves out `{name}`.")));
            }
            if found.fact.role == seed_grammars::Role::Function {
                local_until = local_until.max(found.range.end);
            }
        }
        let has_imports = file.import_statements().iter().any(|(node, _)| is_inside(&node.byte_range()));
        let leading: Vec<_> = items.into_iter().take_while(|item| !item.imports().is_empty()).collect();
        let is_local = |item: &fragment::Item| subject.text().contains(item.code.text().trim());
        if !has_imports && scope.start > 0 && !leading.iter().any(is_local) {
            edits.extend(imports::add_missing(&file, &leading)?);
            code = after_imports(&file, code, leading.len());
        }
    }
    let code = without_echo(code, &lines, &scope);
    if is_blank(code) {
        return Err(Error::malformed("The reply holds no new version of the selected lines."));
    }
    if same_ignoring_space(code, subject.text())
        && code.lines().map(str::trim).eq(subject.text().lines().map(str::trim))
        && subject.instruction.is_none()
    {
        return Ok(edits);
    }
    let tree = subject.file.language.map(|language| (language, language.parse(code)));
    let mut block = match &tree {
        Some((language, tree)) => Block::cut(&Parsed::new(language, code, tree), 0..code.len()),
        None => Block::plain(code),
    };
    block.restore_strings(subject.file, &subject.range);
    let unit = indent_unit(lines.iter()).filter(|_| tree.is_some());
    let first = (scope.start..scope.end).find(|&line| !is_blank(lines.get(line))).unwrap_or(scope.start);
    let last = (first..scope.end).rfind(|&line| !is_blank(lines.get(line))).unwrap_or(first);
    let new = block.render_from(least_indent(code, tree.is_some()), least_indent(subject.text(), tree.is_some()), unit);
    edits.push(TextEdit::replace(lines.start(first)..line_end(&subject.file.text, lines.start(last)), new));
    Ok(edits)
}

/// Whole statements start at their own depth. Other selections may start deeper than they end.
fn least_indent(code: &str, is_statements: bool) -> &str {
    let indents = code.lines().filter(|line| !is_blank(line)).map(indent_of);
    indents.take(if is_statements { 1 } else { usize::MAX }).min_by_key(|indent| indent.len()).unwrap_or_default()
}

fn after_imports<'c>(file: &Parsed<'_>, code: &'c str, count: usize) -> &'c str {
    let tree = file.language.parse(code);
    let statements: Vec<_> =
        tree.root_node().named().into_iter().filter(|node| !node.is_comment()).take(count).collect();
    let end = statements
        .last()
        .map_or(0, |last| line_end(code, last.start_byte() + code[last.byte_range()].trim_end().len()));
    &code[end..]
}

/// Drops the lines at either end of `code` that repeat what stands just outside the scope.
fn without_echo<'c>(code: &'c str, file: &Lines<'_>, scope: &std::ops::Range<usize>) -> &'c str {
    let lines = Lines::new(code);
    let filled = |lines: &Lines<'_>, range: std::ops::Range<usize>| {
        range.filter(|&line| !is_blank(lines.get(line))).collect::<Vec<_>>()
    };
    let own = filled(&lines, 0..lines.len());
    let texts = |lines: &Lines<'_>, indexes: &[usize]| {
        indexes.iter().map(|&line| lines.get(line).trim().to_owned()).collect::<Vec<_>>()
    };
    let reach = own.len().min(500) * 2;
    let reply = texts(&lines, &own);
    let around =
        [scope.start.saturating_sub(reach)..scope.start, scope.clone(), scope.end..(scope.end + reach).min(file.len())];
    let around = around.map(|range| filled(file, range));
    let [above, inside, below] = around.each_ref().map(|indexes| texts(file, indexes));
    // The same words are another statement where one is nested and the other is not.
    let is_deeper = |lines: &Lines<'_>, a: Option<&usize>, b: Option<&usize>| {
        a.zip(b).is_some_and(|(a, b)| indent_of(lines.get(*a)).len() > indent_of(lines.get(*b)).len())
    };
    let [is_above_nested, is_below_nested] =
        [around[0].last(), around[2].first()].map(|line| is_deeper(file, line, around[1].first()));
    // A line that the scope itself starts or ends with is its own, and a lone brace proves nothing.
    let is_telling = |echo: &[String]| echo.iter().any(|line| line.contains(crate::words::is_word_char));
    let head = (1..reply.len().min(500))
        .filter(|&n| !is_above_nested || is_deeper(&lines, own.get(n - 1), own.get(n)))
        .rfind(|&n| above.ends_with(&reply[..n]) && !inside.starts_with(&reply[..n]) && is_telling(&reply[..n]))
        .unwrap_or(0);
    let rest = &reply[head..];
    let tail = (1..rest.len().min(500)).rfind(|&n| {
        let echo = &rest[rest.len() - n..];
        let is_level = is_below_nested || !is_deeper(&lines, own.get(own.len() - n), own.get(head));
        is_level
            && below.starts_with(echo)
            && !inside.ends_with(echo)
            && (is_telling(echo) || head > 0 && closes_too_many(rest))
    });
    match own[head..own.len() - tail.unwrap_or(0)] {
        [first, .., last] => lines.slice(first..last + 1),
        [only] => lines.raw(only),
        [] => "",
    }
}

fn closes_too_many(lines: &[String]) -> bool {
    let count = |brace: char| lines.iter().map(|line| line.matches(brace).count()).sum::<usize>();
    count('}') > count('{')
}
