//! What a job ends with.

use std::sync::Arc;

use seed_edit::Change;
use seed_protocol::{Audit, Commands, Data, DataSchema, Output, Response, Result};

use seed_workspace::Snapshot;

use crate::Warning;

#[derive(Debug, Clone)]
pub struct Finished {
    pub outcome: Outcome,
    /// Which backend made it, and whether as a fallback.
    pub maker: String,
    pub summary: Option<String>,
}

#[derive(Debug, Clone)]
pub enum Outcome {
    /// An empty change means that there was nothing to do, which is no failure.
    Change(Proposal),
    Report(String),
    Data(Data),
    Findings(Audit),
    Commands {
        commands: Vec<String>,
        notes: Vec<String>,
    },
}

/// A change that passed the checks.
#[derive(Debug, Clone, Default)]
pub struct Proposal {
    pub change: Change,
    pub warnings: Vec<Warning>,
    /// It touches Seed's own settings or skills.
    pub changes_seed: bool,
    /// A model or an agent wrote code in it, which may parse and still be wrong. Comments alone are no code.
    pub is_models_code: bool,
    pub validation_steps: Vec<String>,
    /// Set where the answer's format was `shell_commands`.
    pub shell_commands: Option<Vec<String>>,
    pub verdict: Verdict,
    /// The project as the job saw it, and as the tests ran on it.
    pub tested_on: Option<Arc<Snapshot>>,
    /// Sentences on what was run, or left out.
    pub notes: Vec<String>,
    /// The trajectories of the jobs that made it.
    pub jobs: Vec<String>,
}

#[derive(Debug, Clone)]
pub enum Verdict {
    /// With the reason, where there is more to say.
    Untested(Option<String>),
    /// With the counts.
    Passed(String),
    Failed {
        summary: String,
        /// What the backend is told.
        feedback: String,
        output: String,
    },
}

impl Default for Verdict {
    fn default() -> Self {
        Self::Untested(None)
    }
}

impl Verdict {
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed { .. })
    }

    /// Of two changes as one: the worse.
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (failure @ Self::Failed { .. }, _) | (_, failure @ Self::Failed { .. }) => failure,
            (Self::Passed(first), Self::Passed(second)) if first.len() < 60 => {
                Self::Passed(format!("{first}; {second}"))
            }
            (Self::Passed(first), Self::Passed(_)) => Self::Passed(format!("{}…", first.trim_end_matches('…'))),
            (Self::Passed(_) | Self::Untested(None), untested @ Self::Untested(_)) | (untested, _) => untested,
        }
    }
}

impl Proposal {
    /// What was checked, in a few words.
    pub fn checks(&self) -> String {
        let mut changed = self.change.files.iter().filter_map(|file| file.after()).peekable();
        let is_parsed = changed.peek().is_some() && changed.all(|file| file.language.is_some());
        let parsed = if is_parsed { "parsed" } else { "not parsed" };
        match &self.verdict {
            Verdict::Untested(None) => format!("{parsed}, untested"),
            Verdict::Untested(Some(reason)) => format!("{parsed}, untested: {reason}"),
            Verdict::Passed(counts) => format!("{parsed}, tested: {counts}"),
            Verdict::Failed { summary, .. } => format!("{parsed}, {summary}"),
        }
    }

    /// A pass holds only for the text that it ran on.
    #[must_use]
    pub fn as_of(&self, now: &Snapshot) -> Self {
        match (&self.verdict, &self.tested_on) {
            (Verdict::Passed(_), Some(then)) if then.has_changed_by(now) => {
                Self { verdict: Verdict::Untested(Some("the code changed after the tests ran".into())), ..self.clone() }
            }
            _ => self.clone(),
        }
    }

    pub fn warning_texts(&self) -> Vec<String> {
        self.warnings.iter().map(ToString::to_string).collect()
    }

    /// The warnings as one clause.
    pub fn concerns(&self) -> Option<String> {
        let own = self.changes_seed.then(|| "it changes Seed's own settings or skills".to_owned());
        let all: Vec<_> = own.into_iter().chain(self.warning_texts()).collect();
        (!all.is_empty()).then(|| all.join("; "))
    }

    /// A diff for people, which `git apply` takes too.
    pub fn review(&self, title: &str, maker: &str) -> String {
        let mut header =
            vec![format!("Seed: {title}"), format!("Made by {maker}"), format!("Checked: {}", self.checks())];
        header.extend(self.concerns().map(|concerns| format!("Warning: {concerns}")));
        let is_run = !matches!(self.verdict, Verdict::Untested(_));
        let steps = self.validation_steps.iter().chain(self.shell_commands.iter().flatten());
        let unmentioned = steps.filter(|step| !is_run && !self.notes.iter().any(|note| note.contains(*step)));
        header.extend(unmentioned.map(|step| format!("Suggested: {step}")).chain(self.notes.iter().cloned()));
        if let Verdict::Failed { output, .. } = &self.verdict {
            header.push(format!("\n{output}"));
        }
        let lines = header.iter().flat_map(|text| text.split(['\r', '\n']));
        let header: String = lines.map(|line| format!("{}\n", format!("# {line}").trim_end())).collect();
        format!("{header}\n{}", self.change.git_diff())
    }
}

impl Finished {
    pub fn proposal(&self) -> Option<&Proposal> {
        if let Outcome::Change(proposal) = &self.outcome { Some(proposal) } else { None }
    }

    pub fn is_nothing(&self) -> bool {
        self.proposal().is_some_and(|proposal| proposal.change.is_empty())
    }

    /// The maker, and what it says of its own work.
    pub fn credit(&self) -> String {
        let summary =
            self.summary.as_deref().and_then(|summary| summary.lines().next()).filter(|line| !line.trim().is_empty());
        summary.map_or_else(
            || self.maker.clone(),
            |line| format!("{}: {}", self.maker, line.trim_end_matches('.').chars().take(80).collect::<String>()),
        )
    }
    /// The outcome as a Seed response, about the real files.
    pub fn to_response(&self) -> Result<Response> {
        let output = match &self.outcome {
            Outcome::Change(proposal) => {
                let mut plan = proposal.change.to_plan()?;
                plan.validation_steps.clone_from(&proposal.validation_steps);
                match proposal.shell_commands.clone() {
                    Some(shell_commands) => Output::ShellCommands(Commands { shell_commands, plan: Some(plan) }),
                    None => Output::CodeDiff(plan),
                }
            }
            Outcome::Report(text) => Output::report(text.clone()),
            Outcome::Findings(audit) => {
                Output::JsonSchema(Data { json_schema: DataSchema::of_skill(), data: serde_json::json!(audit) })
            }
            Outcome::Data(data) => Output::JsonSchema(data.clone()),
            Outcome::Commands { commands, .. } => {
                Output::ShellCommands(Commands { shell_commands: commands.clone(), plan: None })
            }
        };
        Ok(Response { output, summary: self.summary.clone() })
    }
}
