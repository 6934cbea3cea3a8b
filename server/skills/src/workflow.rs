//! Steps, each a skill, whose edits land as one change or not at all.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use seed_protocol::{Intent, NonEmpty, OutputFormat};
use serde::Deserialize;
use serde_json::Value;

use crate::problem::{check_name, misspelt_keys, parse_yaml, titled};
use crate::{Catalog, Problem, Skill};

const MAX_STEPS: usize = 20;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Workflow {
    pub name: String,
    /// Its code action. The default is made from its name.
    title: Option<String>,
    pub description: Option<String>,
    steps: NonEmpty<Step>,
    /// It is empty for a built-in one.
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
    input_format: Option<OutputFormat>,
    /// The default is the skill's own.
    pub output_format: Option<OutputFormat>,
}

#[derive(Deserialize)]
struct Lines {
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
            let lines =
                parse_yaml::<Lines>(path, text)?.steps.iter().map(|step| step.referenced.line() as usize).collect();
            Ok(Self { path: path.to_owned(), lines, ..workflow })
        });
        let mut workflow = read.map_err(|problem| [problems.clone(), vec![problem]].concat())?;
        if workflow.steps.len() > MAX_STEPS {
            return Err(vec![workflow.problem(MAX_STEPS, format!("A workflow may have {MAX_STEPS} steps. Split it."))]);
        }
        problems.extend(check_name(path, text, &workflow.name).into_iter().chain(workflow.faults_of_order()));
        workflow.title = workflow.title.map(|title| title.split_whitespace().collect::<Vec<_>>().join(" "));
        if problems.is_empty() { Ok(workflow) } else { Err(problems) }
    }

    pub fn title(&self) -> String {
        self.title.clone().unwrap_or_else(|| titled(&self.name))
    }

    fn problem(&self, step: usize, message: String) -> Problem {
        Problem::new(&self.path, self.lines.get(step).copied().unwrap_or(1), message)
    }

    /// The index of the step that this one depends on.
    fn dependency(&self, step: usize) -> Option<usize> {
        let name = self.steps[step].depends_on.as_deref()?;
        let with_id = |id: &str| self.steps.iter().position(|step| step.id == id);
        with_id(name).or_else(|| with_id(name.strip_suffix("_output")?))
    }

    fn earlier(&self, step: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.dependency(step), |&earlier| self.dependency(earlier)).take(self.steps.len())
    }

    fn faults_of_order(&self) -> Vec<Problem> {
        let fault = |(index, step): (usize, &Step)| {
            let id = &step.id;
            let message = match &step.depends_on {
                _ if self.steps[..index].iter().any(|other| other.id == *id) => {
                    format!("Two steps have the id `{id}`. Rename one.")
                }
                _ if step.skill.is_none() && step.intent_type.is_none() => {
                    format!("The step `{id}` does nothing. Give it an `intent_type` or a `skill`.")
                }
                Some(name) if self.dependency(index).is_none() => {
                    format!("The step `{id}` depends on `{name}`, and no step has that id. Mend it.")
                }
                _ if self.earlier(index).any(|earlier| earlier == index) => {
                    format!("The step `{id}` is in a cycle. Remove one `depends_on`.")
                }
                _ => return None,
            };
            Some(self.problem(index, message))
        };
        self.steps.iter().enumerate().filter_map(fault).collect()
    }

    /// The steps with their skills, in waves. Those of one wave need nothing from each other.
    #[expect(clippy::type_complexity, reason = "a name would say no more")]
    pub fn plan<'c>(&self, catalog: &'c Catalog) -> Result<Vec<Vec<(Step, &'c Arc<Skill>)>>, Problem> {
        let skill_of = |index: usize| {
            let step = &self.steps[index];
            let found = catalog.find(step.skill.as_deref(), step.intent_type);
            found.map_err(|error| self.problem(index, format!("In the step `{}`: {error}", step.id)))
        };
        let mut waves: Vec<Vec<_>> = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            let (id, skill, dependency) = (&step.id, skill_of(index)?, self.dependency(index));
            if let Some(format) = step.output_format.filter(|format| !skill.can_give(*format)) {
                let own = skill.output_formats.first();
                return Err(self.problem(index, format!("The step `{id}` cannot give `{format}`. Ask for `{own}`.")));
            }
            if let Some(earlier) = dependency {
                let given = self.steps[earlier].output_format.unwrap_or(*skill_of(earlier)?.output_formats.first());
                if let Some(taken) =
                    step.input_format.into_iter().chain(skill.input_format).find(|taken| *taken != given)
                {
                    let earlier = &self.steps[earlier].id;
                    let message = format!(
                        "The `input_format` of the step `{id}` is `{taken}`, and `{earlier}` outputs `{given}`. Make them agree."
                    );
                    return Err(self.problem(index, message));
                }
            }
            let (wave, depends_on) =
                (self.earlier(index).count(), dependency.map(|earlier| self.steps[earlier].id.clone()));
            waves.resize_with(waves.len().max(wave + 1), Vec::new);
            waves[wave].push((Step { depends_on, ..step.clone() }, skill));
        }
        Ok(waves)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(steps: &[&str]) -> Result<String, String> {
        let text =
            format!("name: flow\nsteps:\n{}", steps.iter().map(|step| format!("  - {{{step}}}\n")).collect::<String>());
        let workflow = Workflow::parse(Path::new("w"), &text).map_err(|problems| problems[0].to_string())?;
        let catalog = Catalog::default();
        let waves = workflow.plan(&catalog).map_err(|problem| problem.to_string())?;
        Ok(waves
            .iter()
            .map(|wave| wave.iter().map(|(step, _)| &*step.id).collect::<String>())
            .collect::<Vec<_>>()
            .join(" "))
    }

    #[test]
    fn steps_fall_into_waves_and_a_fault_gives_its_line() {
        let first = "id: a, intent_type: code_refactor";
        assert_eq!(plan(&["id: c, skill: test, depends_on: a_output", first, "id: b, skill: audit"]).unwrap(), "ab c");
        for (second, words) in [
            ("id: a, skill: test", "Two steps"),
            ("id: b", "does nothing"),
            ("id: b, skill: tset", "Did you mean `test`"),
            ("id: b, skill: test, depends_on: z", "no step has that id"),
            ("id: b, skill: test, depends_on: b", "cycle"),
            ("id: b, skill: test, depend_on: a", "Did you mean `depends_on`"),
            ("id: b, skill: test, depends_on: a, input_format: json_schema", "`a` outputs `code_diff`"),
            ("id: b, intent_type: query", "unknown variant"),
        ] {
            let problem = plan(&[first, second]).unwrap_err();
            assert!(problem.starts_with("w:4: ") && problem.contains(words), "{problem}");
        }
    }
}
