//! Results go to stdout and everything else to stderr, in colour where that is a terminal.

use std::io::{self, IsTerminal as _, Write as _};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use seed_protocol::{Error, Result};

/// Blanks control characters, so that text from a backend or a file cannot send escape sequences.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && !matches!(c, '\n' | '\t') { ' ' } else { c }).collect()
}

fn say(label: &str, colour: AnsiColor, text: &str) {
    let style = colour.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}{}", printable(text));
}

pub(crate) fn error(text: &str) {
    say("error: ", AnsiColor::Red, text);
}

pub(crate) fn warn(text: &str) {
    say("warning: ", AnsiColor::Yellow, text);
}

pub(crate) fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

/// Prints to stdout. Only a terminal gets control characters blanked: a pipe or a file gets the exact bytes.
pub(crate) fn print(text: &str) -> Result<()> {
    let written = if io::stdout().is_terminal() {
        io::stdout().write_all(printable(text).as_bytes())
    } else {
        io::stdout().write_all(text.as_bytes())
    };
    flush_stdout(written)
}

pub(crate) fn print_diff(diff: &str) -> Result<()> {
    if anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never {
        return print(diff);
    }
    let coloured = |line: &str| {
        let style = match line.as_bytes() {
            [b'd', ..] | [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] => Style::new().bold(),
            [b'+', ..] => AnsiColor::Green.on_default(),
            [b'-', ..] => AnsiColor::Red.on_default(),
            [b'@', ..] => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", printable(line))
    };
    print_styled(&diff.lines().map(coloured).collect::<String>())
}

pub(crate) fn print_styled(text: &str) -> Result<()> {
    flush_stdout(anstream::stdout().write_all(text.as_bytes()))
}

/// Ignores a broken pipe, because a reader such as `head` may stop early.
fn flush_stdout(written: io::Result<()>) -> Result<()> {
    match written.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::refused(format!("The output cannot be written: {error}."))
                .hint("Check where it goes.")
                .caused_by(error))
        }
        _ => Ok(()),
    }
}

pub(crate) fn write_file(path: &Path, text: &str) -> Result<()> {
    let written = std::fs::create_dir_all(path.parent().unwrap_or(path)).and_then(|()| std::fs::write(path, text));
    written.map_err(|error| {
        Error::refused(format!("{} cannot be written: {error}.", path.display()))
            .hint("Choose another place.")
            .caused_by(error)
    })
}

/// Reads a file, or stdin for `-`, up to a limit. A byte order mark is dropped.
pub(crate) fn read_input(path: &Path, limit: seed_protocol::limits::Limit) -> Result<String> {
    let name = if path == "-" { "The input".into() } else { path.display().to_string() };
    let unreadable = |error: io::Error| {
        Error::usage(format!("{name} cannot be read: {error}.")).hint("Check the path.").caused_by(error)
    };
    let reader: Box<dyn io::Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path).map_err(unreadable)?) };
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut io::Read::take(reader, limit.bytes() as u64 + 1), &mut bytes).map_err(unreadable)?;
    limit.check(&name, bytes.len())?;
    let text = str::from_utf8(&bytes).map_err(|error| {
        Error::refused(format!("{name} is not UTF-8 text.")).hint("Save it as UTF-8.").caused_by(error)
    })?;
    Ok(seed_edit::without_bom(text).to_owned())
}

pub(crate) fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub(crate) fn ask(question: &str) -> String {
    let _ = write!(io::stderr(), "{question} ");
    io::stdin().lines().next().and_then(io::Result::ok).unwrap_or_default().trim().to_owned()
}

/// Asks on a thread that nothing joins, so that Ctrl-C need not wait for a line.
pub(crate) async fn ask_in_background(question: String, bar: Option<indicatif::ProgressBar>) -> String {
    let (answer, answered) = tokio::sync::oneshot::channel();
    // The bar is hidden and not suspended: suspending holds its lock, which Ctrl-C needs in order to clear it.
    if let Some(bar) = &bar {
        bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }
    std::thread::spawn(move || answer.send(ask(&format!("\r\x1b[K{}", printable(&question)))));
    let answer = answered.await.unwrap_or_default();
    if let Some(bar) = &bar {
        bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
    }
    answer
}

/// Asks a yes-or-no question. The default is no.
pub(crate) async fn confirm(question: String) -> bool {
    matches!(ask_in_background(format!("{question} [y/N]"), None).await.to_lowercase().as_str(), "y" | "yes")
}
