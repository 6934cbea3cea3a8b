//! The lines of JSON that Seed's own plugins append to the report.

use serde_json::Value;

use super::Printed;
use crate::cases::{Case, Cases, Status};
use crate::output::{head, telling_end};

/// The records that one runner's plugin wrote. Other programs write to the same file.
pub(super) fn of(runner: &str, report: &str) -> Vec<Value> {
    let all = report.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    all.filter(|record| record["runner"] == runner).collect()
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn status(record: &Value) -> Status {
    match text(&record["status"]) {
        "passed" => Status::Passed,
        "failed" => Status::Failed,
        _ => Status::Skipped,
    }
}

/// A run that stopped halfway has failed, whatever its exit code and its other failures.
pub(super) fn add_unfinished(cases: &mut Cases, records: &[Value], printed: &Printed<'_>) {
    let count = |event: &str| records.iter().filter(|record| record["event"] == event).count();
    if count("started") > count("finished") {
        cases.add_failed_run(format!("The run stopped before its end.\n{}", telling_end(&printed.output)));
    }
}

/// The cases of records that name their own ids.
pub(super) fn cases(records: &[Value], printed: &Printed<'_>) -> Cases {
    let mut cases = Cases::default();
    for record in records {
        let Some(id) = record["id"].as_str() else { continue };
        let case = Case {
            name: text(&record["title"]).to_owned(),
            status: status(record),
            message: head(text(&record["message"]).lines()),
            is_test: record["is_test"] == true,
            function: record["function"].as_str().unwrap_or(id).to_owned(),
        };
        cases.add(id, case);
    }
    add_unfinished(&mut cases, records, printed);
    cases
}
