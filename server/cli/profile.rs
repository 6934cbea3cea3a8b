use seed_engine::project::Profile;
use seed_protocol::Result;

use crate::project::Project;
use crate::{Success, terminal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Print the profile, and write nothing
    #[arg(long)]
    check: bool,
}

pub(crate) fn execute(project: &Project, arguments: &Arguments) -> Result<Success> {
    let profile = Profile::of(&*project.snapshot()?)?;
    if !arguments.check {
        terminal::note(&format!("Wrote {}.", profile.write()?.join(" and ")));
    }
    terminal::print(&profile.page).map(|()| true)
}
