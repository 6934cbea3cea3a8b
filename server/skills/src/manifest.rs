//! A skill, as its `skill.yaml` describes it.

use std::marker::PhantomData;
use std::path::{Component, Path, PathBuf};

use schemars::JsonSchema;
use seed_grammars::Language;
use seed_protocol::{FilePath, Intent, NonEmpty, OutputFormat, Version};
use serde::de::{self, Deserializer};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::lines::line_containing;
use crate::names::{check_name, misspelt_keys, title_case};
use crate::read::parse_yaml;
use crate::{Problem, Template, line_of_key};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Project,
    User,
    #[default]
    BuiltIn,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Skill {
    pub name: String,
    /// Semver. A changed intent or format is a major step.
    pub version: String,
    pub description: String,
    /// The versions of the protocol that it works with. The default is "2.0+".
    seed_compatibility: Option<String>,
    /// The first is the default.
    pub intent_types: NonEmpty<Intent>,
    /// The first is the default.
    pub output_formats: NonEmpty<OutputFormat>,
    #[serde(default)]
    context_requirements: Maps<Requirement>,
    #[serde(default)]
    dependencies: Maps<Dependency>,
    /// Its code action.
    pub title: Option<String>,
    /// Where it is offered, as editors' names for languages or as file extensions. The default is everywhere.
    #[serde(default)]
    pub languages: Vec<String>,
    /// What it takes from an earlier step of a workflow.
    pub input_format: Option<OutputFormat>,
    /// Whether a model may call tools. The default is the backend's setting.
    pub tools: Option<bool>,
    /// The schema for the `data` of a `json_schema` output, or for the whole response with any other format.
    #[serde(skip)]
    pub schema: Value,
    #[serde(skip)]
    pub prompt: Template,
    #[serde(skip)]
    pub origin: Origin,
    #[serde(skip)]
    pub folder: PathBuf,
    /// Hashes of the longer words in the name, title and description.
    #[serde(skip)]
    pub(crate) keywords: Vec<u64>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Requirement {
    /// Files that must exist, and join the scope. They are relative to the project's root.
    #[serde(default)]
    file_paths: Vec<FilePath>,
    /// With `required`, it does not run on a whole file.
    line_ranges: Option<Need>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Need {
    Required,
    Optional,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Dependency {
    /// A range of versions, such as ">=3.9".
    python: Option<String>,
    node: Option<String>,
    /// Python or npm packages that must be installed.
    #[serde(default)]
    packages: Vec<String>,
}

/// A list of maps, or one map.
#[derive(Debug, Clone, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
enum Maps<T> {
    List(Vec<T>),
    One(T),
}

impl<T> Default for Maps<T> {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

impl<T> Maps<T> {
    fn iter(&self) -> std::slice::Iter<'_, T> {
        match self {
            Self::List(maps) => maps.iter(),
            Self::One(map) => std::slice::from_ref(map).iter(),
        }
    }
}

// Serde's own untagged enums lose both the cause of an error and its line.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Maps<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = Maps<T>;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a map, or a list of maps")
            }

            fn visit_unit<E>(self) -> Result<Maps<T>, E> {
                Ok(Maps::default())
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Maps<T>, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Maps::List)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, entries: A) -> Result<Maps<T>, A::Error> {
                T::deserialize(de::value::MapAccessDeserializer::new(entries)).map(Maps::One)
            }
        }
        deserializer.deserialize_any(Visitor(PhantomData))
    }
}

/// Parses a range of versions in Cargo's or pip's syntax, or in the form "2.0+".
pub fn version_range(text: &str) -> Option<semver::VersionReq> {
    let text = text.trim().replace("==", "=").replace("~=", "^");
    text.strip_suffix('+').map_or(text.clone(), |least| format!(">={least}")).parse().ok()
}

impl Skill {
    pub(crate) fn parse(path: &Path, text: &str) -> Result<Self, Vec<Problem>> {
        let raw: Value = parse_yaml(path, text).map_err(|problem| vec![problem])?;
        let mut problems = misspelt_keys::<Self>(path, text, &raw);
        match parse_yaml::<Self>(path, text) {
            Ok(skill) => {
                problems.extend(skill.problems(path, text));
                if problems.is_empty() { Ok(skill) } else { Err(problems) }
            }
            Err(problem) => Err([problems, vec![problem]].concat()),
        }
    }

    fn problems(&self, path: &Path, text: &str) -> Vec<Problem> {
        let mut problems: Vec<_> = check_name(path, text, &self.name).into_iter().collect();
        let mut add = |key: &str, message: String| problems.push(Problem::new(path, line_of_key(text, key), message));
        if semver::Version::parse(&self.version).is_err() {
            add("version", format!("The version `{}` is not semver. Write three numbers, as in 1.0.0.", self.version));
        }
        let ours = semver::Version::parse(&format!("{}.0", Version::OURS));
        let needed = self.seed_compatibility.as_deref().unwrap_or("2.0+");
        if !version_range(needed).is_some_and(|range| ours.is_ok_and(|ours| range.matches(&ours))) {
            let ours = Version::OURS;
            add(
                "seed_compatibility",
                format!(
                    "`seed_compatibility` is `{needed}`, and this Seed speaks {ours}. Write a range such as \"2.0+\", or upgrade Seed."
                ),
            );
        }
        for (program, range) in self.programs().filter(|(_, range)| version_range(range).is_none()) {
            add(program, format!("`{range}` is not a range of versions. Write one such as \">=3.9\"."));
        }
        let is_inside =
            |file: &Path| file.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        for file in self.required_files().filter(|file| !is_inside(file) || file.starts_with("~")) {
            let message = format!("`{file}` leads outside the project. Write it from the project's root.");
            problems.push(Problem::new(path, line_containing(text, &file.to_string()), message));
        }
        problems
    }

    pub fn required_files(&self) -> impl Iterator<Item = &FilePath> {
        self.context_requirements.iter().flat_map(|requirement| &requirement.file_paths)
    }

    pub fn needs_lines(&self) -> bool {
        self.context_requirements.iter().any(|requirement| requirement.line_ranges == Some(Need::Required))
    }

    /// Each program that the skill needs, with a range of versions.
    pub fn programs(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let all = self.dependencies.iter().flat_map(|needs| [("python", &needs.python), ("node", &needs.node)]);
        all.filter_map(|(program, range)| Some((program, range.as_deref()?)))
    }

    pub fn packages(&self) -> impl Iterator<Item = &String> {
        self.dependencies.iter().flat_map(|dependency| &dependency.packages)
    }

    /// Any skill can be asked for a report.
    pub fn can_give(&self, format: OutputFormat) -> bool {
        format == OutputFormat::MarkdownReport || self.output_formats.contains(&format)
    }

    /// The schema for a whole response. Returns `None` if the skill's schema describes only `data`.
    pub fn response_schema(&self) -> Option<&Value> {
        (!self.output_formats.contains(&OutputFormat::JsonSchema)).then_some(&self.schema)
    }

    /// Whether the skill is offered for a file. `aliases` are the editor's language id and the file's extension.
    pub fn is_for(&self, language: Option<&Language>, aliases: &[&str]) -> bool {
        let own = language.map(|language| if language.name == "tsx" { "typescript" } else { language.name });
        let is_named = |name: &String| aliases.iter().chain(&own).any(|alias| alias.eq_ignore_ascii_case(name));
        self.languages.is_empty() || self.languages.iter().any(is_named)
    }

    /// The title without a trailing preposition, such as "Generate Test".
    pub fn action(&self) -> String {
        let bare = |title: &str| title.trim_end_matches(" for").trim_end_matches(" of").to_owned();
        self.title.as_deref().map_or_else(|| title_case(&self.name), bare)
    }

    /// The text that a search for skills looks at.
    pub fn summary(&self) -> String {
        format!("{}\n{}\n{}", self.name, self.title.as_deref().unwrap_or_default(), self.description)
    }

    /// The names by which the `routes` and `actions` settings can refer to the skill.
    pub fn names(&self) -> [&str; 2] {
        [&self.name, self.intent_types.first().name()]
    }
}
