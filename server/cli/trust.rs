use seed_protocol::{Error, Result};
use seed_settings::Trust;

use crate::project::Project;
use crate::{Success, terminal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Decline the project's choice, and use your own settings
    #[arg(long)]
    deny: bool,
}

pub(crate) async fn execute(project: &Project, arguments: &Arguments) -> Result<Success> {
    let (trust, verb) = if arguments.deny { (Trust::Denied, "Declined") } else { (Trust::Trusted, "Trusted") };
    let (root, settings) = (project.root.display(), project.loaded.guarded_settings());
    let must_ask = !arguments.deny && project.loaded.has_skipped_settings() && terminal::is_interactive();
    if must_ask {
        terminal::note(&format!("{root} brings these settings:\n{settings}"));
        if !terminal::confirm("Trust it with them?".into()).await {
            return Err(Error::refused("Nothing was recorded.").hint("`seed trust --deny` declines them."));
        }
    }
    project.loaded.record_trust(&project.root, trust)?;
    let consequence = if settings.is_empty() && arguments.deny {
        ". Its tests will not run.\n".into()
    } else if settings.is_empty() {
        ". Its tests may now run.\n".into()
    } else if must_ask {
        ", until those settings change.\n".into()
    } else {
        format!(", until these settings change:\n{settings}")
    };
    terminal::print(&format!("{verb} {root}{consequence}")).map(|()| true)
}
