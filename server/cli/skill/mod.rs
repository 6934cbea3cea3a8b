//! `seed skill`.

mod install;
mod list;
mod new;
mod test;

use std::path::{Path, PathBuf};

use seed_protocol::{Error, Result};
use seed_settings::skills::{home_of, set_enabled};
use seed_skills::Origin;
use serde_json::Value;

use crate::project::Project;
use crate::runtime::until_stopped;
use crate::{Success, terminal};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Make a working package to start from
    New(new::Arguments),
    /// List the skills with how they have done in the last 30 days, and the workflows
    List(list::Arguments),
    /// Find skills by words, or by a regular expression
    Search(list::Search),
    /// Check a package from a folder or a git URL, and copy it
    Install(install::Arguments),
    /// Delete a package
    Remove { name: String },
    /// Offer a disabled skill again
    Enable { name: String },
    /// Stop offering a skill, in every project
    Disable { name: String },
    /// Run a package's test cases
    Test(test::Arguments),
}

/// Where a package goes.
#[derive(clap::Args)]
struct Destination {
    /// Put it with your own settings, for every project
    #[arg(long)]
    user: bool,
}

impl Command {
    pub(crate) fn flags(&self) -> Value {
        if let Self::Test(arguments) = self { arguments.model.settings() } else { Value::Null }
    }
}

pub(crate) fn execute(project: &Project, command: &Command) -> Result<Success> {
    match command {
        Command::New(arguments) => new::execute(project, arguments)?,
        Command::List(arguments) => list::list(project, arguments)?,
        Command::Search(arguments) => list::search(project, arguments)?,
        Command::Install(arguments) => install::execute(project, arguments)?,
        Command::Remove { name } => remove(project, name)?,
        Command::Enable { name } | Command::Disable { name } => {
            let is_enabled = matches!(command, Command::Enable { .. });
            project.loaded.skills().get(name)?;
            set_enabled(name, is_enabled)?;
            terminal::note(&format!("`{name}` is {}.", if is_enabled { "enabled" } else { "disabled" }));
        }
        Command::Test(arguments) => return until_stopped(test::execute(project, arguments)),
    }
    Ok(true)
}

fn unwritable(folder: &Path, error: std::io::Error) -> Error {
    Error::refused(format!("{} cannot be changed: {error}.", folder.display()))
        .hint("Check that folder.")
        .caused_by(error)
}

/// The folder that holds the packages. A link out of the project is refused, since Seed writes and deletes here.
fn skills_folder(project: &Project, origin: Origin) -> Result<PathBuf> {
    let folder = home_of(origin, &project.root)?.join("skills");
    if origin == Origin::Project && !seed_workspace::resolve_links(&folder).starts_with(&project.root) {
        return Err(
            Error::refused(format!("{} leads outside the project.", folder.display())).hint("Put a real folder there.")
        );
    }
    Ok(folder)
}

impl Destination {
    /// Installs a package atomically: `fill` writes it into a staging folder, which is then renamed.
    fn place(
        &self,
        project: &Project,
        name: &str,
        replaces: bool,
        fill: impl Fn(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let parent = skills_folder(project, if self.user { Origin::User } else { Origin::Project })?;
        let (folder, failed) = (parent.join(name), |error| unwritable(&parent, error));
        if folder.exists() && !replaces {
            return Err(Error::refused(format!("{} exists.", folder.display()))
                .hint(format!("Run `seed skill remove {name}` first.")));
        }
        std::fs::create_dir_all(&parent).map_err(failed)?;
        let staging = tempfile::tempdir_in(&parent).map_err(failed)?;
        let (new, old) = (staging.path().join("new"), staging.path().join("old"));
        fill(&new)?;
        if folder.exists() {
            std::fs::rename(&folder, old).map_err(failed)?;
        }
        std::fs::rename(new, &folder).map_err(failed).map(|()| folder)
    }
}

/// A package that fails to load has no name, so folder names are tried too.
fn remove(project: &Project, name: &str) -> Result<()> {
    let skill = project.loaded.skills().get(name);
    let named = skill.iter().filter(|skill| skill.origin != Origin::BuiltIn).map(|skill| skill.folder.clone());
    let parents = [skills_folder(project, Origin::Project)?, skills_folder(project, Origin::User)?];
    let by_folder =
        parents.iter().map(|parent| parent.join(name)).filter(|folder| folder.file_name() == Some(name.as_ref()));
    let Some(folder) = named.chain(by_folder).find(|folder| folder.join(seed_skills::MANIFEST).exists()) else {
        skill?;
        return Err(Error::refused(format!("`{name}` is built in.")).hint(format!("Run `seed skill disable {name}`.")));
    };
    std::fs::remove_dir_all(&folder).map_err(|error| unwritable(&folder, error))?;
    terminal::note(&format!("Removed {}.", folder.display()));
    set_enabled(name, true)
}
