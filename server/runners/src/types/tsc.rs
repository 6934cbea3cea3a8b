//! TypeScript's compiler, read from its plain output.

use std::path::Path;

use seed_grammars::Family;
use seed_sandbox::REPORT;
use seed_workspace::Snapshot;

use super::{Command, TypeChecker, TypeError};
use crate::packages::text_of;
use crate::runner::owned;

pub(super) struct Tsc;

impl TypeChecker for Tsc {
    fn family(&self) -> Family {
        Family::Ecma
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["tsc"]
    }

    fn commands<'a>(&self, snapshot: &'a Snapshot, file: &'a Path) -> Vec<Command<'a>> {
        let Some(folder) = snapshot.nearest_with(file, &["tsconfig.json"]) else { return Vec::new() };
        let command = |project: &str| {
            // A project may keep its build record among its dependencies, which a run must not write to.
            let record = format!("{REPORT}.tsbuildinfo");
            let flags = ["--noEmit", "--pretty", "false", "--incremental", "--tsBuildInfoFile", &record];
            (owned(&[&["tsc", "-p", project], &flags[..]].concat()), folder)
        };
        let config: String = text_of(snapshot, &folder.join("tsconfig.json")).split_whitespace().collect();
        // A file that only lists other projects checks nothing itself.
        if config.contains("\"files\":[]") && !config.contains("\"include\":[\"") && config.contains("\"references\"") {
            return config
                .split("\"path\":\"")
                .skip(1)
                .filter_map(|rest| rest.split('"').next())
                .map(command)
                .collect();
        }
        vec![command("tsconfig.json")]
    }

    fn read(&self, output: &str) -> Vec<TypeError> {
        let error = |line: &str| {
            if let Some(message) = line.strip_prefix("error TS") {
                return Some(TypeError::new("", 0, &format!("TS{message}")));
            }
            let (place, message) = line.split_once("): error ")?;
            let (file, position) = place.rsplit_once('(')?;
            Some(TypeError::new(file, position.split(',').next()?.parse().ok()?, message))
        };
        output.lines().filter_map(error).collect()
    }
}
