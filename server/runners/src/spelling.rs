//! The same command can be written in several ways.

pub(crate) fn without_launcher(words: &[String]) -> &[String] {
    match words {
        [first, rest @ ..] if first == "npx" && !rest.is_empty() => rest,
        [first, run, rest @ ..] if (first == "uv" || first == "poetry") && run == "run" && !rest.is_empty() => rest,
        _ => words,
    }
}

/// One spelling for commands that do the same. Only leading words are dropped.
pub(crate) fn plain(words: &[String]) -> Vec<&str> {
    let mut words: Vec<&str> = without_launcher(words).iter().map(String::as_str).collect();
    if words.first() == Some(&"python3") {
        words[0] = "python";
    }
    if let ["python", "-m", "pytest" | "ruff" | "black" | "mypy", ..] = words[..] {
        words.drain(..2);
    }
    words
}
