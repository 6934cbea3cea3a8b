use std::path::Path;

use seed_protocol::{Error, Result, limits};
use seed_skills::{MANIFEST, Origin, Package, Problem};
use seed_workspace::git;
use seed_workspace::scratch::Scratch;

use super::{Destination, unwritable};
use crate::project::Project;
use crate::terminal;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A folder, or a git URL, which may end in `#REVISION`
    source: String,
    /// A commit, tag or branch. The default is the repository's HEAD
    #[arg(long, value_name = "REVISION")]
    rev: Option<String>,
    /// The package's folder within the source
    #[arg(long, value_name = "FOLDER")]
    path: Option<String>,
    /// Replace a package of the same name
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    destination: Destination,
}

pub(super) fn execute(project: &Project, arguments: &Arguments) -> Result<()> {
    let (source, inner) = (arguments.source.as_str(), arguments.path.as_deref().unwrap_or_default());
    let export = Scratch::new()?;
    let package = if Path::new(source).is_dir() && arguments.rev.is_none() && !source.ends_with(".git") {
        Package::at(&Path::new(source).join(inner))
    } else {
        let (url, revision) = source.rsplit_once('#').unwrap_or((source, "HEAD"));
        git::export(url, arguments.rev.as_deref().unwrap_or(revision), inner, export.path()).map_err(|error| {
            // Git's message may quote a password from the URL, so it is redacted and not kept as the cause.
            Error::refused(seed_workspace::redact(&format!("Nothing was installed, since {error}."), &[]))
                .hint("Check the source and its revision.")
        })?;
        Package::at(export.path())
    };
    let inside = package.folder.read_dir().into_iter().flatten().flatten();
    let nested = inside.filter(|entry| entry.path().join(MANIFEST).exists()).map(|entry| entry.file_name()).min();
    if let Some(nested) = nested
        && !package.folder.join(MANIFEST).exists()
    {
        return Err(Error::refused("Nothing was installed, since that is a folder of skills.")
            .hint(format!("Pick one, as in --path {}.", Path::new(inner).join(nested).display())));
    }
    let refused = |problems: Vec<Problem>| {
        let named = |problem: &Problem| Problem {
            path: problem.path.strip_prefix(export.path()).unwrap_or(&problem.path).into(),
            ..problem.clone()
        };
        Error::refused(format!(
            "Nothing was installed.\n{}",
            Problem::as_error(&problems.iter().map(named).collect::<Vec<_>>())
        ))
    };
    let skill = package.load(Origin::User).map_err(refused)?;
    let files = package.files().map_err(|problem| refused(vec![problem]))?;
    for file in &files {
        limits::SETTINGS_FILE
            .check(file.display(), package.folder.join(file).metadata().map_or(0, |file| file.len() as usize))?;
    }
    let fill = |folder: &Path| {
        let copy = |file: &Path| {
            std::fs::create_dir_all(folder.join(file).parent().unwrap_or(folder))?;
            std::fs::write(folder.join(file), std::fs::read(package.folder.join(file))?)
        };
        files.iter().try_for_each(|file| copy(file)).map_err(|error| unwritable(folder, error))
    };
    let folder = arguments.destination.place(project, &skill.name, arguments.force, fill)?;
    terminal::note(&format!("Installed `{}` {} in {}.", skill.name, skill.version, folder.display()));
    Ok(())
}
