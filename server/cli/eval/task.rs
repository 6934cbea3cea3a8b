//! A task as a small project on disk, and its judge.

use std::collections::HashMap;
use std::sync::Arc;

use seed_context::Selection;
use seed_edit::{Change, FileChange, Files as _};
use seed_engine::{Engine, Job, Task, policy};
use seed_protocol::{Error, Result};
use seed_settings::{Loaded, Settings};
use seed_workspace::Snapshot;
use seed_workspace::scratch::{self, Scratch};
use serde::Deserialize;

/// Tests are pairs of an expression and its value, where the value `raises` expects an error.
#[derive(Deserialize)]
pub(super) struct EvalTask {
    /// The language and the function, as in `python/total`.
    pub(super) name: String,
    /// `None` for a plain refactor.
    instruction: Option<String>,
    code: String,
    /// The project's own tests, which pass before the change and should after it.
    visible: Vec<(String, String)>,
    /// The tests that judge the change. The model never sees them.
    hidden: Vec<(String, String)>,
    /// For an instruction that keeps behaviour: a word that must be gone.
    without: Option<String>,
}

impl EvalTask {
    pub(super) fn all() -> Result<Vec<Self>> {
        serde_saphyr::from_str(include_str!("tasks.yaml")).map_err(|error| {
            Error::refused(format!("The tasks cannot be read: {error}.")).hint("Please report this.").caused_by(error)
        })
    }

    fn is_python(&self) -> bool {
        self.name.starts_with("python/")
    }

    fn function(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    /// The code's file, the tests' file, and the command that runs them.
    fn layout(&self) -> (&'static str, &'static str, &'static [&'static str]) {
        if self.is_python() {
            ("shop.py", "test_shop.py", &["python", "-m", "unittest", "test_shop.py"])
        } else {
            ("shop.ts", "shop.test.ts", &["node", "--test", "shop.test.ts"])
        }
    }

    fn tests<'c>(&self, cases: impl Iterator<Item = &'c (String, String)>) -> String {
        let (function, is_python) = (self.function(), self.is_python());
        let case = |(number, (call, value)): (usize, &(String, String))| match (is_python, value.as_str()) {
            (true, "raises") => {
                format!("\n    def test_{number}(self):\n        self.assertRaises(ValueError, lambda: {call})\n")
            }
            (true, _) => format!("\n    def test_{number}(self):\n        self.assertEqual({call}, {value})\n"),
            (false, "raises") => format!("\ntest(\"case {number}\", () => {{\n  assert.throws(() => {call});\n}});\n"),
            (false, _) => format!("\ntest(\"case {number}\", () => {{\n  assert.deepEqual({call}, {value});\n}});\n"),
        };
        let head = if is_python {
            format!("import unittest\n\nfrom shop import {function}\n\n\nclass Test(unittest.TestCase):")
        } else {
            format!(
                "import assert from \"node:assert/strict\";\nimport {{ test }} from \"node:test\";\nimport {{ {function} }} from \"./shop.ts\";\n"
            )
        };
        head + &cases.enumerate().map(case).collect::<String>()
    }
}

pub(super) struct Bench<'a> {
    pub(super) task: &'a EvalTask,
    snapshot: Arc<Snapshot>,
    _folder: Scratch,
}

impl<'a> Bench<'a> {
    pub(super) fn new(task: &'a EvalTask, engine: &Engine, settings: &Settings) -> Result<Self> {
        let (folder, (code, tests, _)) = (Scratch::new()?, task.layout());
        let manifest = r#"{"type": "module", "scripts": {"test": "node --test"}}"#;
        for (name, text) in
            [(code, task.code.as_str()), (tests, &task.tests(task.visible.iter())), ("package.json", manifest)]
        {
            std::fs::write(folder.path().join(name), text).map_err(scratch::failed)?;
        }
        Ok(Self {
            task,
            snapshot: engine.snapshot(folder.path().to_owned(), HashMap::new(), settings)?,
            _folder: folder,
        })
    }

    pub(super) fn job(&self, loaded: &Loaded) -> Result<Job> {
        let task = Task {
            instruction: self.task.instruction.clone(),
            ..Task::new(self.task.layout().0.into(), Selection::Function(self.task.function().into()))
        };
        Job::new(task, loaded, self.snapshot.clone())
    }

    async fn passes(&self, snapshot: &Snapshot, settings: &Settings) -> bool {
        let (code, _, command) = self.task.layout();
        let Some(code) = snapshot.get(&snapshot.root().join(code)) else { return false };
        policy(settings, true).passes(command, snapshot, &code).await.unwrap_or(false)
    }

    /// Whether this machine can run the task's language.
    pub(super) async fn can_be_judged(&self, settings: &Settings) -> bool {
        self.passes(&self.snapshot, settings).await
    }

    pub(super) async fn is_right(&self, change: &Change, settings: &Settings) -> bool {
        let (task, after) = (self.task, self.snapshot.with_change(change));
        let (code, tests, _) = task.layout();
        let is_left = |word: &String| {
            after.get(&after.root().join(code)).is_some_and(|file| seed_edit::words::mentions(&file.text, word))
        };
        let judge = after.create(&after.root().join(tests), &task.tests(task.visible.iter().chain(&task.hidden)));
        let judged = after.with_change(&Change::new([FileChange::Create(Arc::new(judge))]));
        !task.without.as_ref().is_some_and(is_left) && self.passes(&judged, settings).await
    }
}
