//! A command that checks a change, with the environment of the package that it is about.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use seed_context::testing::{RelatedTests, package_of};
use seed_edit::Source;
use seed_workspace::Snapshot;
use seed_workspace::process::{find_program, search_path};

use super::allow;
use seed_settings::Settings;

/// Stands for a file's path, which differs from run to run.
pub(super) const REPORT: &str = "$SEED_REPORT";
const LINTERS: [&str; 7] = ["ruff", "black", "mypy", "tsc", "eslint", "pyright", "flake8"];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Check {
    pub(super) words: Vec<String>,
    pub(super) kind: Kind,
    pub(super) folder: PathBuf,
    /// Where programs are looked for, the package's own first.
    pub(super) path: Vec<PathBuf>,
    pub(super) import_roots: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// It names each test, so a run that names none proves nothing.
    Runner,
    /// It can fail a change, but its pass is no test.
    Linter,
    /// There may be only its exit code to go by.
    Other,
}

/// The virtual environment of a package: its own, or else the active one.
pub(crate) fn virtual_environment(root: &Path, package: &Path) -> Option<PathBuf> {
    let around = package.ancestors().take_while(|folder| folder.starts_with(root));
    let own = around.flat_map(|folder| [".venv", "venv"].map(|name| folder.join(name)));
    let named = ["UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV"].into_iter().filter_map(std::env::var_os);
    own.chain(named.map(|name| package.join(name))).find(|folder| folder.join("pyvenv.cfg").is_file())
}

impl Check {
    /// `words` is not empty. A known runner is given the flags that make it name each test.
    pub(super) fn new(mut words: Vec<String>, folder: &Path, snapshot: &Snapshot, target: &Source) -> Self {
        let (root, package) = (snapshot.root(), package_of(snapshot, target));
        let plain = allow::plain(&words);
        let output = format!("--outputFile={REPORT}");
        let (kind, length, flags): (_, _, &[&str]) = match plain[..] {
            ["pytest", ..] => (Kind::Runner, 1, &[]),
            ["python", "-m", "unittest", "discover", ..] => (Kind::Runner, 4, &["-v", "-b"]),
            ["python", "-m", "unittest", ..] => (Kind::Runner, 3, &["-v", "-b"]),
            ["vitest", "run", ..] => (Kind::Runner, 2, &["--reporter=json", &output]),
            ["vitest", ..] => (Kind::Runner, 1, &["run", "--reporter=json", &output]),
            ["jest", ..] => (Kind::Runner, 1, &["--json", &output]),
            ["node", "--test", ..] => (Kind::Runner, 2, &["--test-reporter=tap"]),
            ["cargo", "test", ..] => (Kind::Runner, 2, &["--no-fail-fast"]),
            ["go", "test", ..] => (Kind::Runner, 2, &["-v"]),
            ["cargo", "check" | "clippy", ..] | ["go", "vet", ..] => (Kind::Linter, 0, &[]),
            [name, ..] | [_, "-m", name, ..] if LINTERS.contains(&name) => (Kind::Linter, 0, &[]),
            _ => (Kind::Other, 0, &[]),
        };
        let at = words.len() - plain.len() + length;
        // Quiet output names no test.
        let is_quiet = |word: &String| kind == Kind::Runner && !flags.is_empty() && (word == "-q" || word == "--quiet");
        let rest: Vec<_> = words.split_off(at).into_iter().filter(|word| !is_quiet(word)).collect();
        words.extend(flags.iter().map(ToString::to_string).filter(|flag| !rest.contains(flag)));
        words.extend(rest);

        let around = package.ancestors().take_while(|folder| folder.starts_with(root));
        let scripts =
            virtual_environment(root, package).map(|it| it.join(if cfg!(windows) { "Scripts" } else { "bin" }));
        let own = scripts.into_iter().chain(around.map(|folder| folder.join("node_modules/.bin")));
        let path = own.filter(|folder| folder.is_dir()).chain(search_path()).collect();
        let packages = target.path.ancestors().skip(1).take_while(|folder| folder.join("__init__.py").exists());
        let above_package = packages.last().and_then(Path::parent).filter(|folder| folder.starts_with(root));
        let sources = Some(package.join("src")).filter(|sources| target.path.starts_with(sources));
        let import_roots = sources.into_iter().chain([package].into_iter().chain(above_package).map(Path::to_owned));
        Self { words, kind, folder: folder.to_owned(), path, import_roots: import_roots.collect() }
    }

    /// The command that runs some test files, or why there is none.
    pub(super) fn for_tests(
        tests: &RelatedTests,
        snapshot: &Snapshot,
        target: &Source,
        settings: &Settings,
    ) -> Result<Self, String> {
        let package = package_of(snapshot, target);
        let name = |path: &Path| {
            let name = path.strip_prefix(package).unwrap_or(path).to_string_lossy().replace('\\', "/");
            if name.starts_with(['-', '@']) { format!("./{name}") } else { name }
        };
        let mut arguments: Vec<_> = tests.files.iter().map(|file| name(file)).collect();
        let is_installed_alone = || {
            virtual_environment(snapshot.root(), package).is_none()
                && find_program("pytest", &search_path(), package).is_some()
        };
        let leading = match tests.framework.as_str() {
            _ if tests.files.is_empty() => return Err("no related tests".into()),
            "pytest" if is_installed_alone() => "pytest",
            "pytest" => "python -m pytest",
            "unittest" => "python -m unittest",
            "vitest" => "vitest run",
            "jest" => "jest --runTestsByPath",
            "node:test" => "node --test",
            "cargo test" => {
                arguments.clear();
                "cargo test"
            }
            "go test" => {
                arguments = vec![format!("./{}", name(target.path.parent().unwrap_or(package)))];
                "go test"
            }
            other => return Err(format!("set `test_command` to run {other}")),
        };
        let words: Vec<_> = leading.split(' ').map(String::from).chain(arguments).collect();
        allow::leading_words(&words, settings).ok_or_else(|| format!("`{leading}` is not in `allowed_commands`"))?;
        let mut check = Self::new(words, package, snapshot, target);
        if tests.framework == "unittest" {
            // As its own discovery would, so that a test can import a helper beside it.
            let folders = tests.files.iter().filter_map(|file| file.parent());
            check.import_roots.extend(folders.filter(|it| !it.join("__init__.py").exists()).map(Path::to_owned));
        }
        Ok(check)
    }

    /// The user's own `test_command`, which needs no place on the allow-list.
    pub(super) fn configured(snapshot: &Snapshot, target: &Source, settings: &Settings) -> Option<Self> {
        Some(Self::new(settings.test_command.as_ref()?.words()?, snapshot.root(), snapshot, target))
    }

    /// A backend's suggestion, or why it may not run.
    pub(super) fn suggested(
        line: &str,
        snapshot: &Snapshot,
        target: &Source,
        settings: &Settings,
    ) -> Result<Self, String> {
        let root = snapshot.root();
        let words = allow::vetted(line, root, settings)?;
        let names_a_path = words[1..]
            .iter()
            .map(|word| root.join(word.split("::").next().unwrap_or(word)))
            .any(|path| path.exists() && !path.ends_with("test") || snapshot.get(&path).is_some());
        let folder = if names_a_path { root } else { package_of(snapshot, target) };
        // A link may lead out from there too.
        allow::vetted_in(&words, folder, root)?;
        Ok(Self::new(words, folder, snapshot, target))
    }

    /// Go stops at the first panic, so an older test would keep these from running.
    pub(super) fn narrowed_to(&self, tests: &[String]) -> Self {
        let mut check = self.clone();
        if let ["go", "test", ..] = allow::plain(&self.words)[..] {
            check.words.push(format!("-run=^({})$", tests.join("|")));
        }
        check
    }

    /// What `python -m` runs.
    pub(super) fn module(&self) -> Option<&str> {
        if let ["python", "-m", name, ..] = allow::plain(&self.words)[..] { Some(name) } else { None }
    }

    pub(super) fn line(&self) -> String {
        let is_plain =
            |word: &str| !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || "'\"\\".contains(c));
        let quoted = |word: &String| if is_plain(word) { word.clone() } else { format!("{word:?}") };
        self.words.iter().map(quoted).collect::<Vec<_>>().join(" ")
    }
}

/// The command that would test a file, for a person to read, with what it lacks.
pub fn test_command_for(snapshot: &Snapshot, file: &Arc<Source>, settings: &Settings) -> Result<String, String> {
    let detected = || {
        let tests = RelatedTests::of(snapshot, file, &[]).ok_or("Seed knows no test runner for this language")?;
        Check::for_tests(&tests, snapshot, file, settings)
    };
    let check = Check::configured(snapshot, file, settings).map_or_else(detected, Ok)?;
    let runner = check.module().filter(|name| *name == "pytest").unwrap_or(&check.words[0]);
    let lacks = match find_program(runner, &check.path, &check.folder) {
        Some(_) => String::new(),
        None => format!(", but `{runner}` was not found. Install it, or set `test_command`"),
    };
    Ok(format!("`{}` for {}{lacks}", check.line(), file.name))
}
