//! Whether a skill's dependencies are installed. None of the project's code runs, and that includes its own Python.

use std::path::{Path, PathBuf};
use std::time::Duration;

use seed_protocol::{Error, Result};
use seed_runners::virtual_environment;
use seed_skills::{Skill, version_range};
use seed_workspace::process::{self, Exit, Timeout, find_program, search_path};
use seed_workspace::resolve_links;

/// `-S` stops Python from reading `.pth` files, which could import the project.
const DESCRIBE_PYTHON: [&str; 4] = [
    "-I",
    "-S",
    "-c",
    "import site, sys; print(sys.version.split()[0], site.getusersitepackages(), *site.getsitepackages(), sep='\\n')",
];

/// `package` is the folder of the target's manifest.
pub(crate) async fn check_dependencies(skill: &Skill, root: &Path, package: &Path) -> Result<()> {
    if skill.programs().next().is_none() && skill.packages().next().is_none() {
        return Ok(());
    }
    let missing = |what: String| {
        Error::refused(format!("The skill `{}` needs {what}.", skill.name)).hint("Install it, and run it again.")
    };
    let (python, libraries) = python_of(root, package).await.unwrap_or_default();
    for (program, range) in skill.programs() {
        let version = if program == "python" {
            python.clone()
        } else {
            output_of(program, &["--version"], root).await.unwrap_or_default()
        };
        let numbers: Vec<u64> =
            version.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect();
        let number = |index: usize| numbers.get(index).copied().unwrap_or(0);
        let found = semver::Version::new(number(0), number(1), number(2));
        if numbers.is_empty() {
            return Err(missing(format!("{program} {range}, and there is none")));
        } else if !version_range(range).is_some_and(|range| range.matches(&found)) {
            return Err(missing(format!("{program} {range}, and it is {found}")));
        }
    }
    let normalized = |name: &str| name.to_lowercase().replace(['-', '.'], "_");
    let entries = libraries.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let installed: Vec<_> =
        names.map(|name| normalized(name.trim_end_matches(".py").split('-').next().unwrap_or_default())).collect();
    for wanted in skill.packages() {
        let name = wanted.split(['<', '>', '=', '~', '!', '[', ' ']).next().unwrap_or(wanted);
        let in_node = |folder: &Path| folder.join("node_modules").join(name).join("package.json").is_file();
        if !installed.contains(&normalized(name)) && !package.ancestors().any(in_node) {
            return Err(missing(format!("the package `{name}`")));
        }
    }
    Ok(())
}

/// The version of the project's Python, and the folders of its packages.
async fn python_of(root: &Path, package: &Path) -> Option<(String, Vec<PathBuf>)> {
    if let Some(environment) = virtual_environment(root, package) {
        let facts = seed_skills::read_text(&environment.join("pyvenv.cfg")).ok()?;
        let version = facts.lines().filter_map(|line| line.split_once('=')).find(|(key, _)| key.starts_with("version"));
        let versions = environment.join("lib").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let libraries = versions.chain([environment.join("Lib")]).map(|folder| folder.join("site-packages"));
        return Some((version.unwrap_or_default().1.to_owned(), libraries.collect()));
    }
    let described = output_of("python3", &DESCRIBE_PYTHON, root).await?;
    let mut lines = described.lines();
    Some((lines.next()?.to_owned(), lines.map(PathBuf::from).collect()))
}

async fn output_of(program: &str, arguments: &[&str], root: &Path) -> Option<String> {
    let mut folders = search_path();
    folders.retain(|folder| !resolve_links(folder).starts_with(root));
    let outside = root.ancestors().last()?;
    let mut command = tokio::process::Command::new(find_program(program, &folders, outside)?);
    command.args(arguments).current_dir(outside);
    let ended = process::run(command, "", Timeout::Total(Duration::from_secs(10)), &|_| {}).await.ok()?;
    (ended.exit == Exit::Code(0)).then_some(ended.stdout)
}
