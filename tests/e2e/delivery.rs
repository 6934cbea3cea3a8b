//! The user keeps working during a job, and the editor cannot be believed.

use serde_json::json;

use crate::support::*;

/// Starts a refactor of `total`, does something meanwhile, and lets the reply arrive.
fn meanwhile<'p>(project: &'p Project, act: impl FnOnce(&mut Editor<'p>)) -> Editor<'p> {
    let backend = Backend::saying(&[&fenced(SHORT_TOTAL)]).held();
    let mut editor = Editor::start(project, &backend.settings("openai", "auto"));
    editor.open("cart.py");
    editor.pick("cart.py", &cursor(4, 4), "Refactor");
    backend.wait_for_requests(1);
    act(&mut editor);
    editor.titles("cart.py", &cursor(0, 0));
    backend.release();
    editor
}

#[test]
fn the_edit_is_carried_over_typing_and_its_mark_follows() {
    let project = Project::new(&[("cart.py", CART)]);
    let mut editor = meanwhile(&project, |editor| {
        editor.type_text("cart.py", &cursor(11, 12), "0");
        editor.type_text("cart.py", &cursor(0, 0), "# 😀\n\n");
        editor
            .wait(|editor| editor.marks("cart.py").first().is_some_and(|mark| mark["range"] == span((5, 0), (9, 29))));
    });
    editor.expect("Applied");
    assert_eq!(editor.text("cart.py"), format!("# 😀\n\n{}", SHORT_CART.replace("return 1", "return 10")));
}

#[test]
fn a_conflict_applies_nothing_and_offers_a_retry() {
    let project = Project::new(&[("cart.py", CART)]);
    let mut editor = meanwhile(&project, |editor| editor.type_text("cart.py", &cursor(4, 14), ".0"));
    assert_eq!(editor.expect("cart.py has changed meanwhile at line 5"), 2);
    assert!(editor.edits.is_empty());
    assert_eq!(editor.titles("cart.py", &cursor(4, 4))[..2], ["Seed: Retry Refactor `total`", "Seed: Show diff"]);
    editor.pick("cart.py", &cursor(4, 4), "Retry");
    editor.expect("Applied");
    assert_eq!(editor.text("cart.py"), SHORT_CART);
}

#[test]
fn a_file_that_was_closed_is_compared_with_the_disk() {
    let project = Project::new(&[("cart.py", CART)]);
    let mut editor = meanwhile(&project, |editor| {
        editor.close("cart.py");
        project.write("cart.py", &format!("\u{feff}# new\n{CART}").replace('\n', "\r\n"));
    });
    editor.expect("Save cart.py");
    assert_eq!(editor.text("cart.py"), format!("# new\n{SHORT_CART}").replace('\n', "\r\n"));
}

#[test]
fn a_file_that_was_renamed_is_left_alone() {
    let project = Project::new(&[("cart.py", CART)]);
    let mut editor = meanwhile(&project, |editor| {
        editor.close("cart.py");
        std::fs::rename(project.root.join("cart.py"), project.root.join("basket.py")).unwrap();
    });
    editor.expect("moved or deleted");
    assert!(editor.edits.is_empty() && !project.has("cart.py"));
}

#[test]
fn a_test_file_that_appears_meanwhile_is_never_emptied() {
    let project = Project::new(&[("cart.py", CART)]);
    let backend = Backend::saying(&[&fenced("def test_a():\n    assert total([]) == 0\n")]).held();
    let mut editor = Editor::like("neovim", &project, &backend.settings("openai", "auto"));
    editor.open("cart.py");
    editor.pick("cart.py", &cursor(4, 4), "Generate Test");
    backend.wait_for_requests(1);
    project.write("test_cart.py", "mine = 1\n");
    backend.release();
    editor.expect("test_cart.py was created meanwhile");
    assert_eq!((project.read("test_cart.py").as_str(), editor.edits.len()), ("mine = 1\n", 0));
}

#[test]
fn two_jobs_in_one_file_both_land() {
    let project = Project::new(&[("cart.py", CART)]);
    let other = fenced("import os\n\ndef other():\n    return os.getpid()\n");
    let backend = Backend::new(move |request, _| {
        Reply::Text(if request.prompt().contains("def other") { other.clone() } else { fenced(SHORT_TOTAL) })
    })
    .held();
    let mut editor = Editor::start(&project, &backend.settings("openai", "auto"));
    editor.open("cart.py");
    editor.pick("cart.py", &cursor(4, 4), "Refactor");
    editor.pick("cart.py", &cursor(11, 4), "Refactor");
    backend.wait_for_requests(2);
    backend.release();
    editor.expect("Applied");
    editor.expect("Applied");
    assert_eq!(
        editor.text("cart.py"),
        SHORT_CART.replace("math\n", "math\nimport os\n").replace("return 1", "return os.getpid()")
    );
}

#[test]
fn a_keystroke_that_crosses_the_edit_costs_nothing() {
    for checks_versions in [true, false] {
        let (project, backend) = (
            Project::new(&[("a.py", "def f():\n    a = 11111\n    b = 22222\n")]),
            Backend::replacing("b = 22222", "b = 3"),
        );
        let mut editor = Editor::like("neovim", &project, &backend.settings("seed", "auto"));
        editor.conduct = Conduct::Crossed { typed: "# typed\n", checks_versions };
        editor.open("a.py");
        editor.pick("a.py", &cursor(1, 4), "Refactor");
        editor.expect("Applied");
        assert_eq!(editor.text("a.py"), "# typed\ndef f():\n    a = 11111\n    b = 3\n");
    }
}

#[test]
fn a_refusal_or_a_false_yes_is_reported_and_the_proposal_stays() {
    for conduct in [Conduct::Refuses, Conduct::StopsAfter(0)] {
        let project = Project::new(&[("cart.py", CART)]);
        let mut editor = meanwhile(&project, |editor| editor.conduct = conduct);
        assert_eq!(editor.expect("did not take the edit"), 2);
        editor.pick("cart.py", &cursor(4, 4), "Apply");
        editor.expect("Applied");
        assert_eq!(editor.text("cart.py"), SHORT_CART);
    }
}

const MANY_FILES: &str = "\
*** Begin Patch
*** Update File: a.py
-a = 1
+a = 2
*** Update File: b.py
-b = 1
+b = 2
*** Add File: new/c.py
+c = 2
*** Update File: d.py
*** Move to: e.py
-d = 1
+d = 2
*** Delete File: f.py
*** End Patch
";

fn paste<'p>(project: &'p Project, name: &str, conduct: Conduct) -> Editor<'p> {
    let mut editor = Editor::like(name, project, &json!({}));
    editor.open("a.py");
    editor.open("b.py");
    editor.conduct = conduct;
    editor.command("seed.apply", json!([{"uri": editor.uri("a.py"), "text": MANY_FILES}]));
    editor
}

fn many_files() -> Project {
    Project::new(&[("a.py", "a = 1\n"), ("b.py", "b = 1\n"), ("d.py", "d = 1\n"), ("f.py", "f = 1\n")])
}

#[test]
fn every_kind_of_file_change_lands_and_is_undone_in_every_editor() {
    for name in ["vscode", "neovim", "helix", "emacs", "bare"] {
        let project = many_files();
        let mut editor = paste(&project, name, Conduct::Honest);
        editor.expect("Applied");
        assert_eq!(
            ["a.py", "b.py", "new/c.py", "e.py"].map(|file| editor.text(file)),
            ["a = 2\n", "b = 2\n", "c = 2\n", "d = 2\n"],
            "{name}"
        );
        assert!(!project.has("d.py") && !project.has("f.py"));
        editor.type_text("a.py", &cursor(1, 0), "later = 1\n");
        editor.command("seed.undo", json!([]));
        editor.expect("Undid");
        assert_eq!(
            ["a.py", "b.py", "d.py", "f.py"].map(|file| editor.text(file)),
            ["a = 1\nlater = 1\n", "b = 1\n", "d = 1\n", "f = 1\n"],
            "{name}"
        );
        assert!(!project.has("new") && !project.has("e.py"));
    }
}

#[test]
fn a_part_that_lands_alone_is_taken_back() {
    for steps in [1, 3, 4] {
        let project = many_files();
        let mut editor = paste(&project, "helix", Conduct::StopsAfter(steps));
        assert_eq!(editor.expect("Not applied"), 2);
        assert_eq!(["a.py", "b.py", "d.py"].map(|file| editor.text(file)), ["a = 1\n", "b = 1\n", "d = 1\n"]);
        assert!(!project.has("new"), "after {steps} steps");
    }
}

#[cfg(unix)]
#[test]
fn a_file_and_a_link_to_it_are_two_buffers() {
    let (project, backend) = (Project::new(&[("cart.py", CART)]), Backend::saying(&[&fenced(SHORT_TOTAL)]));
    std::os::unix::fs::symlink("cart.py", project.root.join("link.py")).unwrap();
    let mut editor = Editor::start(&project, &backend.settings("openai", "auto"));
    editor.open("cart.py");
    editor.open("link.py");
    editor.type_text("cart.py", &cursor(0, 0), "# one\n");
    editor.type_text("link.py", &cursor(0, 0), "# two\n\n\n");
    editor.pick("cart.py", &cursor(5, 4), "Refactor");
    editor.expect("Applied");
    assert_eq!(editor.text("cart.py"), format!("# one\n{SHORT_CART}"));
    editor.close("cart.py");
    editor.pick("link.py", &cursor(7, 4), "Refactor");
    editor.expect("Applied");
    assert_eq!(editor.text("link.py"), format!("# two\n\n\n{SHORT_CART}"));
}
