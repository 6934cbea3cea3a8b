//! With default settings nothing leaks, nothing is lost, and nothing doubtful lands by itself.

mod landing;
mod losses;
mod privacy;
mod trust;

use serde_json::{Value, json};

use crate::support::*;
use crate::testing::{REFACTOR, TESTS, WRONG_TOTAL};

/// It is made up.
const SECRET: &str = "plum7Harbor42kite";

/// Settings that name a model, and leave all else alone.
fn only(backend: &Backend) -> Value {
    let mut settings = backend.settings("openai", "");
    settings.as_object_mut().unwrap().remove("mode");
    settings
}

fn all_sent_to(backend: &Backend) -> String {
    backend.requests().iter().map(|request| request.body.to_string()).collect()
}

/// An editor that has picked an action in the function `total` of a file.
fn pick_in<'p>(project: &'p Project, name: &str, action: &str) -> Editor<'p> {
    let mut editor = Editor::start(project, &json!({}));
    editor.open(name);
    editor.pick(name, &cursor(4, 4), action);
    editor
}
