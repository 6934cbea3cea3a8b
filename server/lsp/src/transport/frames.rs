//! LSP's framing. A message that cannot be read is repaired or skipped, and the next one is still found.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufRead, AsyncBufReadExt as _, AsyncReadExt as _};
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};

use super::log;
use crate::buffers::Changes;
use crate::menu;

const MAX_HEADER_LINE: u64 = 1 << 16;
/// Room for any file that an editor would open, so that it can be refused by name rather than lost.
const MAX_BODY: u64 = 512 << 20;

/// The first two come with every keystroke, so they are read straight into our own types.
pub(super) enum Message {
    Changes(Changes),
    Menu(Id, menu::Params),
    Request(Request),
    Response(Response),
}

impl Message {
    /// There is none once the input has ended. A request that cannot be read gives the reply to it.
    pub(super) async fn read(input: &mut (impl AsyncBufRead + Unpin)) -> Option<Result<Self, Response>> {
        loop {
            let body =
                next_body(input).await.map_err(|error| log(&format!("stdin cannot be read: {error}"))).ok()??;
            if let Some(message) = Self::parse(&body) {
                return Some(Ok(message));
            }
            log("skipped a message that is not JSON-RPC");
            let json: Value = serde_json::from_slice(&body).unwrap_or_default();
            if let Some(id) = json.get("method").and(json.get("id")).and_then(|id| Id::deserialize(id).ok()) {
                return Some(Err(Response::from_error(id, Error::invalid_request())));
            }
        }
    }

    fn parse(body: &[u8]) -> Option<Self> {
        let strictly = |body: &[u8]| Self::frequent(body).or_else(|| Self::other(body));
        strictly(body).or_else(|| strictly(without_lone_surrogates(String::from_utf8_lossy(body).into()).as_bytes()))
    }

    fn frequent(body: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Call<'a> {
            id: Option<Id>,
            method: String,
            #[serde(borrow)]
            params: &'a RawValue,
        }
        let Call { id, method, params } = serde_json::from_slice(body).ok()?;
        let params = params.get();
        match (method.as_str(), id) {
            (Changes::METHOD, None) => serde_json::from_str(params).ok().map(Self::Changes),
            (menu::METHOD, Some(id)) => serde_json::from_str(params).ok().map(|params| Self::Menu(id, params)),
            _ => None,
        }
    }

    fn other(body: &[u8]) -> Option<Self> {
        let request = serde_json::from_slice::<Request>(body).ok().filter(|request| !request.method().is_empty());
        request.map(Self::Request).or_else(|| serde_json::from_slice(body).ok().map(Self::Response))
    }
}

pub(super) type Frame = io::Result<Vec<u8>>;

pub(super) fn frame(message: &impl Serialize) -> Frame {
    // Room for a menu.
    let mut body = Vec::with_capacity(4096);
    serde_json::to_writer(&mut body, message)?;
    Ok([format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), &body].concat())
}

pub(super) fn frame_of_result(id: &Id, result: &impl Serialize) -> Frame {
    #[derive(Serialize)]
    struct Reply<'a, T> {
        jsonrpc: &'static str,
        id: &'a Id,
        result: T,
    }
    frame(&Reply { jsonrpc: "2.0", id, result })
}

/// Text that is no header is skipped, which finds the next message after a wrong length.
async fn next_body(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Vec<u8>>> {
    const HEADER: &[u8] = b"content-length:";
    let (mut length, mut line) = (None, Vec::new());
    loop {
        line.clear();
        if input.take(MAX_HEADER_LINE).read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
        if let Some(at) = line.windows(HEADER.len()).rposition(|name| name.eq_ignore_ascii_case(HEADER)) {
            let number = str::from_utf8(line[at + HEADER.len()..].trim_ascii()).unwrap_or_default();
            length = number.parse::<u64>().ok().filter(|&length| length <= MAX_BODY);
        } else if let Some(length) = length.filter(|_| line.trim_ascii().is_empty()) {
            let mut body = Vec::with_capacity(length.min(MAX_HEADER_LINE) as usize);
            input.take(length).read_to_end(&mut body).await?;
            return Ok(Some(body));
        }
    }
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

    #[tokio::test]
    async fn the_next_message_is_found_after_a_wrong_length() {
        let mut input = &b"Content-Length: 1\r\n\r\n{}content-length: 2\r\nContent-Type: a\r\n\r\n[]"[..];
        assert_eq!(next_body(&mut input).await.unwrap().unwrap(), b"{");
        assert_eq!(next_body(&mut input).await.unwrap().unwrap(), b"[]");
        assert_eq!(next_body(&mut input).await.unwrap(), None);
    }
}
