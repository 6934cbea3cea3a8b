//! A skill's folder. Nothing in it is ever run.

use std::path::{Path, PathBuf};

use seed_protocol::check_schema;
use seed_workspace::resolve_links;
use serde_json::Value;
use walkdir::WalkDir;

use crate::problem::{check_filled, line_of, line_of_key, parse_json, read_text, titled};
use crate::{Case, Origin, Problem, Skill, Template, search};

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
    /// A manifest that is open in an editor.
    pub unsaved_manifest: Option<String>,
}

impl Package {
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), unsaved_manifest: None }
    }

    /// Its files, by their paths within it. It refuses a link to anything but another of its files.
    pub fn files(&self) -> Result<Vec<PathBuf>, Problem> {
        let (real, mut files) = (resolve_links(&self.folder), Vec::new());
        let walk = WalkDir::new(&self.folder).min_depth(1).sort_by_file_name().into_iter();
        for (count, entry) in walk.filter_entry(|entry| entry.file_name() != ".git").enumerate() {
            let unreadable =
                |error| Problem::new(&self.folder, 1, format!("This cannot be read: {error}. Check the path."));
            let entry = entry.map_err(unreadable)?;
            let refused = |message: &str| Err(Problem::new(entry.path(), 1, message));
            if count == MAX_FILES {
                return refused(&format!("A skill may have {MAX_FILES} files. Remove some."));
            } else if entry.path_is_symlink() && !resolve_links(entry.path()).starts_with(&real) {
                return refused("This link leads outside the package. Put the file itself there.");
            } else if entry.path().is_file() {
                files.extend(entry.path().strip_prefix(&self.folder).map(Path::to_owned));
            } else if !entry.file_type().is_dir() {
                return refused("This is not a plain file or folder. Remove it.");
            }
        }
        Ok(files)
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
                let replaced = crate::built_in().iter().find(|own| own.name == skill.name);
                let title = skill.title.take().map(|title| title.split_whitespace().collect::<Vec<_>>().join(" "));
                skill.title = title.or_else(|| replaced.map_or(Some(titled(&skill.name)), |own| own.title.clone()));
                skill.keywords = search::keywords(&skill.summary()).collect();
                skill.keywords.sort_unstable();
                skill.keywords.dedup();
                (skill.schema, skill.prompt, skill.origin, skill.folder) =
                    (schema, prompt, origin, self.folder.clone());
                Ok(skill)
            }
            (skill, schema, prompt) => {
                let rest = [schema.err(), prompt.err()].into_iter().chain(others).flatten();
                Err(skill.err().into_iter().flatten().chain(rest).collect())
            }
        }
    }
}

fn read_prompt(path: &Path) -> Result<Template, Problem> {
    let text = read_text(path)?.replace("\r\n", "\n").replace('\r', "\n");
    check_filled(path, &text)?;
    let template = Template::parse(&text);
    let checked = template.and_then(|template| template.check_names().map(|()| template));
    checked.map_err(|(line, message)| Problem::new(path, line, message))
}

fn read_schema(path: &Path) -> Result<Value, Problem> {
    let text = read_text(path)?;
    let schema = parse_json(path, &text)?;
    if let Some(target) = foreign_reference(&schema) {
        let message = format!("The `$ref` to `{target}` leads out of this file. Put that schema under `definitions`.");
        return Err(Problem::new(path, line_of(&text, target), message));
    }
    check_schema(&schema).map_err(|error| {
        let pointer = error.recovery_suggestion.pointer.clone().unwrap_or_default();
        Problem::new(path, line_at(&text, &pointer), format!("{error} Mend it."))
    })?;
    Ok(schema)
}

/// The line of a JSON pointer, by finding each of its keys below the one before.
pub(crate) fn line_at(text: &str, pointer: &str) -> usize {
    let below = |line: usize, key: &str| {
        let rest = text.lines().skip(line - 1).collect::<Vec<_>>().join("\n");
        line + line_of_key(&rest, key) - 1
    };
    pointer.split('/').fold(1, below)
}

fn foreign_reference(schema: &Value) -> Option<&str> {
    match schema {
        Value::Array(items) => items.iter().find_map(foreign_reference),
        Value::Object(fields) => {
            let own = fields.get("$ref").and_then(Value::as_str).filter(|target| !target.starts_with('#'));
            own.or_else(|| fields.values().find_map(foreign_reference))
        }
        _ => None,
    }
}
