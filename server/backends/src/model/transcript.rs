//! A request holds only tools' results. A model must also be shown its own turns that asked for them, as it sent them.

use std::sync::{Arc, Mutex};

use seed_protocol::{Error, Result, ToolCall, ToolResult};
use seed_workspace::lock;
use serde_json::{Map, Value};

use super::stream::Completion;

/// A call, as it is put together from the pieces of a stream.
#[derive(Default)]
pub(crate) struct SaidCall {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) arguments: String,
    /// Gemini signs a call here, and refuses a conversation that has lost that.
    pub(super) extra_content: Option<Value>,
}

/// One of the model's turns, with a result for each of its calls.
pub(crate) struct Round<'r> {
    pub(super) said: Arc<Completion>,
    results: Vec<&'r ToolResult>,
}

/// Turns, each with the ids that its calls were given. A model's own ids may be missing, or repeat.
#[derive(Default)]
pub(super) struct Transcript(Mutex<Vec<(Vec<String>, Arc<Completion>)>>);

impl Round<'_> {
    pub(super) fn calls(&self) -> impl Iterator<Item = (&SaidCall, &ToolResult)> {
        self.said.calls.iter().zip(&self.results).map(|((_, call), result)| (call, *result))
    }
}

impl Transcript {
    pub(super) fn add(&self, mut said: Completion) -> Result<Vec<ToolCall>> {
        let mut calls = Vec::new();
        for (_, call) in &mut said.calls {
            let unreadable = |error| {
                Error::malformed(format!("The arguments of a tool call are not a JSON object: {error}."))
                    .caused_by(error)
            };
            let parameters = if call.arguments.trim().is_empty() {
                Map::new()
            } else {
                serde_json::from_str(&call.arguments).map_err(unreadable)?
            };
            let id = format!("call_{}", uuid::Uuid::new_v4().simple());
            if call.id.is_empty() {
                call.id.clone_from(&id);
            }
            calls.push(ToolCall { name: call.name.clone(), parameters, id: Some(id) });
        }
        lock(&self.0).push((calls.iter().filter_map(|call| call.id.clone()).collect(), Arc::new(said)));
        Ok(calls)
    }

    /// The results that the model did not ask for, and the rounds of those that it did.
    pub(super) fn sort<'r>(&self, results: &'r [ToolResult]) -> (Vec<&'r ToolResult>, Vec<Round<'r>>) {
        let (turns, mut rest) = (lock(&self.0), results);
        let (mut given, mut rounds) = (Vec::new(), Vec::new());
        while let Some(first) = rest.first() {
            let turn = turns.iter().find(|(ids, _)| ids.first() == first.call.id.as_ref() && ids.len() <= rest.len());
            let (own, later) = rest.split_at(turn.map_or(1, |(ids, _)| ids.len()));
            match turn {
                Some((_, said)) => rounds.push(Round { said: said.clone(), results: own.iter().collect() }),
                None => given.push(first),
            }
            rest = later;
        }
        (given, rounds)
    }
}
