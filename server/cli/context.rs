use seed_protocol::Result;
use serde_json::json;

use crate::{Project, Success, run, terminal};

/// Prints one JSON document for each request.
pub(crate) fn execute(project: &Project, arguments: &run::Arguments) -> Result<Success> {
    let (mut text, mut is_whole) = (String::new(), true);
    for (_, job) in arguments.target.jobs(project, &project.snapshot()?)? {
        match job.and_then(|job| job.requests()) {
            Ok(requests) => text.extend(requests.iter().map(|request| format!("{:#}\n", json!(request)))),
            Err(error) => {
                terminal::error(&error.to_string());
                is_whole = false;
            }
        }
    }
    if !text.is_empty() {
        arguments.emit(&text)?;
    }
    Ok(is_whole)
}
