//! Which of a backend's commands may run. An allowed program does not make every argument safe.

use std::path::Path;

use seed_workspace::resolve_links;

use crate::linters::LINTERS;
use crate::runner::{self, RUNNERS};
use crate::spelling::{plain, without_launcher};

const NPM_FLAGS: &str = "-- -s --silent --run";
/// With any flag at all, these may run code from the command line.
const INTERPRETERS: [&str; 11] = ["sh", "bash", "zsh", "dash", "ruby", "perl", "php", "deno", "bun", "lua", "env"];

/// The leading words of each command that may run.
#[derive(Debug, Clone)]
pub struct AllowList(pub Vec<Vec<String>>);

/// Why a command may not run, as a clause.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Rejected {
    #[error("it needs a shell")]
    NeedsShell,
    #[error("it is not in `allowed_commands`")]
    NotListed,
    #[error("`{0}` is not known to be safe")]
    UnknownFlag(String),
    #[error("`{0}` leads out of the project")]
    LeavesProject(String),
}

impl AllowList {
    /// How many of the command's plain words the list covers, if it covers the command.
    pub(crate) fn covered_words(&self, words: &[String]) -> Option<usize> {
        let (written, plain_words) = (without_launcher(words), plain(words));
        let covered_by = |allowed: &Vec<String>| {
            if plain_words.starts_with(&plain(allowed)) {
                Some(plain(allowed).len())
            } else if written.starts_with(allowed) {
                Some(allowed.len().saturating_sub(written.len() - plain_words.len()))
            } else {
                None
            }
        };
        self.0.iter().filter_map(covered_by).max()
    }

    /// The words to run, with paths made relative. A launcher such as `npx` is dropped, since it may download.
    pub(crate) fn vet(&self, line: &str, root: &Path) -> Result<Vec<String>, Rejected> {
        let words = shlex::split(line.trim()).ok_or(Rejected::NeedsShell)?;
        if words.iter().any(|word| is_shell_operator(word)) || line.trim().contains(['`', '$', '\n', '\0']) {
            return Err(Rejected::NeedsShell);
        }
        let covered = self.covered_words(&words).ok_or(Rejected::NotListed)?;
        let plain = plain(&words);
        // Several runners start with `python`, and each has flags of its own.
        let of_runner = runner::started_by(&words).map(|runner| runner.safe_flags());
        if let Some(safe) = of_runner.or_else(|| safe_flags(plain[0])) {
            for word in plain[covered..].iter().filter(|word| word.starts_with('-')) {
                let flag = word.split('=').next().unwrap_or(word);
                if !safe.split(' ').any(|known| known == flag) {
                    return Err(Rejected::UnknownFlag(flag.to_owned()));
                }
            }
        }
        let prefix = format!("{}/", root.display());
        let words: Vec<_> = without_launcher(&words).iter().map(|word| word.replace(&prefix, "./")).collect();
        check_paths(&words, root, root)?;
        Ok(words)
    }
}

fn is_shell_operator(word: &str) -> bool {
    word.trim_start_matches(['1', '2']).starts_with(['&', '|', '<', '>']) || word.ends_with(';')
}

/// The only flags that a program may be given. `None` leaves the flags of a program that the user added unchecked.
fn safe_flags(program: &str) -> Option<&'static str> {
    let name = Path::new(program).file_name()?.to_str()?;
    let name = if name.starts_with("python") { "python" } else { name };
    if INTERPRETERS.contains(&name) {
        Some("")
    } else if name == "npm" {
        Some(NPM_FLAGS)
    } else if let Some(runner) = RUNNERS.iter().find(|runner| runner.leading_words()[0] == name) {
        Some(runner.safe_flags())
    } else {
        LINTERS.iter().find(|linter| linter.program == name)?.safe_flags
    }
}

/// Rejects an argument that, as a path from `folder`, leads out of `root`.
pub(crate) fn check_paths(words: &[String], folder: &Path, root: &Path) -> Result<(), Rejected> {
    let leaves = |value: &str| {
        let path = value.split("::").next().unwrap_or(value);
        path.starts_with(['~', '@']) || !resolve_links(&folder.join(path)).starts_with(root)
    };
    for word in &words[1..] {
        // A value may follow `=`, or a short flag with nothing between.
        let attached = word.strip_prefix('-').filter(|rest| !rest.starts_with('-')).and_then(|rest| rest.get(1..));
        if word.split('=').chain(attached).any(leaves) {
            return Err(Rejected::LeavesProject(word.clone()));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_listed_programs_with_harmless_arguments_pass() {
        let list = |lines: &[&str]| AllowList(lines.iter().map(|line| shlex::split(line).unwrap()).collect());
        let own = list(&["python", "make", "bash"]);
        let default = list(&["pytest", "python -m unittest", "vitest", "node --test", "cargo test", "go test"]);
        let verdict = |line: &str, list: &AllowList| list.vet(line, Path::new("/shop")).map(|words| words.join(" "));
        assert_eq!(
            verdict("uv run python3 -m pytest -q /shop/t.py::a", &default).unwrap(),
            "python3 -m pytest -q ./t.py::a"
        );
        assert_eq!(verdict("npx vitest run", &default).unwrap(), "vitest run");
        assert_eq!(verdict("go test ./...", &default).unwrap(), "go test ./...");
        assert!(verdict("python check.py", &own).is_ok() && verdict("python -m pytest", &own).is_ok());
        for line in [
            "",
            "rm -rf .",
            "pytest && rm x",
            "pytest; rm x",
            "pytest > x",
            "pytest $(id)",
            "pytest ../other",
            "pytest /etc",
            "pytest -p evil",
            "pytest --basetemp=x",
            "pytest @args",
            "python -c 1",
            "./pytest",
            "go test -exec sh",
            "cargo test --config x",
            "node --test --import=x",
            "npx -y vitest",
            "pytestx",
            "A=1 pytest",
            "pytest ~/x",
        ] {
            assert!(verdict(line, &default).is_err(), "{line}");
        }
        for line in ["python -c 1", "python -Ic 1", "bash -c id", "make -C/etc", "make --file=../x"] {
            assert!(verdict(line, &own).is_err(), "{line}");
        }
    }
}
