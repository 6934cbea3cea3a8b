//! Which of a backend's commands may run. An allowed program does not make every argument safe.

use std::path::Path;

use seed_workspace::resolve_links;

use seed_settings::Settings;

/// For the programs that are allowed by default, the flags that only choose tests or shape the output.
const SAFE_FLAGS: [(&str, &str); 11] = [
    (
        "pytest",
        "-q -qq -v -vv -x -s -k -m -ra -rA --tb --maxfail --quiet --verbose --exitfirst --no-header --disable-warnings",
    ),
    ("vitest", "-t --run --testNamePattern --silent --passWithNoTests"),
    ("jest", "-t -i --testNamePattern --runInBand --silent --verbose --ci --runTestsByPath --passWithNoTests"),
    ("npm", "-- -s --silent --run"),
    (
        "cargo",
        "-- -p -q --package --lib --bins --tests --test --doc --workspace --all-targets --all-features --features --no-default-features --quiet --locked --offline --no-fail-fast --exact --nocapture --release",
    ),
    ("go", "-v -run -count -short -race -timeout -failfast"),
    ("ruff", "-q --check --diff --select --ignore --quiet --no-cache --no-fix"),
    ("black", "-q --check --diff --quiet"),
    ("mypy", "--strict --ignore-missing-imports"),
    ("tsc", "-p --project --noEmit --strict --skipLibCheck"),
    ("node", "--test --test-name-pattern --check --experimental-strip-types"),
];
const PYTHON_FLAGS: &str = "-m -v -q -b -f -k -s -p -t";
/// With any flag at all, these may run code from the command line.
const INTERPRETERS: [&str; 11] = ["sh", "bash", "zsh", "dash", "ruby", "perl", "php", "deno", "bun", "lua", "env"];

fn without_launcher(words: &[String]) -> &[String] {
    match words {
        [first, rest @ ..] if first == "npx" && !rest.is_empty() => rest,
        [first, run, rest @ ..] if (first == "uv" || first == "poetry") && run == "run" && !rest.is_empty() => rest,
        _ => words,
    }
}

/// One spelling for commands that do the same. Only leading words are dropped.
pub(super) fn plain(words: &[String]) -> Vec<&str> {
    let mut words: Vec<&str> = without_launcher(words).iter().map(String::as_str).collect();
    if words.first() == Some(&"python3") {
        words[0] = "python";
    }
    if let ["python", "-m", "pytest" | "ruff" | "black" | "mypy", ..] = words[..] {
        words.drain(..2);
    }
    words
}

/// How many of the plain words the allow-list covers, if it covers the command.
pub(super) fn leading_words(words: &[String], settings: &Settings) -> Option<usize> {
    let allowed = settings.allowed_commands();
    let lengths = allowed.iter().filter_map(|allowed| {
        let dropped = without_launcher(words).len() - plain(words).len();
        let as_written = without_launcher(words).starts_with(allowed).then(|| allowed.len().saturating_sub(dropped));
        plain(words).starts_with(&plain(allowed)).then(|| plain(allowed).len()).or(as_written)
    });
    lengths.max()
}

/// The words to run, with paths made relative. A launcher such as `npx` is dropped, since it may download.
pub(super) fn vetted(line: &str, root: &Path, settings: &Settings) -> Result<Vec<String>, String> {
    let is_operator =
        |word: &String| word.trim_start_matches(['1', '2']).starts_with(['&', '|', '<', '>']) || word.ends_with(';');
    let words = shlex::split(line.trim())
        .filter(|words| !words.iter().any(is_operator) && !line.trim().contains(['`', '$', '\n', '\0']))
        .ok_or("it needs a shell")?;
    let covered = leading_words(&words, settings).ok_or("it is not in `allowed_commands`")?;
    let plain = plain(&words);
    let program = Path::new(plain[0]).file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let safe_flags = match SAFE_FLAGS.iter().find(|(name, _)| *name == program) {
        _ if program.starts_with("python") => Some(PYTHON_FLAGS),
        _ if INTERPRETERS.contains(&program) => Some(""),
        known => known.map(|(_, flags)| *flags),
    };
    let flags = plain[covered..].iter().filter(|word| word.starts_with('-')).filter_map(|word| word.split('=').next());
    if let Some(flag) = { flags }.find(|flag| safe_flags.is_some_and(|safe| !safe.split(' ').any(|safe| safe == *flag)))
    {
        return Err(format!("`{flag}` is not known to be safe"));
    }
    let prefix = format!("{}/", root.display());
    let words: Vec<_> = without_launcher(&words).iter().map(|word| word.replace(&prefix, "./")).collect();
    vetted_in(&words, root, root).map(|()| words)
}

pub(super) fn vetted_in(words: &[String], folder: &Path, root: &Path) -> Result<(), String> {
    for word in &words[1..] {
        // A value may follow `=`, or a short flag with nothing between.
        let attached = word.strip_prefix('-').filter(|rest| !rest.starts_with('-')).and_then(|rest| rest.get(1..));
        let leaves = |value: &str| {
            let path = value.split("::").next().unwrap_or(value);
            path.starts_with(['~', '@']) || !resolve_links(&folder.join(path)).starts_with(root)
        };
        if word.split('=').chain(attached).any(leaves) {
            return Err(format!("`{word}` leads out of the project"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_listed_programs_with_harmless_arguments_pass() {
        let own: Settings = serde_json::from_str(r#"{"allowed_commands": ["python", "make", "bash"]}"#).unwrap();
        let verdict =
            |line: &str, settings: &Settings| vetted(line, Path::new("/shop"), settings).map(|it| it.join(" "));
        let default = Settings::default();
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
