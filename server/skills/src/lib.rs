//! Skill packages. The built-in actions are packages too, compiled into the binary.

mod package;
mod template;

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use seed_protocol::{Error, Intent, Result};

pub use package::Skill;
pub use template::Template;

static PACKAGES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/builtin");

/// What a model is told before any skill's prompt.
pub const SYSTEM_PROMPT: &str = include_str!("../builtin/system.md");

/// What it is told last, when a report is wanted from a skill that makes something else.
pub const AS_REPORT: &str = include_str!("../builtin/as_report.md");

/// In menu order. The first with an intent is that intent's default.
const BUILT_IN: [&str; 9] = ["refactor", "test", "document", "audit", "explain", "extract", "edit", "fix", "analyse"];

pub fn built_in() -> &'static [Skill] {
    static SKILLS: LazyLock<Vec<Skill>> = LazyLock::new(|| {
        let read = |path: String| PACKAGES.get_file(path).and_then(|file| file.contents_utf8()).map(String::from);
        let load =
            |name: &str| Skill::load(&|part| read(format!("{name}/{part}"))).expect("the built-in skills are valid");
        BUILT_IN.map(load).into()
    });
    &SKILLS
}

/// The skill of this name, or else the default for this intent.
pub fn find(name: Option<&str>, intent: Option<Intent>) -> Result<&'static Skill> {
    let names = || BUILT_IN.join(", ");
    let found = match (name, intent) {
        (Some(name), _) => built_in()
            .iter()
            .find(|skill| skill.name == name)
            .ok_or_else(|| format!("There is no skill `{name}`. Use one of {}.", names())),
        (None, intent) => {
            let intent = intent.unwrap_or(Intent::CodeRefactor);
            built_in()
                .iter()
                .find(|skill| skill.intent_types.contains(&intent))
                .ok_or_else(|| format!("No skill does `{intent}`. Use one of {}.", names()))
        }
    };
    let skill = found.map_err(Error::usage)?;
    match intent.filter(|intent| !skill.intent_types.contains(intent)) {
        Some(intent) => {
            Err(Error::usage(format!("The skill `{}` does not do `{intent}`. Leave the intent out.", skill.name)))
        }
        None => Ok(skill),
    }
}

/// The text that `{{> name}}` stands for in a prompt.
fn partial(name: &str) -> Option<&'static str> {
    PACKAGES.get_file(format!("partials/{name}.md"))?.contents_utf8()
}

#[cfg(test)]
mod tests {
    use seed_protocol::{Answer, Request, check_data};

    use super::*;

    #[test]
    fn every_built_in_package_has_its_five_parts_and_they_agree() {
        for skill in built_in() {
            let part =
                |part: &str| PACKAGES.get_file(format!("{}/{part}", skill.name)).unwrap().contents_utf8().unwrap();
            let json = |name: &str| serde_json::from_str(part(name)).unwrap();
            assert!(part("README.md").contains("Do not use"), "{}", skill.name);
            let request = Request::from_json(&json("test_cases/valid_input.json")).unwrap();
            assert!(skill.intent_types.contains(&request.intent_type));
            let output = json("test_cases/expected_output.json");
            let Ok(Answer::Success(response)) = Answer::from_json(&output) else { panic!("{}", skill.name) };
            assert_eq!(response.output.format(), *skill.output_formats.first());
            check_data(&skill.schema, output.get("data").unwrap_or(&output)).unwrap();
        }
    }
}
