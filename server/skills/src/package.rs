//! A skill's folder. Nothing in it is ever run.

use std::path::{Path, PathBuf};

use seed_protocol::check_schema;
use seed_workspace::resolve_links;
use serde_json::Value;
use walkdir::WalkDir;

use crate::lines::{line_containing, line_of_pointer};
use crate::names::{single_line, title_case};
use crate::read::{check_not_empty, parse_json};
use crate::{Case, Origin, Problem, Skill, Template, TemplateError, built_in, read_text, search};

pub const MANIFEST: &str = "skill.yaml";
pub(crate) const PARTS: [&str; 6] = [
    MANIFEST,
    "schema.json",
    "prompt.md",
    "README.md",
    "test_cases/valid_input.json",
    "test_cases/expected_output.json",
];
const MAX_FILES: usize = 2000;

pub struct Package {
    pub folder: PathBuf,
    /// The manifest's text in an editor, which is used in place of the file.
    pub unsaved_manifest: Option<String>,
}

impl Package {
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), unsaved_manifest: None }
    }

    /// The package's files, relative to its folder. A link is an error unless it leads to another of these files.
    pub fn files(&self) -> Result<Vec<PathBuf>, Problem> {
        let real_folder = resolve_links(&self.folder);
        let mut files = Vec::new();
        let walk = WalkDir::new(&self.folder).min_depth(1).sort_by_file_name().into_iter();
        for (count, entry) in walk.filter_entry(|entry| entry.file_name() != ".git").enumerate() {
            let unreadable =
                |error| Problem::new(&self.folder, 1, format!("This cannot be read: {error}. Check the path."));
            let entry = entry.map_err(unreadable)?;
            let refused = |message: &str| Err(Problem::new(entry.path(), 1, message));
            if count == MAX_FILES {
                return refused(&format!("A skill may have {MAX_FILES} files. Remove some."));
            } else if entry.path_is_symlink() && !resolve_links(entry.path()).starts_with(&real_folder) {
                return refused("This link leads outside the package. Put the file itself there.");
            } else if entry.path().is_file() {
                files.extend(entry.path().strip_prefix(&self.folder).map(Path::to_owned));
            } else if !entry.file_type().is_dir() {
                return refused("This is not a plain file or folder. Remove it.");
            }
        }
        Ok(files)
    }

    /// The test cases: each JSON file under `test_cases` with `input` in its name, and the matching output file.
    pub fn cases(&self) -> Vec<Result<Case, Problem>> {
        let mut cases = Vec::new();
        for file in self.files().unwrap_or_default() {
            let Some(name) = file.file_name().and_then(|name| name.to_str()) else { continue };
            if !file.starts_with("test_cases") || !name.ends_with(".json") || !name.contains("input") {
                continue;
            }
            let input_path = self.folder.join(&file);
            let name = name.replace("valid_input", "input");
            let outputs = ["expected_output", "output", "expected"]
                .map(|word| input_path.with_file_name(name.replace("input", word)));
            let output_path = outputs.iter().find(|path| path.exists()).unwrap_or(&outputs[0]);
            cases.push(Case::read(input_path, output_path.clone()));
        }
        cases
    }

    pub fn load(&self, origin: Origin) -> Result<Skill, Vec<Problem>> {
        self.files().map_err(|problem| vec![problem])?;
        let [manifest, schema, prompt, readme, input, output] = PARTS.map(|part| self.folder.join(part));
        let text = self.unsaved_manifest.clone().map_or_else(|| read_text(&manifest), Ok);
        let skill = text.map_err(|problem| vec![problem]).and_then(|text| Skill::parse(&manifest, &text));
        let (schema, prompt) = (read_schema(&schema), read_prompt(&prompt));
        let others = [read_text(&readme).err(), Case::read_input(&input).err(), Case::read_output(&output).err()];
        match (skill, schema, prompt) {
            (Ok(mut skill), Ok(schema), Ok(prompt)) if others.iter().all(Option::is_none) => {
                skill.title = skill.title.as_deref().map(single_line).or_else(|| default_title(&skill.name));
                skill.keywords = search::keywords(&skill.summary()).collect();
                skill.keywords.sort_unstable();
                skill.keywords.dedup();
                skill.schema = schema;
                skill.prompt = prompt;
                skill.origin = origin;
                skill.folder = self.folder.clone();
                Ok(skill)
            }
            (skill, schema, prompt) => {
                let rest = [schema.err(), prompt.err()].into_iter().chain(others).flatten();
                Err(skill.err().into_iter().flatten().chain(rest).collect())
            }
        }
    }
}

/// A skill that replaces a built-in skill keeps the built-in title.
fn default_title(name: &str) -> Option<String> {
    match built_in().iter().find(|skill| skill.name == name) {
        Some(replaced) => replaced.title.clone(),
        None => Some(title_case(name)),
    }
}

fn read_prompt(path: &Path) -> Result<Template, Problem> {
    let text = read_text(path)?.replace("\r\n", "\n").replace('\r', "\n");
    check_not_empty(path, &text)?;
    let problem = |error: TemplateError| Problem::new(path, error.line, error.to_string());
    let template = Template::parse(&text).map_err(problem)?;
    template.check_names().map_err(problem)?;
    Ok(template)
}

fn read_schema(path: &Path) -> Result<Value, Problem> {
    let text = read_text(path)?;
    let schema = parse_json(path, &text)?;
    if let Some(target) = external_reference(&schema) {
        let message = format!("The `$ref` to `{target}` leads out of this file. Put that schema under `definitions`.");
        return Err(Problem::new(path, line_containing(&text, target), message));
    }
    check_schema(&schema).map_err(|error| {
        let pointer = error.recovery_suggestion.pointer.clone().unwrap_or_default();
        Problem::new(path, line_of_pointer(&text, &pointer), format!("{error} Mend it."))
    })?;
    Ok(schema)
}

fn external_reference(schema: &Value) -> Option<&str> {
    match schema {
        Value::Array(items) => items.iter().find_map(external_reference),
        Value::Object(fields) => {
            let own = fields.get("$ref").and_then(Value::as_str).filter(|target| !target.starts_with('#'));
            own.or_else(|| fields.values().find_map(external_reference))
        }
        _ => None,
    }
}
