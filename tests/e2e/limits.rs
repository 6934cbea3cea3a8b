//! Each limit refuses without reading all that was sent.
#![cfg(target_os = "linux")]

use crate::support::*;

/// With 400 MB of memory, of which the threads' stacks reserve over half.
fn assert_refused(project: &Project, arguments: &str, limit: &str) {
    let script = format!("ulimit -d 400000; exec \"$0\" {arguments}");
    let mut command = project.command("sh");
    let output =
        command.env("TOKIO_WORKER_THREADS", "2").args(["-c", &script, env!("CARGO_BIN_EXE_seed")]).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), limit);
    assert!(matches!(output.status.code(), Some(1 | 2)), "{output:?}");
}

#[test]
fn a_huge_file_is_refused_by_its_limit() {
    for (name, arguments, limit) in [
        ("cart.py", "run --files cart.py --intent code_refactor", "10 MB limit"),
        ("reply.txt", "apply reply.txt", "8 MB limit"),
        ("reply.txt", "apply - < reply.txt", "8 MB limit"),
        ("request.json", "validate request.json", "32 MB limit"),
        ("seed-config.yaml", "context --files cart.py", "1 MB limit"),
        (".seed/skills/mine/prompt.md", "run --files cart.py --skill mine", "1 MB limit"),
    ] {
        let project = Project::new(&[("cart.py", CART)]);
        project.seed("skill new mine").ok();
        std::fs::File::create(project.root.join(name)).unwrap().set_len(2 << 30).unwrap();
        assert_refused(&project, arguments, limit);
    }
}

#[test]
fn an_endless_reply_and_a_change_to_too_many_files_are_refused() {
    let backend = Backend::new(|_, _| Reply::Endless("data: ".repeat(10_000)));
    let project = Project::new(&[("cart.py", CART)]).configured(&backend.settings("openai", "auto"));
    assert_refused(&project, "run --files cart.py --intent code_refactor", "8 MB limit");
    project.write(
        "many.diff",
        &(0..20_000).map(|n| format!("--- /dev/null\n+++ b/{n}.txt\n@@ -0,0 +1 @@\n+a\n")).collect::<String>(),
    );
    assert_refused(&project, "apply many.diff", "limit of 200 files");
}
