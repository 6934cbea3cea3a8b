//! Changes to a definition that can affect the code that uses it.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use seed_grammars::{Definition, NodeExt, Parsed, Part, Role, Visit, walk_range};

use crate::Source;
use crate::diff::common_ends;
use crate::words::words;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum InterfaceChange {
    Removed(String),
    Signature(String),
    DroppedExport(String),
    DroppedDecorator { name: String, decorator: String },
}

impl fmt::Display for InterfaceChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Removed(name) => write!(f, "it removes or renames `{name}`"),
            Self::Signature(name) => write!(f, "it changes the signature of `{name}`"),
            Self::DroppedExport(name) => write!(f, "it drops the export of `{name}`"),
            Self::DroppedDecorator { name, decorator } => {
                write!(f, "it drops the decorator `{decorator}` from `{name}`")
            }
        }
    }
}

#[derive(PartialEq)]
struct Interface<'t> {
    path: Vec<&'t str>,
    signature: Vec<String>,
    exports: Vec<&'t str>,
    decorators: Vec<&'t str>,
}

pub fn interface_changes(old: &Source, new: &Source) -> Vec<InterfaceChange> {
    let Some((before, after)) = old.parsed().zip(new.parsed()) else { return Vec::new() };
    let (head, tail) = common_ends(&old.text, &new.text);
    // The range is widened to include a definition whose first word was removed.
    let changed = |text: &str| head.saturating_sub(200)..text.len() - tail + 200;
    let mut new_interfaces = interfaces(&after, &changed(&new.text));
    let mut old_interfaces = interfaces(&before, &changed(&old.text));
    // An interface that is the same on both sides is dropped from both.
    old_interfaces.retain(|old| {
        let Some(index) = new_interfaces.iter().position(|new| new == old) else { return true };
        new_interfaces.swap_remove(index);
        false
    });
    let mut changes = Vec::new();
    for was in &old_interfaces {
        let name = was.path.join(".");
        let Some(is) = new_interfaces.iter().find(|is| is.path == was.path) else {
            changes.push(InterfaceChange::Removed(name));
            continue;
        };
        if was.signature != is.signature {
            changes.push(InterfaceChange::Signature(name.clone()));
        }
        if was.exports.iter().any(|word| !is.exports.contains(word)) {
            changes.push(InterfaceChange::DroppedExport(name.clone()));
        }
        let dropped = was.decorators.iter().filter(|decorator| !is.decorators.contains(decorator));
        changes.extend(
            dropped.map(|decorator| InterfaceChange::DroppedDecorator {
                name: name.clone(),
                decorator: (*decorator).into(),
            }),
        );
    }
    let still_exported = other_exports(&after, &changed(&new.text));
    let dropped = other_exports(&before, &changed(&old.text)).into_iter().filter(|name| !still_exported.contains(name));
    let mut dropped: Vec<_> = dropped.filter(|name| !old_interfaces.iter().any(|was| was.path == [*name])).collect();
    dropped.sort_unstable();
    changes.extend(dropped.into_iter().map(|name| InterfaceChange::DroppedExport(name.into())));
    changes
}

/// The interfaces in a range. Definitions inside a function are left out, since no other code can use them.
fn interfaces<'t>(parsed: &Parsed<'t>, range: &Range<usize>) -> Vec<Interface<'t>> {
    let mut inside_until = 0;
    let mut found = Vec::new();
    for (path, definition) in parsed.definitions_in(range) {
        if definition.range.start >= inside_until {
            if definition.fact.role == Role::Function {
                inside_until = definition.range.end;
            }
            found.push(interface(parsed, path, &definition));
        }
    }
    found
}

fn interface<'t>(parsed: &Parsed<'t>, path: Vec<&'t str>, definition: &Definition<'t>) -> Interface<'t> {
    const EXPORTS: [&str; 4] = ["export", "default", "pub", "public"];
    // These tokens differ between ways to write the same function, and do not affect its callers.
    const SPELLING: [&str; 10] = ["function", "const", "let", "var", "=", "=>", "(", ")", ",", "mut"];
    let head = definition.range.start..definition.body.map_or(definition.range.end, |body| body.start_byte());
    let mut interface = Interface { path, signature: Vec::new(), exports: Vec::new(), decorators: Vec::new() };
    let mut is_async = false;
    walk_range(parsed.root, &head, |node| {
        let text = parsed.text_of(node);
        if node.is_comment() {
            return Visit::Skip;
        }
        if matches!(node.kind(), "decorator" | "attribute_item" | "annotation" | "marker_annotation") {
            interface.decorators.push(text.split('(').next().unwrap_or(text).trim());
        } else if node.is_string() {
            interface.signature.push(text.replace('\'', "\""));
        } else if node.child_count() > 0 {
            return Visit::Children;
        } else if EXPORTS.contains(&text) {
            interface.exports.push(text);
        } else if text == "async" {
            is_async = true;
        } else if !SPELLING.contains(&text) {
            interface.signature.push(text.into());
        }
        Visit::Skip
    });
    interface.signature.extend(is_async.then(|| "async".into()));
    if definition.body.is_none() && definition.fact.get(Part::Parameters).is_none() {
        interface.signature.clear();
    }
    interface
}

/// The names in `export { … }` and `export const …`.
fn other_exports<'t>(parsed: &Parsed<'t>, range: &Range<usize>) -> HashSet<&'t str> {
    let mut names = HashSet::new();
    walk_range(parsed.root, range, |node| match node.kind() {
        "program" | "export_statement" | "export_clause" => Visit::Children,
        "lexical_declaration" if node.parent() != Some(parsed.root) => Visit::Children,
        "export_specifier" => {
            names.extend(words(parsed.text_of(node)).last());
            Visit::Skip
        }
        _ => {
            if node.parent() != Some(parsed.root)
                && let Some(name) = node.child_by_field_name("name")
            {
                names.insert(parsed.text_of(name));
            }
            Visit::Skip
        }
    });
    names
}
