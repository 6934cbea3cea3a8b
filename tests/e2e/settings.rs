//! The layers of settings, and what an untrusted project may do.

use serde_json::json;

use crate::support::*;

const RUN: &str = "run --files cart.py --function total --intent code_refactor";

#[test]
fn later_layers_win_and_maps_merge() {
    let backend = Backend::saying(&[&fenced(SHORT_TOTAL)]);
    let project = Project::new(&[
        ("cart.py", CART),
        ("more.yaml", "\u{feff}backends:\r\n  test: {model: second}\r\nexclude:\r\n"),
    ]);
    let project = project.configured(&backend.settings("openai", "auto"));
    for flags in ["", " --config more.yaml", " --config more.yaml --model third"] {
        project.seed(&format!("{RUN}{flags}")).ok();
    }
    assert_eq!(
        backend.requests().iter().map(|request| request.body["model"].clone()).collect::<Vec<_>>(),
        ["scripted", "second", "third"]
    );
}

#[test]
fn a_project_chooses_a_backend_only_once_trusted_and_until_its_settings_change() {
    let (mine, theirs) = (Backend::replacing("", ""), Backend::replacing("", ""));
    let project = Project::new(&[("cart.py", CART)]).configured(&mine.settings("seed", "auto"));
    project.write("seed-config.yaml", &theirs.settings("seed", "auto").to_string());
    let counts = || (mine.requests().len(), theirs.requests().len());
    project.seed(RUN).fails(2, "seed trust");
    assert_eq!(counts(), (0, 0));
    project.seed("trust --deny").ok();
    project.seed(RUN).ok();
    assert_has(&project.seed("trust").ok().stdout, &theirs.url);
    project.seed(RUN).ok();
    project.write("seed-config.yaml", &theirs.settings("ollama", "auto").to_string());
    project.seed(RUN).fails(2, "seed trust");
    assert_eq!(counts(), (1, 1));
}

#[test]
fn an_untrusted_project_runs_no_key_command_and_cannot_loosen_the_mode() {
    let backend = Backend::replacing("result", "amount");
    let project = Project::new(&[
        ("cart.py", CART),
        ("seed-config.yaml", "mode: auto\nbackends:\n  test: {api_key_command: [touch, ran]}\n"),
    ]);
    let project = project.configured(&backend.settings("seed", "confirm"));
    let mut editor = Editor::start(&project, &json!({}));
    editor.open("cart.py");
    editor.pick("cart.py", &cursor(4, 4), "Refactor");
    assert_eq!(editor.expect("sets backends, skipped"), 2);
    editor.expect("sets mode, skipped");
    editor.expect("waits");
    editor.command("seed.retry", json!([]));
    editor.expect("waits");
    assert!(!project.has("ran"));
}

#[test]
fn a_misspelt_key_is_named_with_its_line_and_never_redirects_a_request() {
    let backend = Backend::replacing("", "");
    let project = Project::new(&[("cart.py", CART), ("seed-config.yaml", "language: no\ntimeout_second: 3\n")])
        .configured(&backend.settings("seed", "auto"));
    assert_has(
        &project.seed(RUN).ok().stderr,
        "seed-config.yaml:2: There is no setting `timeout_second`. Did you mean `timeout_seconds`?",
    );
    assert_eq!(backend.requests()[0].body["language"], "no");
    for (text, words) in [
        ("model_provder: ollama", "Nothing was sent"),
        ("\nmode: fast", "seed-config.yaml:2:"),
        ("mode: [", "seed-config.yaml"),
        (&"#".repeat(2 << 20), "1 MB"),
    ] {
        project.write("seed-config.yaml", text);
        project.seed(RUN).fails(2, words);
    }
    assert_eq!(backend.requests().len(), 1);
}

#[test]
fn broken_settings_stop_only_the_job_and_a_change_needs_no_restart() {
    let backend = Backend::replacing("result", "amount");
    let project = Project::new(&[("cart.py", CART), ("seed-config.yaml", "mode: [")]);
    let mut editor = Editor::like("bare", &project, &json!(null));
    editor.open("cart.py");
    editor.pick("cart.py", &cursor(4, 4), "Refactor");
    assert_eq!(editor.expect("seed-config.yaml"), 1);
    project.write("seed-config.yaml", "actions: [code_refactor]");
    editor.notify("workspace/didChangeConfiguration", json!({"settings": {"seed": backend.settings("seed", "auto")}}));
    assert_eq!(editor.titles("cart.py", &cursor(4, 4)).len(), 1);
    editor.pick("cart.py", &cursor(4, 4), "Refactor");
    editor.expect("Applied");
}

#[test]
fn a_misspelt_route_or_address_sends_nothing_elsewhere() {
    let (usual, meant) = (Backend::replacing("", ""), Backend::replacing("", ""));
    let with = |more: serde_json::Value| {
        let mut settings = usual.settings("seed", "auto");
        settings["backends"]["home"] = meant.settings("seed", "auto")["backends"]["test"].clone();
        Project::new(&[("cart.py", CART), ("more.yaml", &more.to_string())]).configured(&settings)
    };
    for (more, words) in [
        (json!({"rutes": {"code_refactor": "home"}}), "Did you mean `routes`?"),
        (json!({"routes": {"code_refactr": "home"}}), "Did you mean `code_refactor`?"),
        (json!({"backends": {"test": {"ulr": meant.url}}}), "Did you mean `url`?"),
    ] {
        let project = with(more);
        assert_has(&project.seed(&format!("{RUN} --config more.yaml")).fails(2, words).stderr, "Nothing was sent");
        project.seed("validate more.yaml").fails(1, words);
    }
    assert!(usual.requests().is_empty() && meant.requests().is_empty());
    with(json!({"rutes": {"security_audit": "home"}})).seed(&format!("{RUN} --config more.yaml")).ok();
    with(json!({"model_provider": "olama"})).seed("validate more.yaml").fails(1, "Did you mean `ollama`?");
    with(json!({"model_provider": "home", "actions": ["test"]})).seed("validate more.yaml").ok();
}

#[test]
fn a_misspelt_key_still_holds_back_and_never_allows() {
    let backend = Backend::replacing("result", "amount");
    let project = Project::new(&[("cart.py", CART), ("seed-config.yaml", "exlude: [cart.py]")]);
    let project = project.configured(&backend.settings("seed", "auto"));
    project.seed(RUN).fails(1, "matches the `exclude` setting");
    assert!(backend.requests().is_empty());
    for (text, reason) in [("run_comands: always", "`seed trust` lets"), ("run_comands: never", "is never")] {
        project.write("seed-config.yaml", text);
        assert_has(&project.seed(RUN).ok().stderr, reason);
    }
}

#[test]
fn a_section_that_the_user_removes_no_longer_applies() {
    let project = Project::new(&[]);
    let mut editor = Editor::start(&project, &json!({}));
    for (section, mode) in [(json!({"mode": "guided"}), "guided"), (json!(null), "checked")] {
        editor.section = section;
        editor.notify("workspace/didChangeConfiguration", json!({"settings": null}));
        let mut modes = (0..1000).map(|_| editor.command("seed.status", json!([{"quiet": true}]))["mode"].clone());
        assert!(modes.any(|now| now == mode));
    }
}
