//! Frameworks, engines, and test and lint commands, from a project's manifests.

use std::path::PathBuf;

use seed_edit::Files as _;
use seed_edit::check::is_test_path;
use seed_workspace::Snapshot;
use serde_json::{Value, json};

/// The dependencies that shape how code is written.
const FRAMEWORKS: &str = "django flask fastapi starlette sqlalchemy pydantic celery click typer numpy pandas torch tensorflow \
    pygame pytest react next vue nuxt svelte solid-js @angular/core express fastify @nestjs/core electron react-native \
    three phaser typescript vite vitest jest mocha tokio axum actix-web rocket bevy tauri clap gin echo fiber cobra";
const PYTHON_LINTERS: [(&str, &str); 4] =
    [("ruff", "ruff check"), ("mypy", "mypy ."), ("black", "black --check ."), ("flake8", "flake8")];
const MAX_COMMANDS: usize = 12;

#[derive(Default)]
struct Found {
    frameworks: Vec<Value>,
    commands: Vec<Value>,
    /// The file that is being read.
    evidence: String,
}

/// Returns the frameworks and the commands. `manifests` is sorted shallowest first, and other files in it are skipped.
pub(super) fn detect(snapshot: &Snapshot, manifests: &[&PathBuf], files: &[PathBuf]) -> (Vec<Value>, Vec<Value>) {
    let mut found = Found::default();
    for path in manifests {
        let read: fn(&mut Found, &str) = match &*path.file_name().unwrap_or_default().to_string_lossy() {
            "package.json" => Found::npm,
            "pyproject.toml" => Found::pyproject,
            "Cargo.toml" => Found::cargo,
            "go.mod" => Found::go,
            "Makefile" => Found::make,
            "pytest.ini" => |found, _| found.command("test", "pytest", "high"),
            "pom.xml" => |found, _| found.command("test", "mvn test", "medium"),
            "build.gradle" | "build.gradle.kts" => |found, _| found.command("test", "gradle test", "medium"),
            "ProjectVersion.txt" => |found, text| found.framework("Unity", word_after(text, "m_EditorVersion:")),
            "project.godot" => {
                |found, text| found.framework("Godot", word_after(text, "config/features=PackedStringArray("))
            }
            name if name.ends_with(".uproject") => {
                |found, text| found.framework("Unreal Engine", word_after(text, "\"EngineAssociation\":"))
            }
            name if name.starts_with("requirements") && name.ends_with(".txt") => {
                |found, text| text.lines().for_each(|line| found.requirement(line))
            }
            _ => continue,
        };
        if let Some(file) = snapshot.get(path) {
            found.evidence.clone_from(&file.name);
            read(&mut found, &file.text);
        }
    }
    let python_test =
        files.iter().map(|path| snapshot.name(path)).find(|name| name.ends_with(".py") && is_test_path(name));
    if let Some(name) = python_test
        && found.commands.iter().all(|command| command["role"] != "test")
    {
        let is_unittest = snapshot.get(&snapshot.root().join(&name)).is_some_and(|file| file.text.contains("unittest"));
        let command = if is_unittest { "python -m unittest" } else { "pytest" };
        found.commands.push(json!({"name": command, "role": "test", "evidence": name, "confidence": "low"}));
    }
    found.commands.truncate(MAX_COMMANDS);
    (found.frameworks, found.commands)
}

/// The first word after a label.
fn word_after<'t>(text: &'t str, label: &str) -> Option<&'t str> {
    text.split_once(label)?.1.split(|c: char| c.is_whitespace() || "\",)".contains(c)).find(|word| !word.is_empty())
}

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

impl Found {
    fn framework(&mut self, name: &str, version: Option<&str>) {
        if self.frameworks.iter().all(|known| known["name"] != name) {
            let version =
                version.map(|version| version.trim().trim_start_matches("==")).filter(|version| !version.is_empty());
            self.frameworks
                .push(json!({"name": name, "version": version, "evidence": self.evidence, "confidence": "high"}));
        }
    }

    fn command(&mut self, role: &str, command: &str, confidence: &str) {
        if self.commands.iter().all(|known| known["name"] != command) {
            let folder = self.evidence.rsplit_once('/').map(|(folder, _)| folder);
            self.commands.push(json!({"name": command, "role": role, "folder": folder, "evidence": self.evidence, "confidence": confidence}));
        }
    }

    fn dependency(&mut self, name: &str, version: Option<&str>) {
        let name = name.to_lowercase();
        if FRAMEWORKS.split_whitespace().any(|known| known == name) {
            self.framework(&name, version);
        }
        if name == "pytest" {
            self.command("test", "pytest", "medium");
        } else if let Some((_, command)) = PYTHON_LINTERS.iter().find(|(linter, _)| *linter == name) {
            self.command("lint", command, "medium");
        }
    }

    /// Names with versions, as npm, Cargo and Poetry write them.
    fn table(&mut self, table: &Value) {
        for (name, about) in entries(table) {
            self.dependency(name, about.as_str().or(about["version"].as_str()));
        }
    }

    /// Such as `django[argon2]>=5; python_version > "3"`.
    fn requirement(&mut self, line: &str) {
        let line = line.split([';', '#']).next().unwrap_or_default().trim();
        let (name, rest) =
            line.split_at(line.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).unwrap_or(line.len()));
        self.dependency(name, rest.rsplit(']').next().filter(|range| !range.contains('@')));
    }

    fn npm(&mut self, text: &str) {
        let manifest: Value = serde_json::from_str(text).unwrap_or_default();
        self.table(&manifest["dependencies"]);
        self.table(&manifest["devDependencies"]);
        for (script, role, command) in
            [("test", "test", "npm test"), ("lint", "lint", "npm run lint"), ("typecheck", "lint", "npm run typecheck")]
        {
            if manifest["scripts"][script].as_str().is_some_and(|line| !line.contains("no test specified")) {
                self.command(role, command, "high");
            }
        }
    }

    fn pyproject(&mut self, text: &str) {
        let manifest: Value = toml::from_str(text).unwrap_or_default();
        let (project, tools) = (&manifest["project"], &manifest["tool"]);
        if tools.get("pytest").is_some() {
            self.command("test", "pytest", "high");
        }
        for (name, command) in PYTHON_LINTERS {
            if tools.get(name).is_some() {
                self.command("lint", command, "high");
            }
        }
        let groups = entries(&project["optional-dependencies"])
            .chain(entries(&manifest["dependency-groups"]))
            .map(|(_, group)| group);
        let lists = [&project["dependencies"]].into_iter().chain(groups).filter_map(Value::as_array);
        for line in lists.flatten().filter_map(Value::as_str) {
            self.requirement(line);
        }
        self.table(&tools["poetry"]["dependencies"]);
        for (_, group) in entries(&tools["poetry"]["group"]) {
            self.table(&group["dependencies"]);
        }
    }

    fn cargo(&mut self, text: &str) {
        let manifest: Value = toml::from_str(text).unwrap_or_default();
        self.table(&manifest["workspace"]["dependencies"]);
        self.table(&manifest["dependencies"]);
        self.command("test", "cargo test", "high");
        self.command("lint", "cargo clippy", "medium");
    }

    fn go(&mut self, text: &str) {
        for line in text.lines().filter(|line| !line.contains("// indirect")) {
            if let [.., module, version] = line.split_whitespace().collect::<Vec<_>>()[..]
                && let Some(name) = module.split('/').nth(2)
            {
                self.dependency(name, Some(version));
            }
        }
        self.command("test", "go test ./...", "high");
        self.command("lint", "go vet ./...", "medium");
    }

    fn make(&mut self, text: &str) {
        for target in ["test", "lint"] {
            let rule = format!("{target}:");
            if text.lines().any(|line| line.starts_with(&rule)) {
                self.command(target, &format!("make {target}"), "high");
            }
        }
    }
}
