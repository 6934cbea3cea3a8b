//! Reads a model's reply as it streams. It is used only after an explicit normal finish.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::stream::BoxStream;
use futures_util::{StreamExt as _, TryStreamExt as _};
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Response, StatusCode};
use seed_protocol::{Error, limits};
use serde_json::Value;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use super::apis::{Api, CallPiece};
use super::transcript::SaidCall;
use crate::http::{Endpoint, Fault, error_in};
use crate::{Call, Event};

const NORMAL_FINISHES: [&str; 5] = ["stop", "end_turn", "stop_sequence", "tool_calls", "tool_use"];

/// What a call counts for towards the limit on a reply, beside its arguments.
const CALL_BYTES: usize = 1 << 10;

#[derive(Default)]
pub(crate) struct Completion {
    pub(super) text: String,
    /// Reasoning and its signature go back to the model with the results of its calls.
    pub(super) reasoning: String,
    pub(super) signature: String,
    /// Each with its index in the stream.
    pub(super) calls: Vec<(Option<u64>, SaidCall)>,
    pub(super) input_tokens: Option<u64>,
    pub(super) output_tokens: Option<u64>,
}

impl Completion {
    /// A piece with a name starts a call, unless it only repeats the name and id of the call that it continues.
    fn add(&mut self, piece: &CallPiece<'_>) {
        let (id, name) = (piece.id.unwrap_or_default(), piece.name.unwrap_or_default());
        let earlier = self.calls.iter().rposition(|(index, _)| *index == piece.index);
        let earlier = earlier.filter(|&at| name.is_empty() || !id.is_empty() && self.calls[at].1.id == id);
        let at = earlier.unwrap_or_else(|| {
            self.calls.push((piece.index, SaidCall { id: id.into(), name: name.into(), ..SaidCall::default() }));
            self.calls.len() - 1
        });
        let call = &mut self.calls[at].1;
        call.arguments += &piece.arguments;
        call.extra_content = piece.extra_content.cloned().or(call.extra_content.take());
    }
}

pub(super) async fn read(
    endpoint: &Endpoint,
    api: &dyn Api,
    response: Response,
    call: Call<'_>,
) -> Result<Completion, Fault> {
    if !response.status().is_success() {
        let (status, headers) = (response.status(), response.headers().clone());
        return Err(endpoint.rejected(status, &headers, &endpoint.body(response).await?));
    }
    // Bytes that have brought no text, which an endless line or endless empty events would grow without bound.
    let idle = AtomicUsize::new(0);
    let mut events = events(endpoint, response, &idle).await?;
    let (mut reply, mut size, mut finish) = (Completion::default(), 0, None::<String>);
    while let Some(data) = endpoint.before_silence(events.next()).await? {
        limits::REPLY.check("The reply", idle.load(Ordering::Relaxed))?;
        let data = data.map_err(|_| endpoint.cut_off())?;
        if data.trim() == "[DONE]" {
            break;
        }
        let rejected = || endpoint.rejected(StatusCode::OK, &HeaderMap::new(), data.as_bytes());
        let event: Value = match serde_json::from_str(&data) {
            Ok(event) => event,
            Err(_) if data.trim().is_empty() => continue,
            Err(error) => return Err(if error.is_eof() { endpoint.cut_off() } else { rejected() }),
        };
        if error_in(&event).is_some() {
            return Err(rejected());
        }
        let delta = api.delta(&event);
        let added = delta.text.iter().chain(&delta.reasoning).map(|text| text.len()).sum::<usize>();
        let added = added
            + delta
                .calls
                .iter()
                .map(|piece| piece.arguments.len() + piece.name.map_or(0, |_| CALL_BYTES))
                .sum::<usize>();
        if added > 0 {
            size += added;
            idle.store(0, Ordering::Relaxed);
            limits::REPLY.check("The reply", size)?;
            (call.events)(Event::Receiving { bytes: size });
        }
        reply.text.extend(delta.text);
        reply.reasoning.extend(delta.reasoning);
        reply.signature = delta.signature.map_or(reply.signature, String::from);
        delta.calls.iter().for_each(|piece| reply.add(piece));
        reply.input_tokens = delta.input_tokens.or(reply.input_tokens);
        reply.output_tokens = delta.output_tokens.or(reply.output_tokens);
        finish = finish.or(delta.finish.filter(|reason| !reason.is_empty()).map(String::from));
        if event["type"] == "message_stop" || event["done"] == true {
            break;
        }
    }
    let name = &endpoint.connection.name;
    let message = match finish.as_deref() {
        Some(reason)
            if NORMAL_FINISHES.contains(&reason) && !(reason.starts_with("tool") && reply.calls.is_empty()) =>
        {
            return Ok(reply);
        }
        None => return Err(endpoint.cut_off()),
        Some("length" | "max_tokens" | "model_context_window_exceeded") => {
            format!(
                "The reply from `{name}` was cut off at its length limit. Select less, or raise `max_output_tokens`."
            )
        }
        Some(reason) => format!(
            "`{name}` stopped with `{}` instead of finishing. Run it again, or try another model.",
            endpoint.quoted(reason)
        ),
    };
    Err(Error::refused(message).into())
}

/// Server-sent events, lines of JSON, or one whole body from a server that does not stream.
async fn events<'a>(
    endpoint: &Endpoint,
    response: Response,
    idle: &'a AtomicUsize,
) -> Result<BoxStream<'a, io::Result<String>>, Fault> {
    let kind =
        response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default().to_lowercase();
    if !kind.contains("event-stream") && !kind.contains("ndjson") {
        let body = String::from_utf8(endpoint.body(response).await?).map_err(io::Error::other);
        return Ok(futures_util::stream::iter([body]).boxed());
    }
    let chunks = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(io::Error::other)?;
        let is_endless = idle.fetch_add(chunk.len(), Ordering::Relaxed) > limits::REPLY.bytes();
        if is_endless { Err(io::Error::other("too long")) } else { Ok(chunk) }
    });
    Ok(if kind.contains("ndjson") {
        FramedRead::new(StreamReader::new(chunks), LinesCodec::new()).map_err(io::Error::other).boxed()
    } else {
        sse_stream::SseStream::from_bytes_stream(chunks)
            .map_ok(|event| event.data.unwrap_or_default())
            .map_err(io::Error::other)
            .boxed()
    })
}
