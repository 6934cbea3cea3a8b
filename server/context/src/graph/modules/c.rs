//! C and C++: includes, namespaces, and the definition behind a declaration.

use std::rc::Rc;

use seed_edit::words::mentions;
use seed_grammars::{Family, Part, Role};

use crate::graph::resolver::{Resolver, Site, Symbol, Value, Values};
use crate::graph::table::Binding;
use crate::testing::distance;

fn enclosing<'a>(site: Site<'a>, role: Role) -> Option<&'a str> {
    site.ancestors().find_map(|around| around.fact(&[role])?.get(Part::Name)).map(|name| site.at(name).text())
}

impl<'a> Resolver<'a> {
    /// The build's include paths are unknown, so the nearest file with that ending is taken.
    pub(super) fn included_file(&self, at: Site<'a>, header: &str) -> Values<'a> {
        let beside = Some(path_clean::clean(at.folder().join(header))).filter(|path| self.source(path).is_some());
        let elsewhere = || {
            self.snapshot
                .source_files(Family::C)
                .filter(|path| path.ends_with(header))
                .min_by_key(|path| distance(path, &at.file.path))
        };
        beside
            .or_else(|| elsewhere().map(Into::into))
            .map(|path| Value::Package(Family::C, path.into()))
            .into_iter()
            .collect()
    }

    /// A file's table holds what its namespaces hold. Such a name counts only where its namespace is open or named.
    pub(in crate::graph) fn is_in_reach(&self, binding: &Binding<'a>, at: Site<'a>) -> bool {
        if binding.site.family() != Family::C || binding.role() == Role::Namespace {
            return true;
        }
        let qualifier = at.parsed.text[..at.node.start_byte()]
            .strip_suffix("::")
            .and_then(|before| before.rsplit(|c| !seed_edit::words::is_word_char(c)).next());
        match (enclosing(binding.site, Role::Namespace), qualifier) {
            (own, Some(qualifier)) => own.unwrap_or_default() == qualifier,
            (Some(own), None) => mentions(at.parsed.text, &format!("namespace {own}")),
            (None, None) => true,
        }
    }

    /// A namespace is spread over many files, so the search starts from the file that asks.
    pub(super) fn namespace_member(&self, name: &str, at: Site<'a>) -> Vec<Symbol<'a>> {
        self.top_level(at.root(), name, at)
    }

    /// The function with a body that a prototype declares, if there is exactly one file with it.
    pub(in crate::graph) fn definitions_of(&self, prototype: &Binding<'a>) -> Vec<Rc<Binding<'a>>> {
        if prototype.site.family() != Family::C
            || prototype.role() != Role::Function
            || prototype.fact().is_some_and(|fact| fact.role == Role::Function)
        {
            return Vec::new();
        }
        let (name, class, namespace) =
            (prototype.name(), enclosing(prototype.site, Role::Class), enclosing(prototype.site, Role::Namespace));
        let in_file = |path: &std::path::Path| {
            let root = self.source(path).filter(|file| mentions(&file.text, name)).and_then(Site::root_of)?;
            let mut found =
                class.map_or_else(|| self.table(root).get(name).to_vec(), |class| self.owned_by(root, class, name));
            let is_visible = |found: &Rc<Binding<'a>>| {
                root.node == prototype.site.parsed.root || !mentions(found.site.head(), "static")
            };
            found.retain(|found| {
                found.part(Part::Body).is_some()
                    && is_visible(found)
                    && (class.is_some() || enclosing(found.site, Role::Namespace) == namespace)
            });
            Some(found).filter(|found| !found.is_empty())
        };
        let header = &prototype.site.file.path;
        let beside = ["c", "cpp", "cc", "cxx"].map(|extension| header.with_extension(extension));
        std::iter::once(header).chain(&beside).find_map(|path| in_file(path)).unwrap_or_else(|| {
            let mut others = self.snapshot.files_mentioning(Family::C, name);
            others.retain(|path| self.source(path).is_some_and(|file| defines_at_margin(&file.text, name)));
            let mut found = others.into_iter().take(8).filter_map(in_file);
            found.next().filter(|_| found.next().is_none()).unwrap_or_default()
        })
    }
}

/// A definition starts at the margin and a call does not, which spares parsing every caller.
fn defines_at_margin(text: &str, name: &str) -> bool {
    seed_edit::words::positions(text, name)
        .any(|at| !text[..at].rsplit('\n').next().unwrap_or_default().starts_with([' ', '\t']))
}
