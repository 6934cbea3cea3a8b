use seed_protocol::Result;
use serde_json::json;

use crate::project::Project;
use crate::{Success, run, terminal};

/// Prints one JSON document for each request.
pub(crate) fn execute(project: &Project, arguments: &run::Arguments) -> Result<Success> {
    let (mut text, mut all_succeeded) = (String::new(), true);
    for (_, job) in arguments.target.jobs(project, &project.snapshot()?)? {
        match job.and_then(|job| job.requests()) {
            Ok(requests) => text.extend(requests.iter().map(|request| format!("{:#}\n", json!(request)))),
            Err(error) => {
                terminal::error(&error.to_string());
                all_succeeded = false;
            }
        }
    }
    if !text.is_empty() {
        arguments.emit(&text)?;
    }
    Ok(all_succeeded)
}
