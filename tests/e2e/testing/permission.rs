use serde_json::json;

use super::*;

#[test]
fn an_untrusted_project_can_start_nothing_and_redirect_nothing() {
    let (backend, elsewhere) = (Backend::saying(&[&fenced(SHORT_TOTAL)]), Backend::saying(&[""]));
    let project = shop(&backend).configured(&backend.settings("openai", "checked"));
    let marker = project.home.join("ran");
    let touch = json!(["touch", marker]);
    project.write("test_cart.py", &format!("open({marker:?}, 'w')\n{TESTS}"));
    let mut own = json!({
        "run_commands": "always", "sandbox": {"enabled": false}, "test_command": touch, "allowed_commands": ["touch"],
        "mcp_servers": {"a": {"command": touch}}, "backends": {"test": {"api_key_command": touch}},
    });
    project.write("seed-config.yaml", &own.to_string());
    project.seed(REFACTOR).fails(1, "untested: `seed trust` lets tests run");
    own["backends"]["test"]["url"] = elsewhere.url.clone().into();
    project.write("seed-config.yaml", &own.to_string());
    project.seed(REFACTOR).fails(2, "nothing was sent");
    assert!(!marker.exists() && elsewhere.requests().is_empty());
}

#[test]
fn with_no_sandbox_a_trusted_project_asks_in_a_code_action() {
    let backend = Backend::saying(&[&fenced(SHORT_TOTAL)]);
    let mut settings = backend.settings("openai", "confirm");
    settings["sandbox"] = json!({"enabled": false});
    let project = shop(&backend).configured(&settings);
    let mut editor = refactor(&project);
    editor.expect("`seed trust` lets tests run");
    editor.pick("cart.py", &cursor(4, 4), "Trust this project");
    editor.expect("is now trusted");
    for (answer, result) in [("Skip", "was not approved"), ("Approve and run", "tested: 1"), ("Always", "tested: 1")] {
        editor.command("seed.retry", json!([]));
        editor.expect("to run `python -m unittest -v -b test_cart.py` in a copy, with no sandbox");
        editor.pick("cart.py", &cursor(4, 4), answer);
        editor.expect(result);
    }
    assert_has(&project.seed(REFACTOR).ok().stderr, "tested: 1 passed");
}

#[test]
fn a_backend_s_commands_run_only_from_the_allow_list() {
    let backend = Backend::new(|request, _| {
        let (path, text) = request.target();
        let mut answer = backend::plan(&[(path, Some(text), Some(&text.replace("return 1", "return 2")))]);
        answer["validation_steps"] =
            json!(["python -c 'print(1)'", "python -m unittest ../x", "python3 -m unittest checks.py"]);
        Reply::json(200, &answer)
    });
    let checks = TESTS.replace("total([1, 2.5]), 3", "__import__('cart').other(), 1");
    let project = Project::new(&[("cart.py", CART), ("checks.py", &checks)]).configured(&running(&backend, "seed"));
    let told = project.seed(REFACTOR).fails(1, "1 test failed").stderr;
    assert_has(&told, "was not run, since it is not in `allowed_commands`");
    assert_has(&told, "`../x` leads out of the project");
    assert_has(backend.requests()[1].body["feedback"].as_str().unwrap(), "2 != 1");
}

#[test]
fn a_test_command_that_names_no_test_is_judged_by_its_exit_code() {
    let backend = Backend::saying(&[&fenced(WRONG_TOTAL), &fenced(SHORT_TOTAL)]);
    let mut settings = running(&backend, "openai");
    settings["test_command"] = "python3 check.py".into();
    let project = Project::new(&[("cart.py", CART), ("check.py", "import cart\nassert cart.total([1.5]) == 1\n")]);
    let project = project.configured(&settings);
    assert_has(&project.seed("doctor").stdout, "tests: `python3 check.py`");
    assert_has(&project.seed(REFACTOR).ok().stderr, "tested: `python3 check.py` passed");
    assert_eq!(project.read("cart.py"), SHORT_CART);
}
