use std::io::IsTerminal as _;
use std::path::PathBuf;
use std::sync::Arc;

use futures_util::StreamExt as _;
use seed_engine::{Finished, Job, Outcome};
use seed_protocol::{Error, Result};
use serde_json::json;

use crate::host::TerminalHost;
use crate::selection::Target;
use crate::terminal::{self, counted};
use crate::{Project, Success, apply, findings};

/// More model requests than this need a yes, since they may cost money.
const REQUESTS_WITHOUT_ASKING: usize = 20;
const JOBS_AT_ONCE: usize = 8;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub(crate) target: Target,
    #[command(flatten)]
    pub(crate) model: crate::ModelFlags,
    /// Write the result here, and not to stdout
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write an audit's findings here, as SARIF 2.1.0
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Change the files
    #[arg(long)]
    apply: bool,
    /// Print the whole Seed response or error
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    consent: apply::Consent,
}

impl Arguments {
    pub(crate) fn emit(&self, text: &str) -> Result<()> {
        self.output.as_ref().map_or_else(|| terminal::print(text), |file| terminal::write_file(file, text))
    }

    pub(crate) fn report(&self, error: Error) -> Result<Success> {
        if self.json {
            terminal::print(&format!("{:#}\n", json!(error)))?;
        }
        Err(error)
    }
}

pub(crate) async fn execute(project: Arc<Project>, arguments: &Arguments) -> Result<Success> {
    let target = &arguments.target;
    if target.intent.is_none() && target.skill.is_none() && target.workflow.is_none() && target.instruction.is_none() {
        return Err(Error::usage("Say what to do, with --intent, --skill, --workflow or --instruction."));
    }
    let snapshot = project.snapshot()?;
    let jobs = target.jobs(&project, &snapshot)?;
    let count = jobs.len();
    confirm_cost(jobs.iter().filter_map(|(_, job)| job.as_ref().ok()), arguments.consent.says_yes()).await?;
    let first = jobs.iter().find_map(|(_, job)| job.as_ref().ok()).cloned();
    if arguments.sarif.is_some()
        && first.as_ref().is_some_and(|job| {
            job.intent != seed_protocol::Intent::SecurityAudit
                || job.format() != seed_protocol::OutputFormat::JsonSchema
        })
    {
        return Err(Error::usage("--sarif needs an audit's findings.")
            .hint("Use --intent security_audit, with no other output format."));
    }
    let title = first
        .as_ref()
        .map(|job| if count == 1 { job.title() } else { job.title_for(&counted(count, "file")) })
        .unwrap_or_default();

    let host = Arc::new(TerminalHost::new(count, &title));
    let bar = &host.bar;
    let start = |(name, job): (String, Result<Job>)| {
        let (project, host) = (project.clone(), host.clone());
        let work = tokio::spawn(async move { job?.run(&project.engine, &*host).await });
        async move {
            (
                name,
                work.await
                    .unwrap_or_else(|_| Err(Error::refused("The job hit a bug in Seed.").hint("Please report it."))),
            )
        }
    };
    let mut outcomes = futures_util::stream::iter(jobs).map(start).buffered(JOBS_AT_ONCE);
    let (mut joined, mut failures): (Option<Finished>, Vec<Error>) = Default::default();
    while let Some((name, outcome)) = outcomes.next().await {
        bar.inc(1);
        let added = outcome.and_then(|mut finished| {
            if let Outcome::Change(proposal) = &finished.outcome {
                bar.suspend(|| apply::unless_tests_failed(proposal, &name, &finished.credit(), arguments.consent))?;
                // The joined result can only tell the worst of them.
                if count > 1 && !proposal.change.is_empty() {
                    bar.suspend(|| terminal::note(&format!("{name}: {}.", proposal.checks())));
                } else if count > 1 && finished.summary.is_some() {
                    bar.suspend(|| terminal::note(&format!("{name}: no change ({}).", finished.credit())));
                }
            }
            if let Outcome::Report(text) = &mut finished.outcome
                && count > 1
            {
                *text = format!("# {name}\n\n{text}");
            }
            match &mut joined {
                Some(so_far) => so_far.join(finished, &snapshot),
                None => {
                    joined = Some(finished);
                    Ok(())
                }
            }
        });
        match added {
            // Wrong settings would fail every file alike.
            Err(error) if count == 1 || error.is_usage() && !target.names_lines() => return Err(error),
            Err(error) => {
                bar.suspend(|| {
                    terminal::error(&if error.to_string().starts_with(&name) {
                        error.to_string()
                    } else {
                        format!("{name}: {error}")
                    })
                });
                failures.push(error);
            }
            Ok(()) => {}
        }
    }
    let (Some(mut finished), Some(job)) = (joined, first) else {
        return Err(failures.swap_remove(0).reworded(format!("All {count} files failed, for the reasons above.")));
    };
    if count > 1 {
        finished = job.check_together(finished, &project.engine, &*host).await?;
    }
    bar.finish_and_clear();
    if let Outcome::Change(proposal) = &finished.outcome {
        if count > 1 {
            apply::unless_tests_failed(proposal, &counted(count, "file"), &finished.credit(), arguments.consent)?;
        }
        if arguments.apply && !failures.is_empty() {
            let failed = counted(failures.len(), "file");
            return Err(Error::refused(format!("{failed} of {count} failed, so no file was changed."))
                .hint("Mend what is named above, or leave it out of --files."));
        } else if proposal.change.is_empty() {
            let nothing = if count == 1 {
                job.nothing_to_do()
            } else {
                format!("Nothing to do in {}", counted(count - failures.len(), "file"))
            };
            terminal::note(&format!("{nothing} ({}).", finished.credit()));
        } else if arguments.apply {
            apply::land(&project, proposal, &title, &finished.credit(), arguments.consent).await?;
        } else {
            apply::tell_concerns(proposal);
            let flag =
                apply::flag_for(apply::decide(&project, proposal)).map(|flag| format!(" {flag}")).unwrap_or_default();
            terminal::note(&format!(
                "{title}: {} ({}; {}). Add --apply{flag} to make the change.",
                apply::size(&proposal.change),
                proposal.checks(),
                finished.credit()
            ));
        }
    } else if let Outcome::Findings(audit) = &finished.outcome {
        if let Some(file) = &arguments.sarif {
            terminal::write_file(file, &format!("{:#}\n", findings::sarif(audit, &snapshot, failures.is_empty())))?;
        }
        let verdict =
            if failures.is_empty() { audit.tally() } else { format!("incomplete, with {} in the rest", audit.tally()) };
        terminal::note(&format!("{title}: {verdict} ({}).", finished.credit()));
    } else if arguments.sarif.is_some() {
        return Err(Error::refused("The backend gave a report and no findings, so there is no SARIF.")
            .hint("Upgrade it to Seed 2.1."));
    } else {
        if let Outcome::Commands { notes, .. } = &finished.outcome {
            notes.iter().for_each(|note| terminal::note(note));
        }
        terminal::note(&format!("{title} ({}).", finished.credit()));
    }
    print_result(&finished, arguments, &snapshot, &failures)?;
    if !failures.is_empty() {
        terminal::error(&format!(
            "{} of {count} failed, for the reasons above. The result covers only the rest.",
            counted(failures.len(), "file")
        ));
    }
    Ok(failures.is_empty())
}

async fn confirm_cost<'j>(jobs: impl Iterator<Item = &'j Job>, is_agreed: bool) -> Result<()> {
    let requests: usize = jobs.filter(|job| job.leaves_the_process()).map(Job::request_count).sum();
    if is_agreed || requests <= REQUESTS_WITHOUT_ASKING {
        return Ok(());
    }
    if terminal::is_interactive()
        && terminal::confirm(format!("This sends {requests} requests to a model. Go on?")).await
    {
        return Ok(());
    }
    Err(Error::usage(format!("This would send {requests} requests to a model, so nothing was sent."))
        .hint("Add --yes to go on."))
}

fn print_result(
    finished: &Finished,
    arguments: &Arguments,
    snapshot: &seed_workspace::Snapshot,
    failures: &[Error],
) -> Result<()> {
    let lines = |commands: &[String]| commands.iter().map(|command| format!("{command}\n")).collect::<String>();
    let asks_for_commands = arguments.target.output_format == Some(seed_protocol::OutputFormat::ShellCommands);
    let payload = match &finished.outcome {
        Outcome::Change(proposal) if arguments.json => {
            let mut response = json!(finished.to_response()?);
            response["checks"] =
                json!({"summary": proposal.checks(), "warnings": proposal.warning_texts(), "notes": proposal.notes()});
            format!("{response:#}\n")
        }
        _ if arguments.json => format!("{:#}\n", json!(finished.to_response()?)),
        Outcome::Change(proposal) if asks_for_commands => {
            lines(proposal.shell_commands.as_ref().unwrap_or(&proposal.validation_steps))
        }
        Outcome::Change(proposal) if arguments.output.is_none() => {
            return terminal::print_diff(&proposal.change.git_diff());
        }
        Outcome::Change(proposal) => proposal.change.git_diff(),
        Outcome::Report(text) => format!("{}\n", text.trim_end()),
        Outcome::Findings(audit)
            if arguments.output.is_none()
                && arguments.target.output_format.is_none()
                && std::io::stdout().is_terminal() =>
        {
            return terminal::print_styled(&findings::with_source(audit, snapshot));
        }
        // A gate that reads only this file must be able to see that some of the code was not audited.
        Outcome::Findings(audit) if !failures.is_empty() => {
            let mut data = json!(audit);
            data["errors"] = json!(failures);
            format!("{data:#}\n")
        }
        Outcome::Findings(audit) => format!("{:#}\n", json!(audit)),
        Outcome::Data(output) => format!("{:#}\n", output.data),
        Outcome::Commands { commands, .. } => lines(commands),
    };
    arguments.emit(&payload)
}
