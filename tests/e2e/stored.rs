//! What a release stored opens in this one. The files in `tests/fixtures/stored` were written by that release.

use serde_json::json;

use crate::support::*;

const OLD_CART: &str = "def total():\n    return 1\n";
const NEW_CART: &str = "def total():\n    return 2\n";
const SETTINGS: &str = "run_commands: ask\ntest_command: [python3, cart.py]\nmode: auto\n";

/// Puts a fixture in the state folder. `TAG` in `place` stands for the project, as `ROOT` does in the text.
fn restore(project: &Project, fixture: &str, place: &str) {
    let root = project.root.to_str().unwrap();
    let text = std::fs::read_to_string(format!("{REPOSITORY}/tests/fixtures/stored/0.1.0/{fixture}")).unwrap();
    let tag = seed_protocol::ContentHash::of(root).short().to_owned();
    let path = project.home.join(".local/state/seed").join(place.replace("TAG", &tag));
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text.replace("ROOT", json!(root).to_string().trim_matches('"'))).unwrap();
}

#[test]
fn trust_and_approvals_hold_for_their_repository_and_no_later_one() {
    let project = Project::new(&[("cart.py", OLD_CART), ("seed-config.yaml", SETTINGS)]).committed();
    restore(&project, "trust.json", "trust/TAG.json");
    restore(&project, "approvals.json", "approvals/TAG.json");
    let edit = replace("cart.py", "    return 1", "    return (1)");
    assert_has(&project.seed_with("apply - --check", &edit).ok().stderr, "no passing test reaches");
    project.git(&["clone", "-q", ".", "../fork"]);
    std::fs::remove_dir_all(&project.root).unwrap();
    std::fs::rename(project.root.with_file_name("fork"), &project.root).unwrap();
    // Version 1 names no repository, so only its time of birth can tell.
    if project.root.join(".git").metadata().unwrap().created().is_ok() {
        assert_has(&project.seed_with("apply - --check", &edit).ok().stderr, "`seed trust` lets tests run");
        project.seed("trust").ok();
        assert_has(&project.seed_with("apply - --check", &edit).ok().stderr, "was not approved");
    }
}

#[test]
fn an_undo_record_takes_its_change_back() {
    let project = Project::new(&[("cart.py", NEW_CART)]);
    restore(&project, "undo.json", "undo/01798518392783346-TAG.json");
    project.seed("undo").ok();
    assert_eq!((project.read("cart.py"), project.read("old.py")), (OLD_CART.into(), "OLD = 1\n".into()));
}

#[test]
fn a_journal_is_rolled_back() {
    let project = Project::new(&[("cart.py", NEW_CART), ("old.py", "OLD = 1\n")]);
    restore(&project, "journal.json", "journal/unfinished.json");
    assert_has(&project.seed("log").stderr, "interrupted");
    assert_eq!(project.read("cart.py"), OLD_CART);
}

#[test]
fn a_job_is_listed_and_a_disabled_skill_stays_so() {
    let project = Project::new(&[("cart.py", OLD_CART)]);
    restore(&project, "jobs.jsonl", "jobs/01798518392471807-e7e515d1-TAG.jsonl");
    restore(&project, "skills.json", "skills/disabled.json");
    assert_has(&project.seed("log").ok().stdout, "Apply a pasted edit");
    assert_has(&project.seed("log e7e515d1").ok().stdout, "python3 cart.py");
    project.seed("run --skill explain --files cart.py").fails(2, "is disabled");
}
