//! Results go to stdout and everything else to stderr, in colour where that is a terminal.

use std::io::{self, IsTerminal as _, Write as _};
use std::path::Path;

use anstyle::{AnsiColor, Style};
pub(crate) use seed_edit::words::counted;
use seed_protocol::{Error, Result};

/// A backend's or a file's words must not steer the terminal.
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

/// Into a pipe or a file the bytes go exactly as they are.
pub(crate) fn print(text: &str) -> Result<()> {
    let written = if io::stdout().is_terminal() {
        io::stdout().write_all(printable(text).as_bytes())
    } else {
        io::stdout().write_all(text.as_bytes())
    };
    unless_closed(written)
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
    unless_closed(anstream::stdout().write_all(text.as_bytes()))
}

/// A reader such as `head` may stop early, which is no failure.
fn unless_closed(written: io::Result<()>) -> Result<()> {
    match written.and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::refused(format!("The output cannot be written: {error}.")).hint("Check where it goes."))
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

/// Reads a file, or stdin for `-`, up to a limit.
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
    String::from_utf8(bytes).map_err(|_| Error::refused(format!("{name} is not UTF-8 text.")).hint("Save it as UTF-8."))
}

pub(crate) fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub(crate) fn ask(question: &str) -> String {
    let _ = write!(io::stderr(), "{question} ");
    io::stdin().lines().next().and_then(io::Result::ok).unwrap_or_default().trim().to_owned()
}

/// Asks on a thread that nothing joins, so that Ctrl-C need not wait for a line.
pub(crate) async fn ask_aside(question: String, bar: Option<indicatif::ProgressBar>) -> String {
    let (answer, answered) = tokio::sync::oneshot::channel();
    // Suspending the bar would hold its lock, which whoever stops the work needs.
    bar.iter().for_each(|bar| bar.set_draw_target(indicatif::ProgressDrawTarget::hidden()));
    std::thread::spawn(move || answer.send(ask(&format!("\r\x1b[K{}", printable(&question)))));
    let answer = answered.await.unwrap_or_default();
    bar.iter().for_each(|bar| bar.set_draw_target(indicatif::ProgressDrawTarget::stderr()));
    answer
}

/// Asks a question whose answer is no, unless the user says yes.
pub(crate) async fn confirm(question: String) -> bool {
    matches!(ask_aside(format!("{question} [y/N]"), None).await.to_lowercase().as_str(), "y" | "yes")
}
