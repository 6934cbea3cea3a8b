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
    /// An untrusted project may add skills, and may not take the place of any.
    pub is_trusted: bool,
    pub disabled: Vec<String>,
}

fn valid<T>(entries: &[Arc<Entry<T>>]) -> impl Iterator<Item = &Arc<T>> {
    entries.iter().filter_map(|entry| entry.loaded.as_ref().ok())
}

fn missing<'c, T: 'c>(
    what: &str,
    name: &str,
    mut entries: impl Iterator<Item = &'c Arc<Entry<T>>>,
    known: Vec<&str>,
) -> Error {
    let broken = |entry: &'c Arc<Entry<T>>| {
        entry
            .loaded
            .as_ref()
            .err()
            .filter(|problems| !problems.is_empty() && entry.path.file_stem() == Some(name.as_ref()))
    };
    let advice =
        nearest(name, known).map_or("`seed skill list` shows them.".into(), |near| format!("Did you mean `{near}`?"));
    entries.find_map(broken).map_or_else(
        || Error::usage(format!("There is no {what} `{name}`. {advice}")),
        |problems| Problem::as_error(problems),
    )
}

impl Catalog {
    fn shelves(&self) -> impl Iterator<Item = &Shelf> {
        self.project.iter().chain(&self.user).map(Arc::as_ref)
    }

    /// Where the first of a name wins. `pick` gives a shelf's, and `own` are the built-in ones.
    fn by_rank<'c, T: 'c, I: IntoIterator<Item = &'c Arc<T>>>(
        &'c self,
        pick: impl Fn(&'c Shelf) -> I + Copy,
        own: impl IntoIterator<Item = &'c Arc<T>>,
    ) -> impl Iterator<Item = &'c Arc<T>> {
        let on = move |shelf: Option<&'c Shelf>| shelf.into_iter().flat_map(pick);
        let project = |is_first: bool| on(self.project.as_deref().filter(|_| self.is_trusted == is_first));
        project(true).chain(on(self.user.as_deref())).chain(own).chain(project(false))
    }

    fn ranked_skills(&self) -> impl Iterator<Item = &Arc<Skill>> {
        self.by_rank(|shelf| valid(&shelf.skills), built_in())
    }

    pub fn get(&self, name: &str) -> Result<&Arc<Skill>> {
        let own = built_in().iter().filter(|skill| skill.name == name);
        self.by_rank(|shelf| shelf.by_name.get(name), own).next().ok_or_else(|| {
            let known = self.ranked_skills().map(|skill| skill.name.as_str()).collect();
            missing("skill", name, self.shelves().flat_map(|shelf| &shelf.skills), known)
        })
    }

    /// The built-in skills in menu order, or what takes their places.
    pub fn standard(&self) -> impl Iterator<Item = &Arc<Skill>> {
        built_in().iter().map(|own| self.get(&own.name).unwrap_or(own))
    }

    /// The other skills.
    pub fn added(&self) -> impl Iterator<Item = &Arc<Skill>> {
        let mut seen: FxHashSet<&str> = built_in().iter().map(|own| own.name.as_str()).collect();
        seen.reserve(self.shelves().map(|shelf| shelf.skills.len()).sum());
        self.ranked_skills().filter(move |skill| seen.insert(&skill.name))
    }

    pub fn is_disabled(&self, skill: &Skill) -> bool {
        self.disabled.contains(&skill.name)
    }

    /// The skill of this name, or else the one for this intent. That is disabled only if the intent has no other.
    pub fn find(&self, name: Option<&str>, intent: Option<Intent>) -> Result<&Arc<Skill>> {
        let Some(name) = name else {
            let intent = intent.unwrap_or(Intent::CodeRefactor);
            let default = self.get(&default_for(intent).name).ok().filter(|skill| skill.intent_types.contains(&intent));
            let default = default.unwrap_or(default_for(intent));
            let others = std::iter::once_with(|| self.added())
                .flatten()
                .filter(|skill| self.is_trusted || skill.origin != Origin::Project);
            let mut able = [default].into_iter().chain(others).filter(|skill| skill.intent_types.contains(&intent));
            return Ok(able.find(|skill| !self.is_disabled(skill)).unwrap_or(default));
        };
        let skill = self.get(name)?;
        if self.is_disabled(skill) {
            return Err(Error::usage(format!("The skill `{name}` is disabled. Run `seed skill enable {name}`.")));
        } else if let Some(intent) = intent.filter(|intent| !skill.intent_types.contains(intent)) {
            return Err(Error::usage(format!("The skill `{name}` does not do `{intent}`. Leave the intent out.")));
        }
        Ok(skill)
    }

    /// At most `limit` of the added skills that are wanted. Of more, those whose words are in `code`.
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
                std::cmp::Reverse((
                    skill.keywords.iter().filter(|word| words.contains(*word)).count(),
                    !skill.languages.is_empty(),
                ))
            });
            skills.truncate(limit);
        }
        skills
    }

    pub fn workflows(&self) -> impl Iterator<Item = &Arc<Workflow>> {
        let mut seen = HashSet::new();
        self.by_rank(|shelf| valid(&shelf.workflows), crate::built_in::workflows())
            .filter(move |workflow| seen.insert(&workflow.name))
    }

    pub fn workflow(&self, name: &str) -> Result<&Arc<Workflow>> {
        let by_file = || self.workflows().find(|workflow| workflow.path.file_stem() == Some(name.as_ref()));
        self.workflows().find(|workflow| workflow.name == name).or_else(by_file).ok_or_else(|| {
            let known = self.workflows().map(|workflow| workflow.name.as_str()).collect();
            missing("workflow", name, self.shelves().flat_map(|shelf| &shelf.workflows), known)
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
        let mut seen = HashSet::new();
        for skill in self.ranked_skills() {
            let (name, folder) = (&skill.name, skill.folder.display());
            let is_second_here = !seen.insert((name, Some(skill.origin as u8)));
            let is_shadowed = !seen.insert((name, None));
            if is_second_here {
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
