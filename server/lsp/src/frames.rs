//! Stands between the pipes and the framework, which stops for good at the first message that it cannot read.

use std::io::{self, BufRead, Read as _};

use bytes::Bytes;
use tokio::io::AsyncRead;
use tokio::sync::mpsc;
use tokio_util::io::StreamReader;
use tower_lsp_server::jsonrpc;

const MAX_HEADER_LINE: u64 = 1 << 16;
/// Room for any file that an editor would open, so that it can be refused by name rather than lost.
const MAX_BODY: u64 = 512 << 20;

pub(crate) fn repaired_stdin() -> impl AsyncRead + Unpin {
    let (sender, mut frames) = mpsc::channel::<Bytes>(256);
    std::thread::spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Ok(Some(body)) = next_body(&mut stdin) {
            let Some(body) = repaired(body) else {
                eprintln!("seed: skipped a message that is not JSON-RPC");
                continue;
            };
            if sender.blocking_send(format!("Content-Length: {}\r\n\r\n{body}", body.len()).into()).is_err() {
                break;
            }
        }
    });
    StreamReader::new(futures_util::stream::poll_fn(move |context| {
        frames.poll_recv(context).map(|frame| frame.map(io::Result::Ok))
    }))
}

/// The standard library's stdout buffers by lines, and would send each message in two writes.
pub(crate) fn unbuffered_stdout() -> io::Result<tokio::fs::File> {
    #[cfg(unix)]
    let own = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let own = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    Ok(std::fs::File::from(own).into())
}

/// Text that is no header is skipped, which finds the next message after a wrong length.
fn next_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_LINE).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse::<u64>().ok().filter(|&length| length <= MAX_BODY),
            (None, Some(length)) if line.trim().is_empty() => {
                let mut body = Vec::new();
                input.take(length).read_to_end(&mut body)?;
                return Ok(Some(body));
            }
            _ => {}
        }
    }
}

fn repaired(body: Vec<u8>) -> Option<String> {
    let text = String::from_utf8(body).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    let text = without_lone_surrogates(text);
    let is_message = serde_json::from_str::<jsonrpc::Request>(&text).is_ok()
        || serde_json::from_str::<jsonrpc::Response>(&text).is_ok();
    is_message.then_some(text)
}

/// Half of a pair becomes U+FFFD, which is one UTF-16 unit too, so the editor's columns stay right.
fn without_lone_surrogates(mut json: String) -> String {
    let unit = |json: &str, at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut at = 0;
    while let Some(escape) = json.as_bytes().get(at..).and_then(|rest| rest.iter().position(|&byte| byte == b'\\')) {
        at += escape;
        match (unit(&json, at), unit(&json, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 6,
            (Some(0xD800..=0xDFFF), _) => json.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    json
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let json = r#""\ud83d \ud83d\ude00 \ude00 \\ud83d \é""#;
        assert_eq!(without_lone_surrogates(json.into()), r#""\ufffd \ud83d\ude00 \ufffd \\ud83d \é""#);
    }

    #[test]
    fn the_next_message_is_found_after_a_wrong_length() {
        let mut input = &b"Content-Length: 1\r\n\r\n{}content-length: 2\r\nContent-Type: a\r\n\r\n[]"[..];
        assert_eq!(next_body(&mut input).unwrap().unwrap(), b"{");
        assert_eq!(next_body(&mut input).unwrap().unwrap(), b"[]");
        assert_eq!(next_body(&mut input).unwrap(), None);
    }
}
