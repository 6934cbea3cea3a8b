//! The skills and workflows that a project has: its own, then the user's, then the built-in ones.

use std::collections::HashSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use seed_protocol::{Error, Intent, Result};

use crate::shelf::Entry;
use crate::{Origin, Problem, Shelf, Skill, Workflow, built_in, default_for, nearest, search};

#[derive(Debug, Clone, Default)]
pub struct Catalog {
    pub project: Option<Arc<Shelf>>,
    pub user: Option<Arc<Shelf>>,
    /// An untrusted project can add skills, but cannot replace the user's or the built-in skills.
    pub is_trusted: bool,
    pub disabled: Vec<String>,
}

fn valid<T>(entries: &[Arc<Entry<T>>]) -> impl Iterator<Item = &Arc<T>> {
    entries.iter().filter_map(|entry| entry.loaded.as_ref().ok())
}

/// The error for a name that is not in the catalog. If an entry of that name failed to load, the error says why.
fn not_found<'c, T: 'c>(
    kind: &str,
    name: &str,
    entries: impl Iterator<Item = &'c Arc<Entry<T>>>,
    known: Vec<&str>,
) -> Error {
    for entry in entries {
        if let Err(problems) = &entry.loaded
            && !problems.is_empty()
            && entry.path.file_stem() == Some(name.as_ref())
        {
            return Problem::as_error(problems);
        }
    }
    let advice =
        nearest(name, known).map_or("`seed skill list` shows them.".into(), |near| format!("Did you mean `{near}`?"));
    Error::usage(format!("There is no {kind} `{name}`. {advice}"))
}

impl Catalog {
    fn shelves(&self) -> impl Iterator<Item = &Shelf> {
        self.project.iter().chain(&self.user).map(Arc::as_ref)
    }

    /// The built-in items and the items that `pick` takes from each shelf, highest precedence first.
    fn by_precedence<'c, T: 'c, I: IntoIterator<Item = &'c Arc<T>>>(
        &'c self,
        pick: impl Fn(&'c Shelf) -> I + Copy,
        built_in: impl IntoIterator<Item = &'c Arc<T>>,
    ) -> impl Iterator<Item = &'c Arc<T>> {
        let items_of = move |shelf: Option<&'c Shelf>| shelf.into_iter().flat_map(pick);
        let project = self.project.as_deref();
        let (trusted, untrusted) = if self.is_trusted { (project, None) } else { (None, project) };
        items_of(trusted).chain(items_of(self.user.as_deref())).chain(built_in).chain(items_of(untrusted))
    }

    fn skills_by_precedence(&self) -> impl Iterator<Item = &Arc<Skill>> {
        self.by_precedence(|shelf| valid(&shelf.skills), built_in())
    }

    pub fn get(&self, name: &str) -> Result<&Arc<Skill>> {
        let built_in = built_in().iter().filter(|skill| skill.name == name);
        self.by_precedence(|shelf| shelf.by_name.get(name), built_in).next().ok_or_else(|| {
            let known = self.skills_by_precedence().map(|skill| skill.name.as_str()).collect();
            not_found("skill", name, self.shelves().flat_map(|shelf| &shelf.skills), known)
        })
    }

    /// The built-in skills in menu order, or the skills that replace them.
    pub fn standard(&self) -> impl Iterator<Item = &Arc<Skill>> {
        built_in().iter().map(|skill| self.get(&skill.name).unwrap_or(skill))
    }

    /// The skills whose names are not built in.
    pub fn added(&self) -> impl Iterator<Item = &Arc<Skill>> {
        let mut seen: FxHashSet<&str> = built_in().iter().map(|skill| skill.name.as_str()).collect();
        seen.reserve(self.shelves().map(|shelf| shelf.skills.len()).sum());
        self.skills_by_precedence().filter(move |skill| seen.insert(&skill.name))
    }

    pub fn is_disabled(&self, skill: &Skill) -> bool {
        self.disabled.contains(&skill.name)
    }

    /// The first enabled skill for an intent. Returns the intent's default skill if none is enabled.
    fn for_intent(&self, intent: Intent) -> &Arc<Skill> {
        let has_intent = |skill: &&Arc<Skill>| skill.intent_types.contains(&intent);
        let built_in = default_for(intent);
        let default = self.get(&built_in.name).ok().filter(has_intent).unwrap_or(built_in);
        if !self.is_disabled(default) {
            return default;
        }
        let trusted = self.added().filter(|skill| self.is_trusted || skill.origin != Origin::Project);
        trusted.filter(has_intent).find(|skill| !self.is_disabled(skill)).unwrap_or(default)
    }

    /// The skill called `name` or, without a name, the skill for `intent`.
    pub fn find(&self, name: Option<&str>, intent: Option<Intent>) -> Result<&Arc<Skill>> {
        let Some(name) = name else { return Ok(self.for_intent(intent.unwrap_or(Intent::CodeRefactor))) };
        let skill = self.get(name)?;
        if self.is_disabled(skill) {
            return Err(Error::usage(format!("The skill `{name}` is disabled."))
                .hint(format!("Run `seed skill enable {name}`.")));
        } else if let Some(intent) = intent.filter(|intent| !skill.intent_types.contains(intent)) {
            return Err(
                Error::usage(format!("The skill `{name}` does not do `{intent}`.")).hint("Leave the intent out.")
            );
        }
        Ok(skill)
    }

    /// The added skills that are enabled and wanted. If there are more than `limit`, the skills that share the most
    /// keywords with `code` are kept.
    pub fn fitting(
        &self,
        is_wanted: impl Fn(&Skill) -> bool,
        limit: usize,
        code: impl Fn() -> String,
    ) -> Vec<&Arc<Skill>> {
        let mut skills: Vec<_> = self.added().filter(|skill| !self.is_disabled(skill) && is_wanted(skill)).collect();
        if skills.len() > limit {
            let words: FxHashSet<u64> = search::keywords(&code()).collect();
            skills.sort_by_cached_key(|skill| {
                let shared = skill.keywords.iter().filter(|word| words.contains(*word)).count();
                let is_language_specific = !skill.languages.is_empty();
                std::cmp::Reverse((shared, is_language_specific))
            });
            skills.truncate(limit);
        }
        skills
    }

    pub fn workflows(&self) -> impl Iterator<Item = &Arc<Workflow>> {
        let mut seen = HashSet::new();
        self.by_precedence(|shelf| valid(&shelf.workflows), crate::built_in::workflows())
            .filter(move |workflow| seen.insert(&workflow.name))
    }

    pub fn workflow(&self, name: &str) -> Result<&Arc<Workflow>> {
        let by_file = || self.workflows().find(|workflow| workflow.path.file_stem() == Some(name.as_ref()));
        self.workflows().find(|workflow| workflow.name == name).or_else(by_file).ok_or_else(|| {
            let known = self.workflows().map(|workflow| workflow.name.as_str()).collect();
            not_found("workflow", name, self.shelves().flat_map(|shelf| &shelf.workflows), known)
        })
    }

    /// A sentence for each skill or workflow that was left out.
    pub fn notes(&self) -> Vec<String> {
        let skills = self.shelves().flat_map(|shelf| &shelf.skills).map(|entry| ("skill", entry.loaded.as_ref().err()));
        let workflows =
            self.shelves().flat_map(|shelf| &shelf.workflows).map(|entry| ("workflow", entry.loaded.as_ref().err()));
        let mut notes: Vec<_> = (skills.chain(workflows))
            .filter_map(|(what, problems)| Some(format!("A {what} is skipped. {}", problems?.first()?)))
            .collect();
        let (mut seen_in_origin, mut seen) = (HashSet::new(), HashSet::new());
        for skill in self.skills_by_precedence() {
            let (name, folder) = (&skill.name, skill.folder.display());
            let is_duplicate = !seen_in_origin.insert((name, skill.origin));
            let is_shadowed = !seen.insert(name);
            if is_duplicate {
                notes
                    .push(format!("{folder} is skipped, since another skill there is named `{name}` too. Rename one."));
            } else if is_shadowed && skill.origin == Origin::Project {
                notes.push(format!(
                    "The project's skill `{name}` would replace another, and is skipped until you run `seed trust`."
                ));
            }
        }
        notes
    }
}
