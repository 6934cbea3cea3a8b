use std::path::{Path, PathBuf};

use seed_protocol::{Answer, Error, Request, Result, limits};
use serde_json::Value;

use crate::{Success, terminal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// JSON requests or responses, or YAML settings. `-` reads stdin
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(crate) fn execute(arguments: &Arguments) -> Result<Success> {
    let mut all_valid = true;
    for path in &arguments.paths {
        match check(path) {
            Ok(kind) => terminal::print(&format!("{}: valid {kind}\n", path.display()))?,
            Err(problems) => {
                problems.iter().for_each(|problem| terminal::error(problem));
                all_valid = false;
            }
        }
    }
    Ok(all_valid)
}

fn check(path: &Path) -> Result<&'static str, Vec<String>> {
    let plainly = |error: Error| vec![error.message];
    if path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml") {
        let problems = seed_engine::settings::check_file(path).map_err(plainly)?;
        return if problems.is_empty() { Ok("settings") } else { Err(problems) };
    }
    let text = terminal::read_input(path, limits::MESSAGE).map_err(plainly)?;
    let located = |problem: &dyn std::fmt::Display| vec![format!("{}: {problem}", path.display())];
    let json: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| located(&format!("This is not JSON: {error}.")))?;
    let is_request = json.get("intent_type").is_some() || json.get("context_scope").is_some();
    let checked = if is_request {
        Request::from_json(&json).map(|_| "request")
    } else {
        Answer::from_json(&json).map(|_| "response")
    };
    checked.map_err(|error| located(&error))
}
