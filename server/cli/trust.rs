use seed_engine::settings::trust::{self, Trust};
use seed_protocol::Result;

use crate::{Project, Success, terminal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Decline the project's choice, and use your own settings
    #[arg(long)]
    deny: bool,
}

pub(crate) fn execute(project: &Project, arguments: &Arguments) -> Result<Success> {
    let (trust, verb) = if arguments.deny { (Trust::Denied, "Declined") } else { (Trust::Trusted, "Trusted") };
    let guarded = &project.loaded.guarded;
    trust::record(&project.root, guarded, trust)?;
    let mut text = format!("{verb} {}", project.root.display());
    if guarded.is_empty() {
        text += if arguments.deny { ". Its tests will not run.\n" } else { ". Its tests may now run.\n" };
    } else {
        text += ", until these settings change:\n";
        text.extend(guarded.iter().map(|(key, value)| format!("  {key}: {value}\n")));
    }
    terminal::print(&text).map(|()| true)
}
