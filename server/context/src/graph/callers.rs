//! Who uses a definition: found by searching for its name, and confirmed by resolving each place.

use seed_edit::check::is_test_path;
use seed_edit::words::{mentions, positions};
use seed_grammars::{Definition, Family, Item, NodeExt, Part, Role};

use super::exported_names;
use super::related::Related;
use super::resolver::{Resolver, Site};
use super::uses::Reference;
use crate::Scope;
use crate::testing::distance;

const MAX_CALLERS: usize = 8;
const MAX_TESTS: usize = 3;
/// The text that one search may parse. A common name is in thousands of files, and the likeliest come first.
const PARSE_BUDGET: usize = 160_000;
const MAX_CANDIDATES: usize = 150;
const MAX_PLACES_IN_FILE: usize = 60;

impl<'a> Resolver<'a> {
    pub(super) fn callers(&self, scope: &Scope) -> Vec<Related> {
        let Some((root, (_, definition))) = self.root(&scope.file.path).zip(scope.definition()) else {
            return Vec::new();
        };
        let name = definition.name.byte_range();
        let Some(target) = root.parsed.language.definitions_around(root.node, &name).pop() else { return Vec::new() };
        let (mut callers, mut tests): (Vec<Related>, Vec<Related>) = Default::default();
        self.find_uses(root, &target, PARSE_BUDGET, &mut |reference| {
            let caller = code_around(reference.site);
            let is_test = is_test_path(&caller.file.name)
                || seed_edit::check::test_module(&caller.file)
                    .is_some_and(|tests| tests.range.contains(&caller.range.start));
            let (list, room) = if is_test { (&mut tests, MAX_TESTS) } else { (&mut callers, MAX_CALLERS) };
            let is_own = caller.file.path == scope.file.path
                && caller.range.start < scope.range.end
                && scope.range.start < caller.range.end;
            if !is_own
                && list.len() < room
                && !list.iter().any(|known| known.file.path == caller.file.path && known.range == caller.range)
            {
                list.push(caller);
            }
        });
        callers.extend(tests);
        callers
    }

    /// Calls `found` with each confirmed use, nearest first, until `budget` bytes have been parsed.
    pub(super) fn find_uses(
        &self,
        root: Site<'a>,
        target: &Definition<'a>,
        mut budget: usize,
        found: &mut dyn FnMut(Reference<'a>),
    ) {
        let language = root.parsed.language;
        let around = language.definitions_around(root.node, &target.name.byte_range());
        let parent = around.iter().rev().nth(1);
        // A constructor is called by its class's name.
        let is_constructor = |class: &&Definition<'a>| {
            [language.traits.constructor, Some(root.at(class.name).text())].contains(&Some(root.at(target.name).text()))
        };
        let (target, parent) = parent.filter(is_constructor).map_or((target, parent), |class| (class, None));
        let name = root.at(target.name).text();
        let is_local = parent.is_some_and(|parent| parent.fact.role == Role::Function);
        let class = root.parsed.owner_name(target).or(parent.map(|parent| root.at(parent.name).text()));
        let stem = root.file.path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        let is_default =
            root.family() == Family::Ecma && exported_names(&root.parsed).contains(&("default".into(), name.into()));

        let mut paths = if is_local { Vec::new() } else { self.snapshot.files_mentioning(root.family(), name) };
        if is_default {
            paths.extend(
                self.snapshot.files_mentioning(root.family(), seed_edit::words::words(stem).last().unwrap_or(stem)),
            );
        }
        paths.retain(|path| *path != root.file.path);
        // A file's own tests are as near as its neighbours, wherever they are kept.
        let is_its_test = |path: &std::path::Path| {
            path.file_stem().and_then(|other| other.to_str()).is_some_and(|other| other.contains(stem) && other != stem)
        };
        paths.sort_by_cached_key(|path| (if is_its_test(path) { 0 } else { distance(&root.file.path, path) }, *path));
        paths.dedup();
        let files = paths.into_iter().take(MAX_CANDIDATES * budget / PARSE_BUDGET).filter_map(|path| self.source(path));
        let needs_dot = class.is_some() && !language.traits.implicit_this;
        let has_use = |text: &str| {
            is_default
                || positions(text, name)
                    .any(|at| if needs_dot { text[..at].ends_with(['.', ':']) } else { !text[..at].ends_with("def ") })
        };
        let (likely, others): (Vec<_>, Vec<_>) =
            files.filter(|file| has_use(&file.text)).partition(|file| mentions(&file.text, class.unwrap_or(stem)));
        for file in std::iter::once(root.file).chain(likely).chain(others) {
            let cost = if file.path == root.file.path { 0 } else { file.text.len() };
            let Some((left, file)) = budget.checked_sub(cost).and_then(|left| Some((left, Site::root_of(file)?)))
            else {
                continue;
            };
            budget = left;
            let imported = if is_default { [name, "default"] } else { [name; 2] };
            let is_alias = |import: &seed_grammars::Import| {
                import.local != name
                    && (matches!(&import.item, Item::Named(item) if imported.contains(&item.as_str()))
                        || is_default && import.item == Item::Module)
            };
            let aliases = if class.is_none() {
                file.parsed.imports().into_iter().filter(is_alias).map(|import| import.local).collect()
            } else {
                Vec::new()
            };
            for word in aliases.iter().map(String::as_str).chain([name]) {
                let places = positions(file.parsed.text, word)
                    .filter_map(|at| reference_at(file, at, word.len()))
                    .take(MAX_PLACES_IN_FILE);
                let is_target = |reference: &Reference<'a>| {
                    self.targets(reference).iter().any(|binding| binding.name == target.name)
                };
                places.filter(is_target).for_each(&mut *found);
            }
        }
    }
}

pub(super) fn reference_at(file: Site<'_>, at: usize, length: usize) -> Option<Reference<'_>> {
    let name = file.at(file
        .node
        .named_descendant_for_byte_range(at, at + length)
        .filter(|node| node.byte_range().len() == length)?);
    let around: Vec<_> = name.ancestors().collect();
    let parent = *around.first()?;
    let is_declaration =
        file.parsed.language.definition(parent.node).is_some_and(|definition| definition.name == name.node)
            || parent.node.kind() == "function_declarator";
    if is_declaration
        || around
            .iter()
            .take(4)
            .any(|site| site.node.kind() == "export_specifier" || !file.parsed.imports_of(site.node).is_empty())
    {
        return None;
    }
    let is_property =
        parent.fact(&[Role::Member, Role::Call]).is_some_and(|fact| fact.get(Part::Property) == Some(name.node));
    let site = if is_property { parent } else { Some(name).filter(|name| name.node.is_reference())? };
    let calls_it = |call: &&Site<'_>| {
        call.fact(&[Role::Call, Role::New]).is_some_and(|fact| fact.get(Part::Callee).unwrap_or(call.node) == site.node)
    };
    Some(Reference { site, call: around.iter().take(2).find(calls_it).copied() })
}

/// The function, test or top-level statement that a place is in.
fn code_around(site: Site<'_>) -> Related {
    let language = site.parsed.language;
    let around = language.definitions_around(site.parsed.root, &site.node.byte_range());
    if let Some(function) = around.iter().find(|definition| definition.fact.role == Role::Function) {
        return Related::new(site.at(function.name).text(), site.file, function.range.clone());
    }
    let statements: Vec<_> = site
        .ancestors()
        .filter(|inner| inner.node.parent().is_some_and(|list| language.traits.statement_lists.contains(&list.kind())))
        .collect();
    let test = statements
        .iter()
        .find(|statement| statement.text().starts_with("it(") || statement.text().starts_with("test("));
    let statement = test.or(statements.first()).copied().unwrap_or(site);
    let title = test.and_then(|test| test.text().split(['"', '\'', '`']).nth(1));
    let name = title.or(around.last().map(|definition| site.at(definition.name).text())).unwrap_or("(top level)");
    Related::new(name, site.file, statement.node.byte_range())
}
