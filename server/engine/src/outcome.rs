//! What a job ends with.

use seed_edit::Change;
use seed_protocol::{Audit, Commands, Data, DataSchema, Output, Response, Result};

use crate::settings::Mode;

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
    Commands(Vec<String>),
}

/// A change that passed the checks.
#[derive(Debug, Clone, Default)]
pub struct Proposal {
    pub change: Change,
    /// Each is a clause, such as "it changes the signature of `f`".
    pub warnings: Vec<String>,
    /// It touches Seed's own settings or skills.
    pub changes_seed: bool,
    /// It is a refactor from a model, which may parse and still be wrong.
    pub is_risky: bool,
    pub validation_steps: Vec<String>,
    /// Set where the answer's format was `shell_commands`.
    pub shell_commands: Option<Vec<String>>,
}

impl Proposal {
    /// What was checked, in a few words.
    pub fn checks(&self) -> &'static str {
        let mut changed = self.change.files.iter().filter_map(|file| file.after()).peekable();
        match changed.peek().is_some() && changed.all(|file| file.language.is_some()) {
            true => "parsed, untested",
            false => "not parsed, untested",
        }
    }

    /// Whether it waits for the user, rather than landing by itself.
    pub fn waits(&self, mode: Mode) -> bool {
        self.changes_seed
            || !self.warnings.is_empty()
            || mode >= Mode::Confirm
            || (mode == Mode::Checked && self.is_risky)
    }

    /// The warnings as one clause.
    pub fn concerns(&self) -> Option<String> {
        let own = self.changes_seed.then(|| "it changes Seed's own settings or skills".to_owned());
        let all: Vec<_> = own.into_iter().chain(self.warnings.iter().cloned()).collect();
        (!all.is_empty()).then(|| all.join("; "))
    }

    /// A diff for people, which `git apply` takes too.
    pub fn review(&self, title: &str, maker: &str) -> String {
        let mut header =
            vec![format!("Seed: {title}"), format!("Made by {maker}"), format!("Checked: {}", self.checks())];
        header.extend(self.concerns().map(|concerns| format!("Warning: {concerns}")));
        header.extend(
            self.validation_steps
                .iter()
                .chain(self.shell_commands.iter().flatten())
                .map(|step| format!("Suggested, not run: {step}")),
        );
        let header: String = header.iter().map(|line| format!("# {}\n", line.replace(['\r', '\n'], " "))).collect();
        format!("{header}\n{}", self.change.git_diff())
    }
}

impl Finished {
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
            Outcome::Commands(commands) => {
                Output::ShellCommands(Commands { shell_commands: commands.clone(), plan: None })
            }
        };
        Ok(Response { output, summary: self.summary.clone() })
    }
}
