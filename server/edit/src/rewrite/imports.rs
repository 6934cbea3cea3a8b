//! Puts imports with the imports, once.

use seed_grammars::{Family, Import, Item, NodeExt, Parsed, docstring};
use seed_protocol::{Error, Result};

use super::fragment;
use crate::TextEdit;
use crate::lines::line_end;

/// Whether one import makes another needless, or would clash with it.
pub(super) fn binds_same_name(a: &Import, b: &Import) -> bool {
    let is_bound = |import: &Import| !import.local.is_empty() && import.item != Item::Effect && !import.is_reexport;
    a == b
        || (is_bound(a) && is_bound(b) && a.local == b.local && !(a.item == Item::Package && b.item == Item::Package))
}

/// The edit that adds those of a reply's imports that the file lacks.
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
        if missing.len() == item.imports().len() && file.language.family() != Family::Go {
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
    let top = file.root.named();
    let is_import = |node: &seed_grammars::Node<'_>| file.imports_of(*node).iter().any(|import| !import.is_reexport);
    let first_import = top
        .iter()
        .position(is_import)
        .filter(|&first| top[..first].iter().all(|node| file.language.definition_in(*node).is_none()));
    let last_import = first_import.and_then(|first| {
        top[first..].iter().filter(|node| !node.is_comment()).take_while(|node| is_import(node)).last()
    });
    if let Some(last) = last_import {
        let end = last.start_byte() + file.text_of(*last).trim_end().len();
        if file.language.family() == Family::Go && file.text[..end].ends_with("\n)") {
            return Some(TextEdit::insert(end - 1, lines.replace("import ", "\t") + "\n"));
        }
        if lines.starts_with("from __future__") {
            return Some(TextEdit::insert(top[first_import?].start_byte(), lines + "\n"));
        }
        return Some(TextEdit::insert(line_end(file.text, end), format!("\n{lines}")));
    }
    // With no imports yet, they go after whatever must come first: a shebang, a licence, a docstring, a directive.
    let module_docs = docstring(file.root).map(|string| string.end_byte());
    let mut preamble_end = None;
    for node in &top {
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
    Some(match preamble_end {
        Some(end) => TextEdit::insert(line_end(file.text, end), format!("\n\n{lines}")),
        None if file.language.family() == Family::Python => TextEdit::insert(0, lines + "\n\n\n"),
        None => TextEdit::insert(0, lines + "\n\n"),
    })
}
