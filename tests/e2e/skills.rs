use serde_json::json;

use crate::support::*;

const EXPLAIN: &str = "run --files cart.py --function total --skill mine";
const MINE: &str = ".seed/skills/mine";

fn with_skill(backend: &Backend, intent: &str) -> Project {
    let project = Project::new(&[("cart.py", CART)]).configured(&backend.settings("openai", "auto"));
    project.seed(&format!("skill new mine --intent {intent}")).ok();
    project
}

fn install_example(project: &Project, name: &str) {
    let folder = format!("{REPOSITORY}/examples/skills/{name}");
    assert!(
        project
            .command(env!("CARGO_BIN_EXE_seed"))
            .args(["skill", "install", &folder])
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_new_skill_of_any_intent_is_valid_and_so_are_the_examples() {
    let project = Project::new(&[]);
    for intent in seed_protocol::Intent::ALL {
        project.seed(&format!("skill new my_{intent} --intent {intent}")).ok();
    }
    ["type_hints", "side_effects"].iter().for_each(|name| install_example(&project, name));
    assert_eq!(project.seed("skill test").ok().stdout.matches("passed").count(), 8);
    project.seed("skill new my_code_refactor").fails(1, "exists");
    project.seed("skill new ../out").fails(2, "name");
    assert_has(&project.seed("skill search annotations").ok().stdout, "type_hints");
    assert_eq!(project.seed("skill search --json /^side_/").json().as_array().unwrap().len(), 1);
}

#[test]
fn a_skill_joins_the_menu_without_a_restart_and_a_broken_one_takes_nothing_with_it() {
    let backend = Backend::saying(&[&fenced(SHORT_TOTAL)]);
    let project = Project::new(&[("cart.py", CART), ("a.ts", "function f() {}\n")])
        .configured(&backend.settings("openai", "auto"));
    let mut editor = Editor::start(&project, &json!({}));
    editor.open("cart.py");
    editor.open("a.ts");
    let has_hints =
        |editor: &mut Editor<'_>, name| editor.titles(name, &cursor(0, 0)).contains(&"Seed: Add Type Hints".into());
    assert!(!has_hints(&mut editor, "cart.py"));
    install_example(&project, "type_hints");
    project.write(".seed/skills/broken/skill.yaml", "name: [");
    assert!(has_hints(&mut editor, "cart.py") && !has_hints(&mut editor, "a.ts"));
    editor.pick("cart.py", &cursor(4, 4), "Add Type Hints");
    editor.expect("A skill is skipped");
    editor.expect("Applied");
    assert_has(backend.requests()[0].prompt(), "Add a type annotation");
    editor.pick("cart.py", &cursor(4, 4), "Refactor");
    editor.expect("Nothing to improve");
    project.seed("skill disable type_hints").ok();
    assert!(!has_hints(&mut editor, "cart.py"));
}

#[test]
fn only_a_trusted_project_replaces_a_built_in_prompt() {
    let backend = Backend::saying(&["It adds."]);
    let project = Project::new(&[("cart.py", CART)]).configured(&backend.settings("openai", "auto"));
    project.seed("skill new explain --intent generate_report").ok();
    project.write(".seed/skills/explain/prompt.md", "In verse.");
    let run = || project.seed("run --files cart.py --intent generate_report").ok();
    assert_has(&run().stderr, "skipped until you run `seed trust`");
    project.seed("trust").ok();
    run();
    assert_eq!(
        backend.requests().iter().map(|request| request.prompt().contains("In verse.")).collect::<Vec<_>>(),
        [false, true]
    );
}

#[test]
fn a_fault_in_a_package_gives_its_file_and_line() {
    let manifest = "name: mine\nversion: 1.0.0\ndescription: d\nintent_types: [generate_report]\noutput_formats: [markdown_report]\n";
    for (part, text, words) in [
        ("skill.yaml", manifest.replace("1.0.0", "one"), "skill.yaml:2: The version `one` is not semver"),
        ("skill.yaml", manifest.replace("generate_report", "query"), "skill.yaml:4:"),
        ("skill.yaml", format!("{manifest}seed_compatibility: '3.0+'\n"), "skill.yaml:6:"),
        ("skill.yaml", format!("{manifest}context_requirements:\n  - file_paths: ['*.csv']\n"), "skill.yaml:7:"),
        (
            "skill.yaml",
            format!("{manifest}context_requirements:\n  file_paths: [../x]\n"),
            "skill.yaml:7: `../x` leads outside",
        ),
        ("skill.yaml", manifest.replace(": d", ":"), "skill.yaml:3: A value is missing"),
        ("prompt.md", "\n".into(), "prompt.md:1: This file is empty"),
        ("prompt.md", "\n{{scope.txt}}".into(), "prompt.md:2: A request has no `scope.txt`"),
        ("schema.json", "{\n\"$ref\": \"https://example.invalid/s\"}".into(), "schema.json:2: The `$ref`"),
        ("schema.json", "{\n\"type\": \"thing\"}".into(), "schema.json:2:"),
    ] {
        let project = with_skill(&Backend::saying(&[""]), "generate_report");
        project.write(&format!("{MINE}/{part}"), &text);
        project.seed("validate .seed/skills/mine").fails(1, words);
    }
}

#[test]
fn open_settings_skills_and_workflows_show_their_problems() {
    let project = with_skill(&Backend::saying(&[""]), "generate_report");
    let mut editor = Editor::start(&project, &json!({}));
    for (name, text, words) in [
        ("seed-config.yaml", "mode: auto\nmdoe: auto\n", "Did you mean `mode`"),
        (
            ".seed/skills/mine/skill.yaml",
            &*project.read(&format!("{MINE}/skill.yaml")).replace("0.1.0", "x"),
            "not semver",
        ),
        (".seed/workflows/w.yaml", "name: w\nsteps: [{id: a, skill: mien}]\n", "Did you mean `mine`"),
    ] {
        editor.open_text(name, "yaml", text);
        editor.wait(|editor| !editor.marks(name).is_empty());
        assert_eq!(editor.marks(name)[0]["range"]["start"]["line"], 1, "{name}");
        assert_has(editor.marks(name)[0]["message"].as_str().unwrap(), words);
    }
    editor.type_text("seed-config.yaml", &span((1, 0), (2, 0)), "");
    editor.wait(|editor| editor.marks("seed-config.yaml").is_empty());
}

#[test]
fn requirements_are_checked_before_anything_is_sent_and_values_stay_text() {
    let backend = Backend::saying(&["It adds."]);
    let project = with_skill(&backend, "generate_report");
    let manifest = project.read(&format!("{MINE}/skill.yaml"));
    let require = |more: &str| project.write(&format!("{MINE}/skill.yaml"), &format!("{manifest}{more}\n"));
    require("dependencies:\n  - python: '>=99'");
    project.seed(EXPLAIN).fails(1, "needs python >=99");
    project.write("not_installed.py", "open('ran', 'w')\n");
    require("dependencies:\n  - packages: [not_installed]");
    project.seed(EXPLAIN).fails(1, "the package `not_installed`");
    require("context_requirements:\n  - file_paths: [ledger.csv]");
    project.seed(EXPLAIN).fails(1, "needs ledger.csv");
    assert!(backend.requests().is_empty() && !project.has("ran"));
    project.write("ledger.csv", "a < b,{{skill}}\n");
    project.seed(EXPLAIN).ok();
    assert_has(backend.requests()[0].prompt(), "a < b,{{skill}}");
}

#[test]
fn output_that_fails_the_schema_is_retried_and_live_cases_are_scored() {
    let backend = Backend::saying(&["{}", "{}", "{}", r#"{"has_side_effects": true, "reason": "r"}"#]);
    let project = Project::new(&[("cart.py", CART)]).configured(&backend.settings("openai", "auto"));
    install_example(&project, "side_effects");
    assert_eq!(
        project.seed("run --files cart.py --skill side_effects --json").json()["error_code"],
        "VALIDATION_FAILED"
    );
    assert_eq!(backend.requests().len(), 3);
    project.seed("skill test side_effects --live").fails(1, "2 of 3 agree (67%), under 92%");
    project.seed("skill test side_effects --live --threshold 60").ok();
    let row = &project.seed("skill list --json").json()[0];
    assert_eq!((&row["uses"], &row["success_rate"], &row["status"]), (&json!(1), &json!(0.0), &json!("active")));
}

#[test]
fn a_package_installs_from_git_at_a_revision_and_a_link_out_of_it_is_refused() {
    let source = with_skill(&Backend::saying(&[""]), "generate_report").committed();
    let revision = source.git(&["rev-parse", "HEAD"]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("../../../cart.py", source.root.join(MINE).join("out")).unwrap();
    let source = source.committed();
    let (project, url) = (Project::new(&[]), url::Url::from_file_path(&source.root).unwrap());
    #[cfg(unix)]
    project.seed(&format!("skill install {url} --path {MINE}")).fails(1, "Nothing was installed");
    assert!(!project.has(MINE));
    project.seed(&format!("skill install {url}#{} --path {MINE}", revision.trim())).ok();
    assert!(project.has(&format!("{MINE}/prompt.md")));
    project.seed("skill remove mine").ok();
    assert!(!project.has(MINE));
}

#[test]
fn the_built_in_engine_takes_over_from_a_disabled_skill_if_it_can() {
    let backend = Backend::saying(&[""]);
    let project = Project::new(&[("cart.py", CART)]).configured(&backend.settings("openai", "auto"));
    for name in ["document", "explain"] {
        project.seed(&format!("skill disable {name}")).ok();
    }
    assert_has(&project.seed("run --files cart.py --intent doc_generation").ok().stderr, "built-in rules");
    project.seed("run --files cart.py --intent generate_report").fails(1, "seed skill enable explain");
    assert!(backend.requests().is_empty());
}
