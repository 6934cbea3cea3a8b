//! Trims a tool's output to what a person needs.

pub(crate) const MESSAGE_LINES: usize = 8;

/// The last lines that are not blank.
pub(crate) fn tail(text: &str, count: usize) -> String {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}

/// pytest is given a wide screen so that it cuts no message, and draws its headings across all of it.
pub(crate) fn without_rulers(output: &str) -> String {
    let short = |line: &str| match line.chars().next().filter(|mark| "=_-!".contains(*mark)) {
        Some(mark) if line.len() > 120 && line.trim_end().ends_with(mark) => {
            format!("{0} {1} {0}\n", mark.to_string().repeat(3), line.trim_matches([mark, ' ']))
        }
        _ => format!("{line}\n"),
    };
    output.lines().map(short).collect()
}

/// The first lines of a failure, without its stack.
pub(crate) fn head<'t>(lines: impl Iterator<Item = &'t str>) -> String {
    let is_telling = |line: &&str| !line.is_empty() && !line.starts_with("at ") && !line.starts_with("note: ");
    lines.map(str::trim).filter(is_telling).take(MESSAGE_LINES).collect::<Vec<_>>().join("\n")
}
