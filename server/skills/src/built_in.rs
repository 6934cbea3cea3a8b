//! The built-in skills and workflows.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use seed_protocol::Intent;

use crate::{Skill, Template, Workflow, built_in_file};

/// In menu order. An intent's default is the first skill that has the intent.
const SKILLS: [&str; 10] =
    ["refactor", "test", "document", "audit", "explain", "extract", "edit", "fix", "analyse", "review"];
const WORKFLOWS: [&str; 2] = ["refactor-and-test", "careful-refactor"];

/// The built-in skills. A test validates them, so loading skips validation.
pub fn built_in() -> &'static [Arc<Skill>] {
    static LOADED: LazyLock<[Arc<Skill>; 10]> = LazyLock::new(|| {
        let load = |name: &str| {
            let part = |part: &str| built_in_file(&format!("{name}/{part}"));
            let mut skill: Skill = serde_saphyr::from_str(part("skill.yaml")?).ok()?;
            skill.schema = serde_json::from_str(part("schema.json")?).ok()?;
            skill.prompt = Template::parse(part("prompt.md")?).ok()?;
            Some(Arc::new(skill))
        };
        SKILLS.map(|name| load(name).expect("the built-in skills are valid"))
    });
    &*LOADED
}

pub fn default_for(intent: Intent) -> &'static Arc<Skill> {
    built_in().iter().find(|skill| skill.intent_types.contains(&intent)).expect("every intent has a built-in skill")
}

pub(crate) fn workflows() -> &'static [Arc<Workflow>] {
    static LOADED: LazyLock<[Arc<Workflow>; 2]> = LazyLock::new(|| {
        let load = |name: &str| Workflow::parse(Path::new(""), built_in_file(&format!("workflows/{name}.yaml"))?).ok();
        WORKFLOWS.map(|name| Arc::new(load(name).expect("the built-in workflows are valid")))
    });
    &*LOADED
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Catalog, Origin, Package};

    #[test]
    fn what_is_built_in_meets_the_rules_for_a_user_s_own() {
        for name in SKILLS {
            let package = Package::at(&Path::new(env!("CARGO_MANIFEST_DIR")).join("builtin").join(name));
            let skill = package.load(Origin::User).unwrap();
            for case in package.cases() {
                case.unwrap().check(&skill).unwrap();
            }
        }
        for workflow in workflows() {
            workflow.plan(&Catalog::default()).unwrap();
        }
        assert_eq!(Intent::ALL.map(|intent| default_for(intent).intent_types[0]), Intent::ALL);
    }
}
