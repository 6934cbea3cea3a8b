//! The manual's generated pages. `SEED_UPDATE=1 cargo test references` writes them again.

use serde_json::Value;

use crate::support::*;

fn assert_current(name: &str, text: &str) {
    let path = format!("{REPOSITORY}/docs/{name}");
    if std::env::var_os("SEED_UPDATE").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == text, "docs/{name} is out of date. Run `SEED_UPDATE=1 cargo test references`.");
}

#[test]
fn the_schemas_are_current() {
    for name in ["request", "response", "settings", "skill", "verify", "workflow"] {
        assert_current(&format!("schemas/{name}.json"), &Project::new(&[]).seed(&format!("schema {name}")).ok().stdout);
    }
}

fn help_of(project: &Project, words: &str) -> String {
    let help = project.seed(format!("{words} --help").trim()).ok().stdout;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    let inner = listed.filter(|name| *name != "help").map(|name| help_of(project, &format!("{words} {name}")));
    let lines: String = help.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    format!("\n## seed{words}\n\n```text\n{lines}```\n{}", inner.collect::<String>())
}

#[test]
fn the_command_reference_is_current() {
    let head =
        "# Command reference\n\nGenerated from `seed --help`. [Command line](../command-line.md) is the guide.\n";
    assert_current("reference/commands.md", &format!("{head}{}", help_of(&Project::new(&[]), "")));
}

fn values_of(field: &Value, schema: &Value) -> Vec<String> {
    if let Some(target) = field["$ref"].as_str() {
        return values_of(schema.pointer(&target[1..]).unwrap(), schema);
    }
    let choices = ["anyOf", "oneOf", "allOf"].into_iter().find_map(|key| field[key].as_array());
    let constants = field["enum"].as_array().cloned().or_else(|| Some(vec![field.get("const")?.clone()]));
    match (choices, constants, field["type"].as_str().or(field["type"][0].as_str()).unwrap_or_default()) {
        (Some(choices), ..) => choices.iter().flat_map(|choice| values_of(choice, schema)).collect(),
        (_, Some(constants), _) => constants.iter().map(|word| format!("`{}`", word.as_str().unwrap())).collect(),
        (.., "null") => Vec::new(),
        (.., kind) => vec![kind.replace("array", "list").replace("object", "map")],
    }
}

#[test]
fn the_settings_reference_is_current() {
    let schema = Project::new(&[]).seed("schema settings").ok().json();
    let mut page =
        "# Settings reference\n\nGenerated from `seed schema settings`. [Settings](../settings.md) is the guide.\n\
        Every key is optional. A project's file sets those marked † only once you trust the project.\n"
            .to_owned();
    for (title, pointer) in [
        ("Top level", ""),
        ("Each of `backends`", "/definitions/BackendConfig"),
        ("`sandbox`", "/definitions/SandboxSettings"),
        ("Each of `mcp_servers`", "/definitions/McpServer"),
    ] {
        page += &format!("\n## {title}\n\n| Key | Value | Meaning |\n|---|---|---|\n");
        for (key, field) in schema.pointer(pointer).unwrap()["properties"].as_object().unwrap() {
            let meaning = field["description"].as_str().unwrap_or_else(|| panic!("`{key}` has no description"));
            page +=
                &format!("| `{key}` | {} | {} |\n", values_of(field, &schema).join(", "), meaning.replace('\n', " "));
        }
    }
    assert_current("reference/settings.md", &page);
}
