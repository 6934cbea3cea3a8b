use std::path::PathBuf;

use seed_edit::Change;
use seed_engine::history::Record;
use seed_engine::trajectory::Fate;
use seed_engine::{Proposal, Verdict};
use seed_protocol::{Error, Result, limits};

use crate::host::TerminalHost;
use crate::terminal::{self, counted};
use crate::{Project, Success};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A Seed response, a diff or a reply. `-` reads stdin
    #[arg(value_name = "FILE")]
    input: PathBuf,
    /// Print the diff that it would make, and change nothing
    #[arg(long)]
    check: bool,
    /// Apply a change even if it fails tests, or changes Seed's own settings or skills
    #[arg(long)]
    force: bool,
}

pub(crate) fn execute(project: &Project, arguments: &Arguments) -> Result<Success> {
    let text = terminal::read_input(&arguments.input, limits::REPLY)?;
    let host = TerminalHost::new(1, "The pasted edit");
    let proposal =
        crate::until_stopped(project.engine.check_pasted(&text, project.snapshot()?, &project.loaded, &host))?;
    drop(host);
    unless_tests_failed(&proposal, "the project", "pasted", arguments.force)?;
    if proposal.change.is_empty() {
        terminal::note("The response changes nothing.");
    } else if arguments.check {
        tell_concerns(&proposal);
        terminal::note(&format!("It would apply: {} ({}).", size(&proposal.change), proposal.checks()));
        terminal::print_diff(&proposal.change.git_diff())?;
    } else {
        land(project, &proposal, "the pasted edit", "pasted", arguments.force)?;
    }
    Ok(true)
}

pub(crate) fn tell_concerns(proposal: &Proposal) {
    proposal.notes.iter().for_each(|note| terminal::note(note));
    proposal.concerns().into_iter().for_each(|concerns| terminal::warn(&format!("{concerns}.")));
}

/// The diff and the output go to stderr, so that no script takes them for a result.
pub(crate) fn unless_tests_failed(proposal: &Proposal, subject: &str, maker: &str, is_forced: bool) -> Result<()> {
    let Verdict::Failed { summary, .. } = &proposal.verdict else { return Ok(()) };
    if is_forced {
        terminal::warn(&format!("{summary}."));
        return Ok(());
    }
    terminal::note(&proposal.review(&format!("the change to {subject}"), maker));
    Err(Error::refused(format!("The change was refused: {summary}. Run it again, or add --force to take it anyway.")))
}

pub(crate) fn size(change: &Change) -> String {
    let (added, removed) = change.line_counts();
    format!("{}, +{added} -{removed}", counted(change.files.len(), "file"))
}

/// Writes a proposal to disk, over whatever has changed there since it was made.
pub(crate) fn land(project: &Project, proposal: &Proposal, title: &str, maker: &str, is_forced: bool) -> Result<()> {
    if proposal.changes_seed && !is_forced {
        return Err(Error::refused(
            "The edit changes Seed's own settings or skills, so no file was changed. Read it, then add --force.",
        ));
    }
    tell_concerns(proposal);
    let now = project.snapshot()?;
    let change = seed_engine::carry(&proposal.change, &now)
        .map_err(|error| error.reword(|cause| format!("{cause} No file was changed. Run it again.")))?;
    project.loaded.settings.stash_before(&change, &now, title).into_iter().for_each(|note| terminal::warn(&note));
    let checks = proposal.as_of(&now).checks();
    let mut record = Record::new(&project.root, title, &change);
    record.jobs.clone_from(&proposal.jobs);
    seed_engine::write_to_disk(&change, Some(&record))?;
    Fate::Applied.record(&record.jobs);
    terminal::note(&format!("Applied {title}: {} ({checks}; {maker}). `seed undo` takes it back.", size(&change)));
    Ok(())
}
