//! What is sent: within the budget, and without what must stay home.

use serde_json::{Value, json};

use crate::support::backend::plan;
use crate::support::*;

fn definitions(request: &Value) -> &Vec<Value> {
    request["context_scope"]["dependency_graph"]["definitions"].as_array().unwrap()
}

fn function(name: &str, lines: usize) -> String {
    format!("def {name}(value):\n{}    return value\n\n\n", "    value = value * 1234567 + 7654321\n".repeat(lines))
}

#[test]
fn definitions_come_from_unsaved_buffers_first() {
    let project = Project::new(&[
        ("a.py", "from b import rate\n\n\ndef f():\n    return rate()\n"),
        ("b.py", "def rate():\n    return 1\n"),
    ]);
    let backend = Backend::replacing("", "");
    let mut editor = Editor::start(&project, &backend.settings("seed", "auto"));
    editor.open("a.py");
    editor.open_text("b.py", "python", "\ndef rate():\n    return 2\n");
    editor.pick("a.py", &cursor(4, 4), "Refactor");
    editor.expect("Nothing");
    let expected = json!({"name": "rate", "file_path": project.root.join("b.py"), "start": 2, "end": 3, "text": "def rate():\n    return 2"});
    assert_eq!(definitions(&backend.requests()[0].body), &[expected]);
}

#[test]
fn definitions_are_cut_to_outlines_before_any_is_dropped() {
    let text = format!("{}{}def f():\n    return first(second(1))\n", function("first", 20), function("second", 20));
    let backend = Backend::saying(&["It calls two functions."]);
    let project = Project::new(&[("a.py", &text), ("seed-config.yaml", "max_context_tokens: 750")])
        .configured(&backend.settings("openai", "auto"));
    let request = project.seed("context --files a.py --function f").ok().json();
    let texts: Vec<_> = definitions(&request).iter().map(|definition| definition["text"].as_str().unwrap()).collect();
    assert_eq!(texts, [function("first", 20).trim_end(), "def second(value): ..."]);
    project.seed("run --files a.py --function f --skill explain").ok();
    assert!(backend.requests()[0].body["messages"].to_string().len() / 3 <= 750);
}

#[test]
fn a_scope_that_is_too_large_is_split_between_definitions_and_joined() {
    let text: String = (0..6).map(|number| function(&format!("f{number}"), 10)).collect();
    for limit in [800, 100_000] {
        let backend = Backend::new(|request, _| {
            let ((path, text), range) = (request.target(), &request.body["context_scope"]["line_ranges"][0]);
            let lines = range["start"].as_u64().zip(range["end"].as_u64()).filter(|(start, end)| end - start < 30);
            let Some((start, end)) = lines else {
                return Reply::json(413, &json!({"error_code": "CONTEXT_OVERFLOW", "recovery_suggestion": {}}));
            };
            let changed = (1..).zip(text.split_inclusive('\n')).map(|(number, line)| {
                if (start..=end).contains(&number) {
                    line.replace("return value", "return +value")
                } else {
                    line.into()
                }
            });
            Reply::json(200, &plan(&[(path, Some(text), Some(&changed.collect::<String>()))]))
        });
        let project = Project::new(&[("a.py", &text), ("seed-config.yaml", &format!("max_context_tokens: {limit}"))]);
        let project = project.configured(&backend.settings("seed", "auto"));
        project.seed("run --files a.py --intent code_refactor --apply").ok();
        assert_eq!(project.read("a.py"), text.replace("return value", "return +value"));
    }
    let project = Project::new(&[("a.py", &function("huge", 2000))])
        .configured(&Backend::replacing("", "").settings("seed", "auto"));
    project.seed("context --files a.py --function huge").fails(1, "raise `max_context_tokens`");
}

#[test]
fn a_running_server_s_git_diff_follows_each_commit() {
    let project = Project::new(&[("a.py", "def f():\n    return 0\n")]).committed();
    let backend = Backend::replacing("", "");
    let mut editor = Editor::start(&project, &backend.settings("seed", "auto"));
    editor.open_text("a.py", "python", "def f():\n    return 9\n");
    let steps: [&[&str]; 5] = [
        &["status"],
        &["checkout", "-qb", "other"],
        &["pack-refs", "--all"],
        &["checkout", "-q", "--detach"],
        &["status"],
    ];
    for (number, step) in steps.into_iter().enumerate() {
        project.write("a.py", &format!("def f():\n    return {}\n", number + 1));
        project.git(&["-c", "user.name=t", "-c", "user.email=t@example.invalid", "commit", "-qam", "next"]);
        project.git(step);
        editor.pick("a.py", &cursor(1, 4), "Refactor");
        editor.expect("Nothing");
        let diff = backend.requests()[number].body["context_scope"]["git_diff"].to_string();
        assert_has(&diff, &format!("-    return {}", number + 1));
    }
}

#[test]
fn git_diff_is_sent_and_the_repository_s_configuration_runs_nothing() {
    let project = Project::new(&[("cart.py", CART), (".gitattributes", "* filter=x diff=x\n")]).committed();
    let project = project.configured(&Backend::replacing("", "").settings("seed", "auto"));
    for key in ["filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.external", "core.fsmonitor", "core.pager"]
    {
        project.git(&["config", key, "touch ran; cat"]);
    }
    project.write("cart.py", SHORT_CART);
    let project = project.configured(&json!({"git_stash": true}));
    assert_has(
        project.seed("context --files cart.py").ok().json()["context_scope"]["git_diff"].as_str().unwrap(),
        "-    result = 0\n",
    );
    let applied = project
        .seed_with("apply -", "cart.py\n<<<<<<< SEARCH\n    return 1\n=======\n    return 2\n>>>>>>> REPLACE\n")
        .ok();
    assert!(!applied.stderr.contains("stash") && !project.has("ran"), "{applied:?}");
}

#[test]
fn files_that_must_stay_home_are_never_sent() {
    let main = "from ignored import a\nfrom private.b import b\nfrom linked import c\n\n\ndef f():\n    return a(), b(), c()\n";
    let secret = |name: &str| format!("def {name}():\n    return 'HOME ONLY'\n");
    let project = Project::new(&[
        ("main.py", main),
        ("ignored.py", &secret("a")),
        ("private/b.py", &secret("b")),
        (".env", "A=1"),
    ]);
    project.write(".gitignore", "ignored.py\n");
    project.write("seed-config.yaml", "exclude: ['!private']");
    let project = project.configured(&json!({"exclude": ["private/**"]}));
    std::fs::write(project.home.join("c.py"), secret("c")).unwrap();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(project.home.join("c.py"), project.root.join("linked.py")).unwrap();
        project.seed("context --files linked.py").fails(1, "behind a link");
    }
    assert_eq!(
        project.seed("context --files **/*.py").ok().json()["context_scope"]["file_paths"],
        json!([project.root.join("main.py")])
    );
    assert!(!project.seed("context --files main.py --function f").ok().stdout.contains("HOME ONLY"));
    for (name, reason) in [("ignored.py", "ignored by git"), ("private/b.py", "`exclude`"), (".env", "file for keys")] {
        project.seed(&format!("context --files {name}")).fails(1, reason);
    }
}

#[test]
fn secrets_are_masked_everywhere_and_put_back_exactly() {
    let text = "from keys import API_KEY\n\n\ndef f():\n    password = 'hunter22'\n    return API_KEY, password\n";
    let files = [("a.py", &*text.replace("hunter22", "older-one")), ("keys.py", "API_KEY = 'abcd1234efgh5678'\n")];
    let backend = Backend::new(|request, index| {
        let (path, text) = request.target();
        let new = if index == 0 { text.replace("MASK_", "MASK_9") } else { text.replace("password", "word") };
        Reply::json(200, &plan(&[(path, Some(text), Some(&new))]))
    });
    let project = Project::new(&files).committed().configured(&backend.settings("seed", "auto"));
    project.write("a.py", text);
    let shown = project.seed("context --files a.py --function f").ok().stdout;
    project.seed("run --files a.py --function f --intent code_refactor --apply").ok();
    assert_eq!(project.read("a.py"), text.replace("password", "word"));
    assert_has(backend.requests()[1].body["feedback"].as_str().unwrap(), "masked secret");
    for sent in backend.requests().iter().map(|request| request.body.to_string()).chain([shown]) {
        assert_has(&sent, "API_KEY = '__SEED_MASK_");
        assert!(["hunter22", "older-one", "abcd1234"].iter().all(|secret| !sent.contains(secret)), "{sent}");
    }
}

#[test]
fn a_value_that_only_a_related_file_shows_to_be_secret_is_masked_in_the_target_too() {
    let project = Project::new(&[
        ("main.py", "from auth import login\n\n\ndef start():\n    return login('w0rd-of-my-own-77')\n"),
        ("auth.py", "def login(given):\n    password = 'w0rd-of-my-own-77'\n    return given == password\n"),
    ]);
    let output = project.seed("context --files main.py --function start").ok();
    assert_eq!(definitions(&output.json()).len(), 1);
    assert!(!output.stdout.contains("w0rd"), "{}", output.stdout);
}

#[test]
fn a_linked_worktree_keeps_its_repository_s_own_exclusions() {
    let mut project = Project::new(&[("cart.py", CART)]).committed();
    project.write(".git/info/exclude", "notes.py\n");
    project.git(&["worktree", "add", "-q", "../other"]);
    project.root.set_file_name("other");
    project.write("notes.py", CART);
    project.seed("context --files notes.py").fails(1, "is ignored by git");
}

#[cfg(unix)]
#[test]
fn a_project_cannot_supply_git_through_a_relative_path() {
    use std::os::unix::fs::PermissionsExt as _;
    let mut project = Project::new(&[("cart.py", CART), ("git", "#!/bin/sh\ntouch ran\n")]).committed();
    std::fs::set_permissions(project.root.join("git"), std::fs::Permissions::from_mode(0o755)).unwrap();
    project.variables.push(("PATH", format!(".:{}", std::env::var("PATH").unwrap())));
    project.write("cart.py", &CART.replace("= 0", "= 1"));
    assert_has(&project.seed("context --files cart.py").ok().stdout, "+    result = 1");
    assert!(!project.has("ran"));
}

#[test]
fn an_output_file_holds_every_request() {
    let project = Project::new(&[("a.py", CART), ("b.py", CART)]);
    project.seed("context --files *.py --output out.json").ok();
    assert_eq!(project.read("out.json").matches("\"intent_type\"").count(), 2);
}
