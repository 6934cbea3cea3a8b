//! One decision about what lands, in the editor and on the command line.

use super::*;
use crate::testing::shop;

const BILL: &str = "from cart import total\n\n\ndef bill():\n    return total([1])\n";

#[test]
fn what_waits_in_the_editor_needs_a_yes_on_the_command_line() {
    let deletion = "*** Begin Patch\n*** Delete File: NOTES.md\n*** End Patch\n".to_owned();
    for (reply, mode, reason) in [
        (fenced("def total(prices, tax):\n    return sum(prices) * tax\n"), "auto", "breaks the caller at bill.py:5"),
        (deletion, "auto", "it deletes NOTES.md"),
        (fenced(SHORT_TOTAL), "checked", "untested"),
    ] {
        let backend = Backend::saying(&[&reply]);
        let project = Project::new(&[("cart.py", CART), ("bill.py", BILL), ("NOTES.md", "Call the bank.\n")]);
        let project = project.configured(&backend.settings("openai", mode));
        assert_has(&pick_in(&project, "cart.py", "Refactor").next_message().1, "waits");
        let output = project.seed(REFACTOR).fails(1, reason);
        assert!(output.stderr.contains("diff --git") && output.stderr.contains("add --yes"), "{output:?}");
        assert!(project.read("cart.py") == CART && project.has("NOTES.md"));
        project.seed(&format!("{REFACTOR} --yes")).ok();
        assert!(project.read("cart.py") != CART || !project.has("NOTES.md"));
    }
}

#[test]
fn a_tested_refactor_is_written_with_no_question_in_any_mode() {
    for mode in ["checked", "confirm", "guided"] {
        let project = shop(&Backend::saying(&[&fenced(SHORT_TOTAL)]));
        project.write("seed-config.yaml", &format!("mode: {mode}"));
        project.seed(REFACTOR).ok();
        assert_eq!(project.read("cart.py"), SHORT_CART);
    }
}

#[test]
fn the_reviewer_s_objection_stops_a_tested_refactor() {
    let backend = Backend::saying(&[&fenced(SHORT_TOTAL), r#"{"approved": false, "reason": "It hides the loop."}"#]);
    let project = shop(&backend);
    project
        .seed("run --files cart.py --function total --workflow careful-refactor --apply")
        .fails(1, "reviewer objects");
    assert_eq!(project.read("cart.py"), CART);
}

#[test]
fn a_glob_is_judged_as_one_change() {
    for (second, reason) in
        [("from a import MOST\n", None), ("from a import LIMIT\n", Some("breaks the caller at b.py:1"))]
    {
        let backend = Backend::new(move |request, _| {
            Reply::Text(fenced(if request.prompt().contains("File b.py") { second } else { "MOST = 10\n" }))
        });
        let project = Project::new(&[("a.py", "LIMIT = 10\n"), ("b.py", "from a import LIMIT\n")]);
        let project = project.configured(&backend.settings("openai", "auto"));
        let output = project.seed("run --instruction rename --files *.py --apply");
        output.fails(i32::from(reason.is_some()), reason.unwrap_or("Applied"));
        assert_eq!(project.read("a.py").contains("MOST"), reason.is_none());
    }
}

#[test]
fn a_model_s_code_waits_whatever_the_action_is_called() {
    let with_docs = |docs: &str| fenced(&SHORT_TOTAL.replace(":\n", &format!(":\n    \"\"\"{docs}\"\"\"\n")));
    for (action, reply, outcome) in [
        ("Tidy", replace("cart.py", "    result = 0", "    result = 1"), "waits"),
        ("Generate Test", fenced("def test_total():\n    assert total([]) == 9\n"), "waits"),
        (
            "Document",
            with_docs("Adds up.\n\n    >>> total([])\n    9\n    "),
            "waits in the code actions (parsed, untested",
        ),
        ("Document", with_docs("Adds up."), "Applied"),
    ] {
        let project = Project::new(&[("cart.py", CART)]).configured(&only(&Backend::saying(&[&reply])));
        project.seed("skill new tidy").ok();
        let manifest = "name: tidy\nversion: 1.0.0\ndescription: Tidies\nintent_types: [data_analysis]\noutput_formats: [code_diff]\n";
        project.write(".seed/skills/tidy/skill.yaml", manifest);
        pick_in(&project, "cart.py", action).expect(outcome);
    }
}

#[test]
fn a_pasted_change_waits_only_for_what_it_breaks() {
    let delete = |name: &str| format!("*** Begin Patch\n*** Delete File: {name}\n*** End Patch\n");
    for (edit, reason) in [
        (replace("cart.py", "def other():", "def another(a):"), None),
        (delete("bill.py"), None),
        (delete("cart.py"), Some("breaks the caller at bill.py:1")),
        (replace("cart.py", "    return 1", "    return one"), Some("`one`, which nothing defines")),
        (
            replace("test_cart.py", "        self.assertEqual(total([1, 2.5]), 3)", "        total([])"),
            Some("weakens a test"),
        ),
    ] {
        let project = Project::new(&[("cart.py", CART), ("bill.py", BILL), ("test_cart.py", TESTS)]);
        project.seed_with("apply -", &edit).fails(i32::from(reason.is_some()), reason.unwrap_or("Applied"));
        if reason.is_some() {
            project.seed_with("apply - --yes", &edit).ok();
        }
    }
}

#[test]
fn a_failed_edit_lands_only_by_an_action_that_says_so() {
    let project = shop(&Backend::saying(&[&fenced(WRONG_TOTAL)]));
    project.seed(&format!("{REFACTOR} --yes")).fails(1, "--force");
    let mut editor = pick_in(&project, "cart.py", "Refactor");
    editor.expect("was not applied");
    let id = editor.marks("cart.py")[0]["data"]["id"].clone();
    for arguments in [json!([]), json!([id])] {
        editor.command("seed.apply", arguments);
        assert_eq!(editor.expect("anyway"), 1);
    }
    assert_eq!(editor.text("cart.py"), CART);
    editor.command("seed.apply", json!([id, "anyway"]));
    editor.expect("Applied");
}

#[test]
fn an_id_from_before_a_restart_names_no_later_job() {
    let project = Project::new(&[("cart.py", CART)]).configured(&only(&Backend::saying(&[&fenced(SHORT_TOTAL)])));
    let waiting = || {
        let mut editor = pick_in(&project, "cart.py", "Refactor");
        editor.expect("waits");
        editor
    };
    let old = waiting().marks("cart.py")[0]["data"]["id"].clone();
    let mut editor = waiting();
    editor.command("seed.apply", json!([old]));
    editor.expect("There is no proposal waiting");
}
