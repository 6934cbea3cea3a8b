use serde_json::{Value, json};

use crate::support::*;

const MEMORY: &str = ".seed/project-memory.json";
const PAGE: &str = ".seed/project-profile.md";

fn shop() -> Project {
    Project::new(&[
        ("src/cart.py", CART),
        ("pyproject.toml", "[project]\ndependencies = ['django>=5']\n[tool.pytest.ini_options]\n"),
    ])
}

#[test]
fn a_profile_gives_evidence_and_a_second_scan_keeps_what_the_user_added() {
    let project = shop();
    assert_has(&project.seed("profile --check").ok().stdout, "django >=5. Evidence: pyproject.toml. Confidence: high.");
    assert!(!project.has(".seed"));
    project.seed("profile").ok();
    let mut memory: Value = serde_json::from_str(&project.read(MEMORY)).unwrap();
    memory["owner"] = "the shop team".into();
    memory["commands"].as_array_mut().unwrap().push(json!({"name": "make check"}));
    project.write(MEMORY, &memory.to_string());
    project.write(PAGE, &(project.read(PAGE) + "Money is in cents.\n"));
    project.write("pyproject.toml", "[project]\ndependencies = ['flask']\n");
    project.seed("profile").ok();
    let both = project.read(MEMORY) + &project.read(PAGE);
    ["the shop team", "make check", "Money is in cents.", "flask"].iter().for_each(|words| assert_has(&both, words));
    assert!(!both.contains("django"));
    project.write(MEMORY, "{oops");
    project.seed("profile").fails(1, "was left alone");
}

#[test]
fn a_request_carries_the_profile_rules_and_triggered_notes_within_a_quarter_of_the_budget() {
    let project = shop().configured(&json!({"max_context_tokens": 4000}));
    project.seed("profile").ok();
    for (name, text) in [
        ("AGENTS.md", &*"A long rule.\n".repeat(2000)),
        ("src/CLAUDE.md", "Nearby rule."),
        ("SOUL.md", "Unsent soul."),
        (".seed/notepad.md", "# Pad\n## Priority Context\nUrgent note.\n## Later\nUnsent note.\n"),
        (".seed/skills/a/b/money.md", "---\r\ntriggers: [price]\r\n---\r\nTriggered note."),
        (".seed/skills/sql.md", "---\ntriggers: [migration]\n---\nUnsent trigger."),
    ] {
        project.write(name, text);
    }
    let sent = || project.seed("context --files src/cart.py --function total").ok().json()["project"].to_string();
    let first = sent();
    ["django", "A long rule.", "Nearby rule.", "Urgent note.", "Triggered note."]
        .iter()
        .for_each(|words| assert_has(&first, words));
    assert!(!first.contains("Unsent") && first.len() <= 3000, "{first}");
    project.write("agent.yaml", "name: shop\n");
    assert_has(&sent(), "Unsent soul.");
}
