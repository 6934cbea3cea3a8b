use seed_protocol::{Error, Intent, NonEmpty, OutputFormat, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::Template;

#[derive(Debug, Clone, Deserialize)]
pub struct Skill {
    pub name: String,
    pub version: String,
    pub description: String,
    /// The first is the default.
    pub intent_types: NonEmpty<Intent>,
    pub output_formats: NonEmpty<OutputFormat>,
    /// Its code action. A skill with none is reached in some other way.
    pub title: Option<String>,
    /// It binds a `json_schema` output's `data`, and otherwise the response.
    #[serde(skip)]
    pub schema: Value,
    #[serde(skip)]
    pub prompt: Template,
}

impl Skill {
    /// Its title with no subject, such as "Generate Test".
    pub fn action(&self) -> String {
        let mut letters = self.name.chars();
        let capitalised = || letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        self.title
            .as_deref()
            .map_or_else(capitalised, |title| title.trim_end_matches(" for").trim_end_matches(" of").to_owned())
    }
    /// `read` gives the text of one of the package's files.
    pub fn load(read: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        let part = |name: &str| read(name).ok_or_else(|| Error::usage(format!("The skill has no {name}. Add it.")));
        let invalid = |name: &str, error: &dyn std::fmt::Display| Error::usage(format!("{name}: {error}"));
        let manifest: Self =
            serde_saphyr::from_str(&part("skill.yaml")?).map_err(|error| invalid("skill.yaml", &error))?;
        Ok(Self {
            schema: serde_json::from_str(&part("schema.json")?).map_err(|error| invalid("schema.json", &error))?,
            prompt: Template::parse(&part("prompt.md")?).map_err(|error| invalid("prompt.md", &error))?,
            ..manifest
        })
    }
}
