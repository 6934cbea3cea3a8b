//! Matches a workflow's steps with skills, and puts the steps in running order.

use std::sync::Arc;

use crate::{Catalog, Problem, Skill, Step, Workflow};

/// Steps that do not depend on each other, each with its skill.
type Wave<'c> = Vec<(Step, &'c Arc<Skill>)>;

impl Workflow {
    /// Groups the steps into waves. Each step comes in the wave after the step that it depends on.
    pub fn plan<'c>(&self, catalog: &'c Catalog) -> Result<Vec<Wave<'c>>, Problem> {
        let mut waves: Vec<Wave<'c>> = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            let skill = self.skill_of(index, catalog)?;
            self.check_formats(index, skill, catalog)?;
            let depends_on = self.dependency(index).map(|earlier| self.steps[earlier].id.clone());
            let wave = self.dependency_chain(index).count();
            waves.resize_with(waves.len().max(wave + 1), Vec::new);
            waves[wave].push((Step { depends_on, ..step.clone() }, skill));
        }
        Ok(waves)
    }

    fn skill_of<'c>(&self, index: usize, catalog: &'c Catalog) -> Result<&'c Arc<Skill>, Problem> {
        let step = &self.steps[index];
        let found = catalog.find(step.skill.as_deref(), step.intent_type);
        found.map_err(|error| self.problem(index, format!("In the step `{}`: {error}", step.id)))
    }

    /// Checks that a step can produce its output format, and can take the output of the step that it depends on.
    fn check_formats(&self, index: usize, skill: &Skill, catalog: &Catalog) -> Result<(), Problem> {
        let step = &self.steps[index];
        let id = &step.id;
        if let Some(format) = step.output_format.filter(|format| !skill.can_give(*format)) {
            let default = skill.output_formats.first();
            return Err(self.problem(index, format!("The step `{id}` cannot give `{format}`. Ask for `{default}`.")));
        }
        let Some(earlier) = self.dependency(index) else { return Ok(()) };
        let earlier_skill = self.skill_of(earlier, catalog)?;
        let given = self.steps[earlier].output_format.unwrap_or(*earlier_skill.output_formats.first());
        if let Some(taken) = step.input_format.into_iter().chain(skill.input_format).find(|taken| *taken != given) {
            let earlier = &self.steps[earlier].id;
            let message = format!(
                "The `input_format` of the step `{id}` is `{taken}`, and `{earlier}` outputs `{given}`. Make them agree."
            );
            return Err(self.problem(index, message));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn plan(steps: &[&str]) -> Result<String, Problem> {
        let text =
            format!("name: flow\nsteps:\n{}", steps.iter().map(|step| format!("  - {{{step}}}\n")).collect::<String>());
        let workflow = Workflow::parse(Path::new("w"), &text).map_err(|problems| problems[0].clone())?;
        let catalog = Catalog::default();
        let waves = workflow.plan(&catalog)?;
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
            let problem = plan(&[first, second]).unwrap_err().to_string();
            assert!(problem.starts_with("w:4: ") && problem.contains(words), "{problem}");
        }
    }
}
