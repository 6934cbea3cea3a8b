//! Trims a tool's output to what a person needs.

pub(crate) const MESSAGE_LINES: usize = 12;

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

/// The end of the output of a run that failed, from its last error on if that is near.
pub(crate) fn telling_end(output: &str) -> String {
    let is_noise = |line: &str| {
        line.is_empty() || ["at ", "npm ", "note: ", "Node.js v"].iter().any(|start| line.starts_with(start))
    };
    let output = without_rulers(output);
    let lines: Vec<_> = output.lines().map(str::trim).filter(|line| !is_noise(line)).collect();
    let end = &lines[lines.len().saturating_sub(4 * MESSAGE_LINES)..];
    match end.iter().rposition(|line| line.contains("Error: ") || line.contains("Error [")) {
        // What led up to the error follows it, since a message may be cut short.
        Some(at) if at + 1 == end.len() => {
            format!("{}\n{}", end[at], tail(&end[..at].join("\n"), MESSAGE_LINES - 1)).trim_end().to_owned()
        }
        Some(at) => head(end[at..].iter().copied()),
        None => tail(&end.join("\n"), MESSAGE_LINES),
    }
}

/// Without colours, and with plain line ends.
pub(crate) fn plain_text(output: &str) -> String {
    let mut parts = output.split("\u{1b}[");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        text.push_str(part.split_once(|c: char| c.is_ascii_alphabetic()).map_or(part, |(_, rest)| rest));
    }
    text.replace("\r\n", "\n")
}

/// The first lines of a failure, without its stack.
pub(crate) fn head<'t>(lines: impl Iterator<Item = &'t str>) -> String {
    let is_telling = |line: &&str| !line.is_empty() && !line.starts_with("at ") && !line.starts_with("note: ");
    lines.map(str::trim).filter(is_telling).take(MESSAGE_LINES).collect::<Vec<_>>().join("\n")
}
