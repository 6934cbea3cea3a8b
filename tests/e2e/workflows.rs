use serde_json::json;

use crate::support::*;

const RUN: &str = "run --files cart.py --function total --apply --workflow";
const TEST: &str = "def test_total():\n    assert total([1.5]) == 1\n";

fn shop(backend: &Backend) -> Project {
    Project::new(&[("cart.py", CART), ("pyproject.toml", "")]).configured(&backend.settings("openai", "auto"))
}

#[test]
fn a_later_step_sees_the_earlier_edit_and_they_land_and_undo_as_one() {
    let backend = Backend::saying(&[&fenced(SHORT_TOTAL), &fenced(TEST)]);
    let project = shop(&backend);
    project.seed(&format!("{RUN} refactor-and-test")).ok();
    assert_has(backend.requests()[1].prompt(), SHORT_TOTAL);
    assert_eq!(project.read("cart.py"), SHORT_CART);
    assert_has(&project.read("tests/test_cart.py"), TEST);
    project.seed("undo").ok();
    assert!(project.read("cart.py") == CART && !project.has("tests"));
}

#[test]
fn a_failed_step_lands_nothing() {
    let project = shop(&Backend::saying(&[&fenced(SHORT_TOTAL), "No."]));
    project.seed(&format!("{RUN} refactor-and-test")).fails(1, "The step `test` failed, so nothing was changed");
    assert_eq!(project.read("cart.py"), CART);
}

#[test]
fn a_reviewer_on_its_own_model_makes_the_proposal_wait() {
    let (writer, reviewer) = (
        Backend::saying(&[&fenced(SHORT_TOTAL)]),
        Backend::saying(&[r#"{"approved": false, "reason": "It rounds."}"#]),
    );
    let mut settings = writer.settings("openai", "auto");
    settings["backends"]["judge"] = reviewer.settings("openai", "auto")["backends"]["test"].take();
    settings["routes"] = json!({"review": "judge"});
    let project = Project::new(&[("cart.py", CART)]);
    let mut editor = Editor::start(&project, &settings);
    editor.open("cart.py");
    editor.pick("cart.py", &cursor(4, 4), "Careful Refactor");
    editor.expect("since the reviewer objects: It rounds");
    assert_has(reviewer.requests()[0].prompt(), "+    return math.floor(sum(prices))");
    assert_eq!(editor.text("cart.py"), CART);
    editor.pick("cart.py", &cursor(4, 4), "Apply");
    editor.expect("Applied");
    assert_eq!(editor.text("cart.py"), SHORT_CART);
}

#[test]
fn independent_steps_run_side_by_side_and_progress_names_them() {
    let backend = Backend::saying(&["It adds."]).held();
    let project = shop(&backend);
    project.write(
        ".seed/workflows/both.yaml",
        "name: both\nsteps:\n  - {id: first, skill: explain}\n  - {id: second, skill: explain}\n",
    );
    let mut editor = Editor::start(&project, &json!({}));
    editor.open("cart.py");
    editor.pick("cart.py", &cursor(4, 4), "Both");
    backend.wait_for_requests(2);
    editor.wait(|editor| json!(editor.progress).to_string().contains("second: asking"));
    backend.release();
    editor.expect("is open");
    assert_has(&std::fs::read_to_string(&editor.shown[0]).unwrap(), "## first\n\nIt adds.\n\n## second");
}

#[test]
fn an_invalid_workflow_sends_nothing() {
    let backend = Backend::saying(&[""]);
    let project = shop(&backend);
    let steps = "  - {id: a, skill: explain}\n  - {id: b, skill: review, depends_on: a_output}\n";
    project.write(".seed/workflows/bad.yaml", &format!("name: bad\nsteps:\n{steps}"));
    assert_has(&project.seed(&format!("{RUN} bad")).stderr, "bad.yaml:4: The `input_format`");
    assert!(backend.requests().is_empty());
}
