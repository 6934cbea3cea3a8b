//! Pyright, read from its JSON.

use std::path::Path;

use seed_grammars::Family;
use seed_workspace::Snapshot;
use serde_json::Value;

use super::{Command, TypeChecker, TypeError, configured_in};
use crate::runner::owned;

pub(super) struct Pyright;

impl TypeChecker for Pyright {
    fn family(&self) -> Family {
        Family::Python
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["pyright"]
    }

    fn commands<'a>(&self, snapshot: &'a Snapshot, file: &'a Path) -> Vec<Command<'a>> {
        let folder = configured_in(snapshot, file, &[("pyrightconfig.json", ""), ("pyproject.toml", "[tool.pyright")]);
        Vec::from_iter(folder.map(|folder| (owned(&["pyright", "--outputjson"]), folder)))
    }

    fn read(&self, output: &str) -> Vec<TypeError> {
        // Its launcher may print before and after the report.
        let json = output.find("{\n").map_or("", |start| &output[start..]);
        let Some(Ok(report)) = serde_json::Deserializer::from_str(json).into_iter::<Value>().next() else {
            return Vec::new();
        };
        let error = |found: &Value| {
            let line = found["range"]["start"]["line"].as_u64().map_or(0, |line| (line as usize).saturating_add(1));
            let message = found["message"].as_str().unwrap_or_default().lines().next().unwrap_or_default();
            TypeError::new(found["file"].as_str().unwrap_or_default(), line, message)
        };
        let all = report["generalDiagnostics"].as_array().into_iter().flatten();
        all.filter(|found| found["severity"] == "error").map(error).collect()
    }
}
