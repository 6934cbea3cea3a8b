use std::path::{Path, PathBuf};

use seed_engine::FileKind;
use seed_protocol::{Answer, Error, Request, Result, limits};
use seed_skills::{Catalog, MANIFEST, Problem, read_text};
use serde_json::Value;

use crate::{Success, terminal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// JSON requests or responses, skill folders, or YAML workflows or settings. `-` reads stdin
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(crate) fn execute(catalog: &Catalog, arguments: &Arguments) -> Result<Success> {
    let mut all_valid = true;
    for path in &arguments.paths {
        match check(path, catalog) {
            Ok(kind) => terminal::print(&format!("{}: valid {kind}\n", path.display()))?,
            Err(errors) => {
                for error in errors {
                    terminal::error(&error.to_string());
                }
                all_valid = false;
            }
        }
    }
    Ok(all_valid)
}

fn check_yaml(path: &Path, catalog: &Catalog) -> Result<&'static str, Vec<Problem>> {
    let text = read_text(path).map_err(|problem| vec![problem])?;
    let has_key = |key: &str| text.lines().any(|line| line.starts_with(key));
    let by_keys = if has_key("steps:") { FileKind::Workflow } else { FileKind::Settings };
    let kind = FileKind::of(path).unwrap_or(by_keys);
    let problems = kind.problems(path, &text, catalog);
    if problems.is_empty() { Ok(kind.name()) } else { Err(problems) }
}

/// Returns what kind of document the path holds, or everything that is wrong with it.
fn check(path: &Path, catalog: &Catalog) -> Result<&'static str, Vec<Error>> {
    let path = &if path.is_dir() { path.join(MANIFEST) } else { path.to_owned() };
    if path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
        check_yaml(path, catalog)
            .map_err(|problems| problems.into_iter().map(|problem| Problem::as_error(&[problem])).collect())
    } else {
        check_json(path).map_err(|error| vec![error])
    }
}

fn check_json(path: &Path) -> Result<&'static str> {
    let text = terminal::read_input(path, limits::MESSAGE)?;
    let with_path = |error: Error| error.prefixed(format!("{}:", path.display()));
    let json: Value = serde_json::from_str(&text)
        .map_err(|error| with_path(Error::invalid(format!("This is not JSON: {error}.")).caused_by(error)))?;
    if json.get("intent_type").is_some() || json.get("context_scope").is_some() {
        Request::from_json(&json).map_err(with_path)?;
        Ok("request")
    } else {
        Answer::from_json(&json).map_err(with_path)?;
        Ok("response")
    }
}
