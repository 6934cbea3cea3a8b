//! Real editors. They must be on `PATH`, so these run only with `cargo test -- --ignored`.

mod neovim;

use serde_json::json;

use crate::support::*;

/// A model that refactors `total`, writes a new test for it each time, and has a bad key for everything else.
fn model() -> Backend {
    let tests_written = std::sync::atomic::AtomicBool::new(false);
    Backend::new(move |request, _| match request.prompt() {
        prompt if prompt.contains("Refactor the") || prompt.contains("Fix the cause") => {
            Reply::Text(fenced(SHORT_TOTAL))
        }
        prompt if prompt.contains("tests for") => {
            let is_second = tests_written.swap(true, std::sync::atomic::Ordering::Relaxed);
            Reply::Text(fenced(&format!(
                "def test_total():\n    assert total({}\n",
                if is_second { "[]) == 0" } else { "[1.5]) == 1" }
            )))
        }
        _ => Reply::json(401, &json!({"error": {"message": "no"}})),
    })
}

fn shop(backend: &Backend, mode: &str) -> Project {
    let mut project = Project::new(&[("cart.py", CART), ("pyproject.toml", "")])
        .committed()
        .configured(&backend.settings("openai", mode));
    project.variables.extend([("SEED_BIN", env!("CARGO_BIN_EXE_seed").into()), ("LANG", "C.UTF-8".into())]);
    project
}
