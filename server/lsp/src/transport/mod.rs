//! The message loop, in place of the framework's own. That one ends at the first message that it cannot read or the
//! first panic, and lets a few waiting handlers block the messages that they wait for.

mod frames;
mod stdio;

use std::future::poll_fn;
use std::io::Write as _;
use std::panic::AssertUnwindSafe;

use futures_util::{FutureExt as _, Sink, SinkExt as _, Stream, StreamExt as _};
use tokio::io::{AsyncWriteExt as _, BufReader};
use tokio::sync::mpsc;
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};
use tower_lsp_server::{ClientSocket, LspService};
use tower_service::Service as _;

use self::frames::{Frame, Message, frame, frame_of_result};
use crate::menu;
use crate::server::SeedServer;
use crate::session::Phase;

/// Runs until the editor says to exit, or closes its end.
pub(crate) async fn serve(service: LspService<SeedServer>, socket: ClientSocket) {
    let (our_requests, their_answers) = socket.split();
    let (replies, replies_to_write) = mpsc::unbounded_channel();
    // In a burst the reader uses up the task's budget, which must not keep the writer from its turn.
    let mut writing = std::pin::pin!(tokio::task::unconstrained(write(replies_to_write, our_requests)));
    // The reader goes first, so that a reply is written in the same turn.
    tokio::select! {
        biased;
        () = read(service, their_answers, replies) => {}
        ended = &mut writing => return ended.unwrap_or_else(|error| log(&format!("stdout cannot be written: {error}"))),
    }
    // An editor that has stopped reading must not keep us alive.
    let _ = tokio::time::timeout(std::time::Duration::from_millis(500), writing).await;
}

/// `eprintln!` would panic once the editor has closed its end.
fn log(words: &str) {
    let _ = writeln!(std::io::stderr(), "seed: {words}");
}

async fn read(
    mut service: LspService<SeedServer>,
    mut their_answers: impl Sink<Response> + Unpin,
    replies: mpsc::UnboundedSender<Frame>,
) {
    let mut input = BufReader::new(stdio::input());
    while let Some(message) = Message::read(&mut input).await {
        let session = service.inner().0.clone();
        let is_serving = session.state().phase == Phase::Serving;
        let request = match message {
            Ok(Message::Changes(changes)) if is_serving => {
                handle(None, &replies, async move { session.change(changes) }.map(|()| None));
                continue;
            }
            Ok(Message::Menu(id, params)) if is_serving => {
                handle(Some(id.clone()), &replies, async move {
                    Some(frame_of_result(&id, &menu::answer(&session, params).await))
                });
                continue;
            }
            Ok(Message::Changes(_)) => continue,
            // The framework says why it is too early or too late.
            Ok(Message::Menu(id, _)) => Request::build(menu::METHOD).id(id).finish(),
            Ok(Message::Request(request)) => request,
            Ok(Message::Response(answer)) => {
                let _ = their_answers.send(answer).await;
                continue;
            }
            Err(refusal) => {
                let _ = replies.send(frame(&refusal));
                continue;
            }
        };
        if request.method() == "exit" || poll_fn(|context| service.poll_ready(context)).await.is_err() {
            return;
        }
        handle(request.id().cloned(), &replies, service.call(request).map(|reply| Some(frame(&reply.ok()??))));
    }
}

/// Up to its first `await` a handler runs here, which keeps the editor's changes in order.
fn handle(
    id: Option<Id>,
    replies: &mpsc::UnboundedSender<Frame>,
    handling: impl Future<Output = Option<Frame>> + Send + 'static,
) {
    let replies = replies.clone();
    let mut handler = Box::pin(AssertUnwindSafe(handling).catch_unwind().map(move |handled| {
        let reply = handled.unwrap_or_else(|_| Some(frame(&Response::from_error(id?, Error::internal_error()))));
        reply.into_iter().for_each(|reply| _ = replies.send(reply));
    }));
    if (&mut handler).now_or_never().is_none() {
        tokio::spawn(handler);
    }
}

/// Ends once the reader has, and every reply is out.
async fn write(
    mut replies: mpsc::UnboundedReceiver<Frame>,
    mut our_requests: impl Stream<Item = Request> + Unpin,
) -> std::io::Result<()> {
    let mut output = stdio::output();
    loop {
        let message = tokio::select! {
            biased;
            reply = replies.recv() => reply,
            Some(request) = our_requests.next() => Some(frame(&request)),
        };
        let Some(message) = message else { return Ok(()) };
        output.write_all(&message?).await?;
        output.flush().await?;
    }
}
