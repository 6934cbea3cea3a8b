//! Makes an ordinary model speak Seed: renders the skill's prompt, reads the reply, and works out the diffs and hashes.

mod answer;
mod apis;
mod stream;
mod view;

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use seed_context::testing::TestPlan;
use seed_context::{Scope, Selection};
use seed_edit::Files as _;
use seed_protocol::{Error, Intent, Request, Response, Result};
use seed_workspace::Masked;
use serde_json::Value;

use self::apis::Api;
pub(crate) use self::apis::{Anthropic, Ollama, OpenAi};
use crate::http::{Endpoint, Fault};
use crate::{Backend, Call, Connection};

pub(crate) struct ModelBackend {
    endpoint: Endpoint,
    api: &'static dyn Api,
    model: String,
}

/// A request, read back into the code that it is about.
pub(crate) struct Work<'a> {
    pub(crate) request: &'a Request,
    pub(crate) files: &'a Masked,
    pub(crate) scope: Scope,
    pub(crate) tests: Option<TestPlan>,
}

impl<'a> Work<'a> {
    pub(crate) fn of(request: &'a Request, files: &'a Masked) -> Result<Self> {
        let context = &request.context_scope;
        let target = context.file_paths.first();
        let file = files
            .read(&files.locate(target)?)?
            .ok_or_else(|| Error::at("/context_scope/file_paths/0", format!("{target} does not exist.")))?;
        let mut spans = context
            .line_ranges
            .iter()
            .filter(|range| range.file_path.as_ref().is_none_or(|path| path == target))
            .map(|range| range.span);
        let scope = match (spans.next(), &request.target_function) {
            (Some(span), _) if span.end() > file.lines().len() => {
                return Err(Error::at(
                    "/context_scope/line_ranges/0/end",
                    format!("{} has only {} lines.", file.name, file.lines().len()),
                ));
            }
            (Some(span), name) => Scope::of(&file, file.lines().bytes_of(span), name.as_deref()),
            (None, name) => Scope::find(
                &file,
                &name.clone().map_or(Selection::WholeFile, Selection::Function),
                request.intent_type,
            )?,
        };
        let wants_tests = request.intent_type == Intent::TestGeneration;
        let tests = wants_tests
            .then(|| TestPlan::for_scope(files.snapshot(), &scope, context.test_file.as_ref()))
            .transpose()?;
        Ok(Self { request, files, scope, tests })
    }
}

/// What a model is shown for a request, after the system prompt.
pub fn prompt_for(request: &Request, files: &Masked) -> Result<String> {
    view::prompt(&Work::of(request, files)?)
}

impl ModelBackend {
    pub(crate) fn new(connection: Connection, api: &'static dyn Api) -> Result<Self> {
        let name = &connection.name;
        let missing = || Error::usage(format!("The backend `{name}` has no model. Set `model`, or run `seed setup`."));
        let model = connection.config.model.clone().ok_or_else(missing)?;
        Ok(Self { endpoint: Endpoint::new(connection, api.default_url(), api.path())?, api, model })
    }

    async fn answer(&self, call: Call<'_>) -> Result<Response> {
        let work = Work::of(call.request, call.files)?;
        let config = &self.endpoint.connection.config;
        let mut body = self.api.body(config, &self.model, seed_skills::SYSTEM_PROMPT.trim(), &view::prompt(&work)?);
        for (field, value) in config.body.iter().flatten() {
            match (&mut body[field], value) {
                (Value::Object(ours), Value::Object(theirs)) => ours.extend(theirs.clone()),
                (ours, theirs) => *ours = theirs.clone(),
            }
        }
        let reply = self.endpoint.with_retries(call, || self.complete(call, &body)).await?;
        answer::read(&work, &reply)
    }

    async fn complete(&self, call: Call<'_>, body: &Value) -> Result<String, Fault> {
        let request = self.api.authorize(&self.endpoint, self.endpoint.post()?)?.json(body);
        stream::read(&self.endpoint, self.api, self.endpoint.send(request).await?, call).await
    }
}

impl Backend for ModelBackend {
    fn ask<'a>(&'a self, call: Call<'a>) -> BoxFuture<'a, Result<Response>> {
        self.answer(call).boxed()
    }
}
