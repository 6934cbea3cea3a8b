use std::time::Duration;

use seed_edit::Files as _;
use seed_edit::check::is_test_path;
use seed_engine::{policy, sandbox_options};
use seed_protocol::{Error, Result};
use seed_sandbox::Sandbox;
use seed_settings::Choice;
use seed_settings::Trust;
use seed_settings::{Settings, user_file};
use seed_verify::Permission;
use seed_workspace::Snapshot;
use seed_workspace::process::{find_program, search_path};

use crate::{Project, Success, terminal};

const PATIENCE: Duration = Duration::from_secs(10);

/// Prints a line for each check. It sends no code anywhere.
pub(crate) async fn execute(project: Result<Project>) -> Result<Success> {
    let mut checks: Vec<(String, Result<String>)> = Vec::new();
    match &project {
        Err(error) => checks.push(("settings".into(), Err(error.clone()))),
        Ok(project) => {
            let file = user_file()?;
            let source = if file.exists() { file.display().to_string() } else { "none of your own yet".into() };
            checks.push((
                "settings".into(),
                Ok(format!("{source}; project {}, {}", project.root.display(), project.loaded.trust.describe())),
            ));
            checks.extend(project.loaded.notes.iter().map(|note| ("settings".into(), Err(Error::usage(note)))));
            let mut seen: Vec<Choice> = Vec::new();
            let catalog = project.loaded.skills();
            checks.extend(catalog.notes().into_iter().map(|note| ("skills".into(), Err(Error::usage(note)))));
            for skill in catalog.standard().chain(catalog.added()) {
                match project.loaded.settings.route(&skill.names()) {
                    Ok(route) => {
                        seen.extend(route.into_iter().filter(|choice| !seen.contains(choice)).collect::<Vec<_>>())
                    }
                    Err(error) if !checks.iter().any(|(_, known)| known.as_ref().err() == Some(&error)) => {
                        checks.push(("provider".into(), Err(error)))
                    }
                    Err(_) => {}
                }
            }
            for choice in &seen {
                checks.push((choice.name.clone(), backend(project, choice, seen.len() == 1).await));
            }
            checks.push(("sandbox".into(), Ok(sandbox(&project.loaded.settings))));
            checks.push(("tests".into(), project.snapshot().map(|snapshot| tests(&snapshot, project))));
        }
    }
    let git = seed_workspace::git::version()
        .map_err(|_| Error::usage("git is not on PATH.").hint("Install it for `git_diff` and `git_stash`."));
    checks.push(("git".into(), git));
    for (name, outcome) in &checks {
        let (verdict, words) = match outcome {
            Ok(words) => ("ok  ", words.clone()),
            Err(error) => ("FAIL", error.to_string()),
        };
        terminal::print(&format!("{verdict} {name}: {words}\n"))?;
    }
    Ok(checks.iter().all(|(_, outcome)| outcome.is_ok()))
}

async fn backend(project: &Project, choice: &Choice, is_only: bool) -> Result<String> {
    let (engine, settings) = (&project.engine, &project.loaded.settings);
    if choice.config.is_built_in() {
        return Ok(format!(
            "the built-in engine{}",
            if is_only { ". Explain, Fix and instructions need a model: run `seed setup`" } else { "" }
        ));
    }
    engine.connect(choice, settings).await?;
    if let Some(program) = choice.config.command.iter().flatten().next().filter(|_| choice.config.is_agent()) {
        let missing = || {
            Error::usage(format!("`{program}` is not on PATH.")).hint("Install it, or set this backend's `command`.")
        };
        let path = find_program(program, &search_path(), &project.root).ok_or_else(missing)?;
        return Ok(format!("an agent at {}, which was not started. It runs only in a trusted project", path.display()));
    }
    let models = engine.models(choice, settings, PATIENCE).await?;
    match choice.config.model.as_deref().map(|model| model.trim_end_matches(":latest")) {
        Some(model) if models.iter().any(|listed| listed == model) => {
            Ok(format!("{}; it has the model {model}", choice.key_source()))
        }
        Some(model) if !models.is_empty() || choice.config.kind == Some(seed_settings::BackendKind::Ollama) => {
            let some = models.iter().take(5).cloned().collect::<Vec<_>>().join(", ");
            Err(Error::usage(format!("It does not list the model {model}."))
                .hint(format!("Install that, or run `seed setup` to pick from: {some}")))
        }
        _ => Ok(format!("{}; it lists no models, so no more was checked", choice.key_source())),
    }
}

fn sandbox(settings: &Settings) -> String {
    let options = sandbox_options(settings);
    let consequence = if Sandbox::find(&options).is_ok() { "" } else { ". Checks run in a scratch copy" };
    format!("{}{consequence}", Sandbox::describe(&options))
}

/// The command for the first of the nearest files that has one.
fn tests(snapshot: &Snapshot, project: &Project) -> String {
    const FILES_TRIED: usize = 40;
    let paths = snapshot.glob(&project.folder, "").unwrap_or_default();
    let files = paths.iter().filter(|path| !is_test_path(&snapshot.name(path))).filter_map(|path| snapshot.get(path));
    let policy = policy(&project.loaded.settings, project.loaded.trust == Trust::Trusted);
    let Some((check, file)) = files.take(FILES_TRIED).find_map(|file| Some((policy.check_for(snapshot, &file)?, file)))
    else {
        return "none detected, so edits are untested. `test_command` can name them".into();
    };
    let missing =
        check.missing_program().map(|name| format!(", but `{name}` was not found. Install it, or set `test_command`"));
    let advice = match policy.permission {
        Permission::NeedsTrust => ". Run `seed trust` to let them run",
        Permission::Never => ". `run_commands` is never",
        _ => "",
    };
    format!("`{}` for {}{}{advice}", check.line(), file.name, missing.unwrap_or_default())
}
