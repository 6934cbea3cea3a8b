//! Every job leaves a record that `seed log` can tell.

use std::fs;

use crate::support::*;
use crate::testing::{REFACTOR, WRONG_TOTAL, shop};

#[test]
fn a_job_reads_as_a_story_and_as_json_with_no_secret_in_it() {
    let secret = concat!("ghp_", "0123456789abcdefghijklmnopqrstuvwxyz");
    let backend = Backend::saying(&[&fenced(WRONG_TOTAL), &format!("{secret}\n{}", fenced(SHORT_TOTAL))]);
    let project = shop(&backend);
    project.seed(&format!("{REFACTOR} --instruction {secret}")).ok();
    project.seed("undo").ok();
    let job = project.seed("log --json").ok().json()[0].take();
    assert!(job["fate"] == "undone" && job["tokens"].as_u64() > Some(0), "{job}");
    let id = job["id"].as_str().unwrap();
    let story = project.seed(&format!("log {id}")).ok().stdout;
    for part in
        ["The prompt", "The reply", "Ran `python -m unittest", "Asked again", "tested: 1 passed", "Later: applied"]
    {
        assert_has(&story, part);
    }
    assert!(!project.seed(&format!("log {id} --json")).ok().json().to_string().contains(secret));
    project.seed("log nothing").fails(2, "Run `seed log`");
}

#[test]
fn processes_write_at_once_and_a_torn_record_loses_only_itself() {
    let project = Project::new(&[("cart.py", CART)]);
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| project.seed("run --files cart.py --intent security_audit").ok());
        }
    });
    let files: Vec<_> =
        fs::read_dir(project.home.join(".local/state/seed/jobs")).unwrap().map(|it| it.unwrap().path()).collect();
    let whole = fs::read(&files[0]).unwrap();
    fs::write(&files[0], &whole[..whole.len() - 9]).unwrap();
    fs::write(&files[1], b"\xff\0{").unwrap();
    let listing = project.seed("log").ok().stdout;
    assert_eq!((listing.matches("answered").count(), listing.matches("unfinished").count()), (2, 1), "{listing}");
}
