use std::path::PathBuf;

use seed_edit::Change;
use seed_engine::Proposal;
use seed_engine::history::Record;
use seed_protocol::{Error, Result, limits};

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
    /// Apply even a change to Seed's own settings or skills
    #[arg(long)]
    force: bool,
}

pub(crate) fn execute(project: &Project, arguments: &Arguments) -> Result<Success> {
    let text = terminal::read_input(&arguments.input, limits::REPLY)?;
    let proposal = seed_engine::check_pasted(&text, &*project.snapshot()?)?;
    if proposal.change.is_empty() {
        terminal::note("The response changes nothing.");
    } else if arguments.check {
        proposal.concerns().into_iter().for_each(|concerns| terminal::warn(&format!("{concerns}.")));
        terminal::note(&format!("It would apply: {} ({}).", size(&proposal.change), proposal.checks()));
        terminal::print_diff(&proposal.change.git_diff())?;
    } else {
        land(project, &proposal, "the pasted edit", "pasted", arguments.force)?;
    }
    Ok(true)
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
    proposal.warnings.iter().for_each(|warning| terminal::warn(&format!("{warning}.")));
    let now = project.snapshot()?;
    let change = seed_engine::carry(&proposal.change, &now)
        .map_err(|error| error.reword(|cause| format!("{cause} No file was changed. Run it again.")))?;
    project.loaded.settings.stash_before(&change, &now, title).into_iter().for_each(|note| terminal::warn(&note));
    seed_engine::write_to_disk(&change, Some(&Record::new(&project.root, title, &change)))?;
    terminal::note(&format!(
        "Applied {title}: {} ({}; {maker}). `seed undo` takes it back.",
        size(&change),
        proposal.checks()
    ));
    Ok(())
}
