//! A workflow: steps that each run a skill, and whose edits are applied together or not at all.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use seed_protocol::{Intent, NonEmpty, OutputFormat};
use serde::Deserialize;
use serde_json::Value;

use crate::Problem;
use crate::names::{check_name, misspelt_keys, single_line, title_case};
use crate::read::parse_yaml;

const MAX_STEPS: usize = 20;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Workflow {
    pub name: String,
    /// Its code action. The default is made from its name.
    title: Option<String>,
    pub description: Option<String>,
    pub(crate) steps: NonEmpty<Step>,
    /// The file, or an empty path for a built-in workflow.
    #[serde(skip)]
    pub path: PathBuf,
    /// The line of each step.
    #[serde(skip)]
    lines: Vec<usize>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Step {
    pub id: String,
    /// A step names an intent, a skill, or both.
    pub intent_type: Option<Intent>,
    pub skill: Option<String>,
    pub instruction: Option<String>,
    /// An earlier step's id, with or without `_output`.
    pub depends_on: Option<String>,
    /// What that step must output.
    pub(crate) input_format: Option<OutputFormat>,
    /// The default is the skill's own.
    pub output_format: Option<OutputFormat>,
}

#[derive(Deserialize)]
struct StepLocations {
    steps: Vec<serde_saphyr::Spanned<serde::de::IgnoredAny>>,
}

impl Workflow {
    pub fn step_ids(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.id.as_str())
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self, Vec<Problem>> {
        let raw: Value = parse_yaml(path, text).map_err(|problem| vec![problem])?;
        let steps = raw["steps"].as_array().into_iter().flatten().take(MAX_STEPS);
        let mut problems = misspelt_keys::<Self>(path, text, &raw);
        problems.extend(steps.flat_map(|step| misspelt_keys::<Step>(path, text, step)));
        let read = parse_yaml::<Self>(path, text).and_then(|workflow| {
            let lines = parse_yaml::<StepLocations>(path, text)?
                .steps
                .iter()
                .map(|step| step.referenced.line() as usize)
                .collect();
            Ok(Self { path: path.to_owned(), lines, ..workflow })
        });
        let mut workflow = read.map_err(|problem| [problems.clone(), vec![problem]].concat())?;
        if workflow.steps.len() > MAX_STEPS {
            return Err(vec![workflow.problem(MAX_STEPS, format!("A workflow may have {MAX_STEPS} steps. Split it."))]);
        }
        problems.extend(check_name(path, text, &workflow.name));
        problems.extend((0..workflow.steps.len()).filter_map(|index| workflow.check_step(index)));
        workflow.title = workflow.title.as_deref().map(single_line);
        if problems.is_empty() { Ok(workflow) } else { Err(problems) }
    }

    pub fn title(&self) -> String {
        self.title.clone().unwrap_or_else(|| title_case(&self.name))
    }

    pub(crate) fn problem(&self, step: usize, message: String) -> Problem {
        Problem::new(&self.path, self.lines.get(step).copied().unwrap_or(1), message)
    }

    /// The index of the step that `step` depends on.
    pub(crate) fn dependency(&self, step: usize) -> Option<usize> {
        let name = self.steps[step].depends_on.as_deref()?;
        let with_id = |id: &str| self.steps.iter().position(|step| step.id == id);
        with_id(name).or_else(|| with_id(name.strip_suffix("_output")?))
    }

    /// The steps that `step` depends on, nearest first. The length is limited, since the steps may form a cycle.
    pub(crate) fn dependency_chain(&self, step: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.dependency(step), |&earlier| self.dependency(earlier)).take(self.steps.len())
    }

    fn check_step(&self, index: usize) -> Option<Problem> {
        let step = &self.steps[index];
        let id = &step.id;
        let message = if self.steps[..index].iter().any(|other| other.id == *id) {
            format!("Two steps have the id `{id}`. Rename one.")
        } else if step.skill.is_none() && step.intent_type.is_none() {
            format!("The step `{id}` does nothing. Give it an `intent_type` or a `skill`.")
        } else if let Some(name) = &step.depends_on
            && self.dependency(index).is_none()
        {
            format!("The step `{id}` depends on `{name}`, and no step has that id. Mend it.")
        } else if self.dependency_chain(index).any(|earlier| earlier == index) {
            format!("The step `{id}` is in a cycle. Remove one `depends_on`.")
        } else {
            return None;
        };
        Some(self.problem(index, message))
    }
}
