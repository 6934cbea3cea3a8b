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
            Err(problems) => {
                problems.iter().for_each(|problem| terminal::error(problem));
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

fn check(path: &Path, catalog: &Catalog) -> Result<&'static str, Vec<String>> {
    let plainly = |error: Error| vec![error.to_string()];
    let path = &if path.is_dir() { path.join(MANIFEST) } else { path.to_owned() };
    if path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
        return check_yaml(path, catalog).map_err(|problems| problems.iter().map(Problem::to_string).collect());
    }
    let text = terminal::read_input(path, limits::MESSAGE).map_err(plainly)?;
    let located = |problem: &dyn std::fmt::Display| vec![format!("{}: {problem}", path.display())];
    let json: Value = serde_json::from_str(seed_edit::without_bom(&text))
        .map_err(|error| located(&format!("This is not JSON: {error}.")))?;
    let is_request = json.get("intent_type").is_some() || json.get("context_scope").is_some();
    let checked = if is_request {
        Request::from_json(&json).map(|_| "request")
    } else {
        Answer::from_json(&json).map(|_| "response")
    };
    checked.map_err(|error| located(&error))
}
