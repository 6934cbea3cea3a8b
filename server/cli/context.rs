use seed_protocol::Result;
use serde_json::json;

use crate::{Project, Success, run, terminal};

/// Prints one JSON document for each request.
pub(crate) fn execute(project: &Project, arguments: &run::Arguments) -> Result<Success> {
    let mut is_whole = true;
    for (_, job) in arguments.target.jobs(project, &project.snapshot()?)? {
        match job.and_then(|job| job.requests()) {
            Ok(requests) => {
                requests.iter().try_for_each(|request| arguments.emit(&format!("{:#}\n", json!(request))))?
            }
            Err(error) => {
                terminal::error(&error.message);
                is_whole = false;
            }
        }
    }
    Ok(is_whole)
}
