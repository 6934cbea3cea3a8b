//! Adds the imports that a file lacks, next to its other imports.

use std::ops::Range;

use seed_grammars::{Import, Item, Node, NodeExt, Parsed, docstring};
use seed_protocol::{Error, Result};

use crate::languages::conventions;
use crate::lines::line_end;
use crate::{TextEdit, fragment};

/// Whether one import makes another needless, or would clash with it.
pub(super) fn binds_same_name(a: &Import, b: &Import) -> bool {
    let is_bound = |import: &Import| !import.local.is_empty() && import.item != Item::Effect && !import.is_reexport;
    a == b
        || (is_bound(a) && is_bound(b) && a.local == b.local && !(a.item == Item::Package && b.item == Item::Package))
}

/// The edit that adds the imports of a reply that the file lacks.
pub(super) fn add_missing(file: &Parsed<'_>, items: &[fragment::Item]) -> Result<Option<TextEdit>> {
    if items.iter().all(|item| item.imports().is_empty()) {
        return Ok(None);
    }
    let mut present = file.imports();
    let mut statements = Vec::new();
    for item in items.iter().filter(|item| !item.imports().is_empty()) {
        let missing: Vec<_> = item.imports().iter().filter(|import| !present.contains(import)).cloned().collect();
        if let Some(clash) = missing.iter().find(|import| present.iter().any(|other| binds_same_name(import, other))) {
            let Import { local, module, .. } = clash;
            return Err(Error::malformed(format!(
                "The reply imports `{local}` from {module}, but the file has it from elsewhere."
            )));
        }
        if missing.len() == item.imports().len() && !file.language.traits.has_import_blocks {
            statements.push(item.code.render("", None));
        } else {
            statements.extend(Import::write(file.language.family(), &missing, file.import_style()));
        }
        present.extend(missing);
    }
    Ok(insert(file, &statements))
}

pub(super) fn insert(file: &Parsed<'_>, statements: &[String]) -> Option<TextEdit> {
    if statements.is_empty() {
        return None;
    }
    let lines = statements.join("\n");
    if let Some(existing) = leading_imports(file) {
        let special = conventions(file.language).place_imports(file.text, &existing, &lines);
        return Some(
            special.unwrap_or_else(|| TextEdit::insert(line_end(file.text, existing.end), format!("\n{lines}"))),
        );
    }
    Some(match preamble_end(file) {
        Some(end) => TextEdit::insert(line_end(file.text, end), format!("\n\n{lines}")),
        None => TextEdit::insert(0, lines + file.language.traits.top_level_gap),
    })
}

/// The bytes of the file's first run of imports, unless a definition comes before it.
fn leading_imports(file: &Parsed<'_>) -> Option<Range<usize>> {
    let top = file.root.named();
    let is_import = |node: &Node<'_>| file.imports_of(*node).iter().any(|import| !import.is_reexport);
    let first = top.iter().position(is_import)?;
    if top[..first].iter().any(|node| file.language.definition_in(*node).is_some()) {
        return None;
    }
    let last = top[first..].iter().filter(|node| !node.is_comment()).take_while(|node| is_import(node)).last()?;
    Some(top[first].start_byte()..last.start_byte() + file.text_of(*last).trim_end().len())
}

/// The end of whatever must come before the imports: a shebang, a licence, a docstring or a directive.
fn preamble_end(file: &Parsed<'_>) -> Option<usize> {
    let module_docs = docstring(file.root).map(|string| string.end_byte());
    let mut preamble_end = None;
    for node in &file.root.named() {
        let end = node.start_byte() + file.text_of(*node).trim_end().len();
        let is_set_apart =
            file.text[end..].chars().take_while(|c| c.is_whitespace()).filter(|&c| c == '\n').count() > 1;
        let is_directive =
            node.kind() == "expression_statement" && node.named_child(0).is_some_and(|inner| inner.is_string());
        let text = file.text_of(*node);
        if is_directive
            || Some(end) == module_docs
            || node.kind().starts_with("package_")
            || ["#!", "//!", "#pragma"].iter().any(|s| text.starts_with(s))
            || (node.is_comment() && is_set_apart)
        {
            preamble_end = Some(end);
        } else if !node.is_comment() {
            break;
        }
    }
    preamble_end
}
