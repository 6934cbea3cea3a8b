//! What a change would break that still parses: names that nothing defines, and callers left behind.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use seed_edit::check::{InterfaceChange, interface_changes};
use seed_edit::words::{is_word_char, mentions, positions, words};
use seed_edit::{Change, FileChange, Source, line_start, text_edits};
use seed_grammars::{Definition, Family, Item, Node, NodeExt, Part, Role};
use seed_workspace::Snapshot;
use typed_arena::Arena;

use super::dangling::dangling_uses;
use super::resolver::{Resolver, Site, Value};
use super::table::Origin;
use super::uses::{Reference, references};

/// Every caller matters here, so far more is parsed than for a prompt.
const PARSE_BUDGET: usize = 4 << 20;

/// The names that a change leaves with no definition. `after` is `before` with the change.
pub fn undefined_names(before: &Snapshot, after: &Snapshot, change: &Change) -> Vec<String> {
    let arenas = (Arena::new(), Arena::new());
    let (was, is) = (Resolver::new(before, &arenas.0), Resolver::new(after, &arenas.1));
    let mut names = BTreeSet::new();
    for file in &change.files {
        let Some(new) = file.after().and_then(|new| is.root(&new.path)) else { continue };
        let old = file.before().and_then(|old| was.root(&old.path));
        let (old_text, new_text) = file.texts();
        let touched = |root: Site<'_>, other: &str| {
            text_edits(root.parsed.text, other).into_iter().map(|edit| widened(root, edit.range)).collect::<Vec<_>>()
        };
        let mut places = touched(new, old_text);
        // A top-level name that goes may be used anywhere in the file.
        if let Some(old) =
            old.filter(|old| touched(*old, new_text).iter().any(|range| !is_inside_function(*old, range)))
        {
            let (old_names, new_names) = (was.table(old), is.table(new));
            let gone = old_names.names().filter(|name| new_names.get(name).is_empty());
            places.extend(gone.flat_map(|name| positions(new_text, name).take(20).map(|at| at..at + name.len())));
        }
        places.dedup();
        let mut found: BTreeSet<_> = places.iter().flat_map(|range| is.undefined_in(new, range)).collect();
        // What was undefined before is a global that we do not know, or not this change's fault.
        found.retain(|name| {
            old.is_none_or(|old| {
                positions(old_text, name).take(50).all(|at| was.undefined_in(old, &(at..at + name.len())).is_empty())
            })
        });
        names.extend(found.into_iter().map(String::from));
        let types = imported_as_types(new).into_iter();
        names.extend(types.filter(|name| calls_of(new_text, name) > calls_of(old_text, name)));
    }
    names.into_iter().collect()
}

/// Names from `if TYPE_CHECKING:` or `import type`, which are not there when the code runs.
fn imported_as_types(root: Site<'_>) -> Vec<String> {
    let file = root.parsed;
    if !file.text.contains("TYPE_CHECKING") && !file.text.contains("import type ") {
        return Vec::new();
    }
    let is_for_types = |node: &Node<'_>| {
        let condition = || node.parent()?.parent()?.child_by_field_name("condition");
        file.text_of(*node).starts_with("import type ") && file.language.family() == Family::Ecma
            || condition().is_some_and(|test| file.text_of(test).trim_start_matches("typing.") == "TYPE_CHECKING")
    };
    let (types, values): (Vec<_>, Vec<_>) = file.import_statements().into_iter().partition(|(it, _)| is_for_types(it));
    // A function may import it again for itself.
    let is_imported_again = |name: &str| {
        values.iter().flat_map(|(_, imports)| imports).any(|import| import.local == name)
            || file.text.lines().filter(|line| mentions(line, "import") && mentions(line, name)).count() > 1
    };
    let names = types.into_iter().flat_map(|(_, imports)| imports).map(|import| import.local);
    names.filter(|name| !is_imported_again(name)).collect()
}

/// How often a name or one of its members is called.
fn calls_of(text: &str, name: &str) -> usize {
    let is_call = |at: &usize| {
        !text[..*at].ends_with('.') && text[*at..].trim_start_matches(|c| is_word_char(c) || c == '.').starts_with('(')
    };
    positions(text, name).filter(is_call).count()
}

fn outer_function<'a>(root: Site<'a>, range: &Range<usize>) -> Option<Definition<'a>> {
    root.parsed
        .language
        .definitions_around(root.node, range)
        .into_iter()
        .find(|found| found.fact.role == Role::Function)
}

pub(super) fn is_inside_function(root: Site<'_>, range: &Range<usize>) -> bool {
    outer_function(root, range).is_some_and(|function| function.name.end_byte() <= range.start)
}

/// An edit's whole lines, to the end of its function: a removed line may have bound a name that later ones use.
fn widened(root: Site<'_>, range: Range<usize>) -> Range<usize> {
    let text = root.parsed.text;
    let start = line_start(text, range.start);
    let end = text[range.end..].find('\n').map_or(text.len(), |at| range.end + at);
    let around = [start.saturating_sub(2), end.saturating_sub(1)]
        .map(|at| outer_function(root, &(at..at)).map_or(end, |function| function.range.end));
    start..around[0].max(around[1]).max(end)
}

impl<'a> Resolver<'a> {
    fn undefined_in(&self, root: Site<'a>, range: &Range<usize>) -> Vec<&'a str> {
        let language = root.parsed.language;
        let is_opaque = |scope: Site<'a>| {
            self.table(scope)
                .stars
                .iter()
                .any(|(site, import)| !import.is_reexport && self.locate(*site, &import.module).is_empty())
        };
        if language.traits.builtins.is_empty() {
            return Vec::new();
        }
        let is_undefined = |site: &Site<'a>| {
            self.refuel();
            let name = site.text();
            // What a macro or an attribute takes need not be a name, and a path may start with any crate.
            let is_foreign = root.family() == Family::Rust
                && (root.parsed.text[site.node.end_byte()..].starts_with(['!', ':'])
                    && name.starts_with(char::is_lowercase)
                    || site.ancestors().any(|around| {
                        matches!(around.node.kind(), "token_tree" | "attribute" | "type_binding")
                            || around.node.kind().ends_with("pattern")
                    }));
            let is_declared = |symbol: &super::resolver::Symbol<'a>| {
                symbol.binding().is_none_or(|binding| !self.is_dead_import(binding))
            };
            !is_foreign
                && !language.is_builtin(name)
                && !name.starts_with("HTML")
                && !self.declarations(*site, name).iter().any(is_declared)
        };
        let sites =
            references(root, range).into_iter().map(|reference| reference.site).filter(|site| site.node.is_reference());
        // The file's own table is asked for last, since a long file's takes a while.
        sites.filter(is_undefined).filter(|_| !is_opaque(root)).map(Site::text).collect()
    }

    /// An import from a file of the project that has no such name anywhere in it.
    fn is_dead_import(&self, binding: &super::table::Binding<'a>) -> bool {
        let Origin::Import(import @ seed_grammars::Import { item: Item::Named(name), .. }) = &binding.origin else {
            return false;
        };
        let lacks_it = |module: &Value<'a>| match module {
            Value::Package(family @ (Family::Python | Family::Ecma), path) => {
                let file = if *family == Family::Python { self.python_file(path) } else { self.source(path) };
                file.is_some_and(|file| {
                    !mentions(&file.text, name)
                        && !["import *", "export *", "__getattr__", "exports"]
                            .iter()
                            .any(|open| file.text.contains(open))
                })
            }
            _ => false,
        };
        self.locate(binding.site, &import.module).iter().any(lacks_it) && self.imported(binding.site, import).is_empty()
    }
}

/// A line that a change leaves broken. It displays as `file:line`.
#[derive(Debug, Clone)]
pub struct BrokenUse {
    pub file: Arc<Source>,
    offset: usize,
}

impl BrokenUse {
    pub(super) fn at(site: Site<'_>) -> Self {
        Self { file: site.file.clone(), offset: site.node.start_byte() }
    }

    /// The line, without its indentation.
    pub fn text(&self) -> &str {
        self.file.text[line_start(&self.file.text, self.offset)..].lines().next().unwrap_or_default().trim()
    }

    fn line(&self) -> usize {
        self.file.span_of(&(self.offset..self.offset)).start()
    }
}

impl fmt::Display for BrokenUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.name, self.line())
    }
}

/// The calls that no longer fit what they call, and the imports and uses of what is gone.
pub fn broken_callers(before: &Snapshot, after: &Snapshot, change: &Change) -> Vec<BrokenUse> {
    let arena = Arena::new();
    let resolver = Resolver::new(before, &arena);
    let mut broken = dangling_uses(&resolver, &Resolver::new(after, &arena), change);
    for file in &change.files {
        let FileChange::Edit { old, new } = file else { continue };
        for changed in interface_changes(old, new).iter().take(10) {
            let (InterfaceChange::Removed(name)
            | InterfaceChange::Signature(name)
            | InterfaceChange::DroppedExport(name)) = changed
            else {
                continue;
            };
            let Some((root, parsed)) = resolver.root(&old.path).zip(new.parsed()) else { continue };
            let named = |parsed: seed_grammars::Parsed<'_>| {
                parsed.definitions().iter().rposition(|(path, _)| path.join(".") == *name)
            };
            let Some((_, was)) = named(root.parsed).map(|index| root.parsed.definitions().swap_remove(index)) else {
                continue;
            };
            let is = named(parsed).map(|index| Signature::of(&parsed, &parsed.definitions()[index].1));
            resolver.find_uses(root, &was, PARSE_BUDGET, &mut |Reference { site, call }| {
                // A use that the change rewrote is taken to be mended.
                let written = call.unwrap_or(site).text();
                let is_left = after.get(&site.file.path).is_some_and(|file| {
                    file.text.match_indices(written).any(|(at, _)| {
                        !file.text[..at].ends_with(seed_edit::words::is_word_char)
                            && !file.text[at + written.len()..].starts_with(seed_edit::words::is_word_char)
                            && !file.text[..at].ends_with("def ")
                    })
                });
                let fits = match (changed, &is) {
                    (InterfaceChange::DroppedExport(_), _) => site.file.path == old.path,
                    (_, Some(is)) => call.is_none_or(|call| is.accepts(call, &Signature::of(&root.parsed, &was))),
                    (_, None) => false,
                };
                if is_left && !fits {
                    broken.push(BrokenUse::at(site));
                }
            });
        }
    }
    let mut seen = BTreeSet::new();
    broken.retain(|place| seen.insert(place.to_string()));
    broken
}

#[derive(Default)]
struct Signature<'t> {
    /// Each with whether it must be given.
    parameters: Vec<(&'t str, bool)>,
    /// How many may be given by position.
    positional: usize,
    takes_more: bool,
    takes_any_keyword: bool,
    is_async: bool,
}

impl<'t> Signature<'t> {
    fn of(file: &seed_grammars::Parsed<'t>, definition: &Definition<'t>) -> Self {
        let list = definition
            .fact
            .get(Part::Parameters)
            .or_else(|| definition.fact.get(Part::Value)?.child_by_field_name("parameters"));
        let head = &file.text[definition.range.start..list.map_or(definition.range.start, |list| list.start_byte())];
        let mut signature = Self {
            is_async: mentions(head, "async"),
            takes_more: list.is_none(),
            takes_any_keyword: list.is_none(),
            ..Self::default()
        };
        let mut by_keyword_only = false;
        for node in list.map(|list| list.named()).unwrap_or_default().into_iter().filter(|node| !node.is_comment()) {
            let text = file.text_of(node);
            let names: Vec<_> =
                node.children_by_field_name("name", &mut node.walk()).map(|name| file.text_of(name)).collect();
            let is_variadic =
                text.starts_with("...") || node.kind().contains("variadic") || node.kind().contains("spread");
            match if names.is_empty() { words(text).find(|word| *word != "mut").into_iter().collect() } else { names } {
                _ if text.starts_with("**") => signature.takes_any_keyword = true,
                _ if text.starts_with('*') || is_variadic => {
                    (signature.takes_more, by_keyword_only) = (text != "*", true)
                }
                names if matches!(names[..], ["self" | "cls" | "this" | "void"]) => {}
                names => {
                    let is_optional =
                        ["default", "optional", "assignment"].iter().any(|kind| node.kind().contains(kind))
                            || node.child_by_field_name("value").is_some();
                    signature.positional += if by_keyword_only { 0 } else { names.len() };
                    signature.parameters.extend(names.into_iter().map(|name| (name, !is_optional)));
                }
            }
        }
        signature
    }

    /// Whether a call that was written for `old` means the same to this.
    fn accepts(&self, call: Site<'_>, old: &Signature<'_>) -> bool {
        let arguments = call
            .fact(&[Role::Call, Role::New])
            .and_then(|fact| fact.get(Part::Arguments))
            .map(|list| list.named())
            .unwrap_or_default();
        if arguments.iter().any(|node| node.kind().contains("splat") || node.kind().contains("spread")) {
            return self.is_async == old.is_async;
        }
        let (keywords, positional): (Vec<_>, Vec<_>) =
            arguments.into_iter().filter(|node| !node.is_comment()).partition(|node| node.kind() == "keyword_argument");
        let keywords: Vec<_> = keywords.into_iter().filter_map(|node| words(call.at(node).text()).next()).collect();
        let index_of = |name: &str| self.parameters.iter().position(|(other, _)| *other == name);
        let is_moved = |(index, (name, _)): (usize, &(&str, bool))| index_of(name).is_some_and(|now| now != index);
        self.is_async == old.is_async
            && (positional.len() <= self.positional || self.takes_more)
            && keywords.iter().all(|keyword| index_of(keyword).is_some() || self.takes_any_keyword)
            && self
                .parameters
                .iter()
                .skip(positional.len())
                .all(|(name, is_required)| !is_required || keywords.contains(name))
            && !old.parameters.iter().take(positional.len()).enumerate().any(is_moved)
    }
}
