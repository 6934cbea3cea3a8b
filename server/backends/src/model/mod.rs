//! Makes an ordinary model speak Seed: renders the skill's prompt, reads the reply, and works out the diffs and hashes.

mod answer;
mod apis;
mod stream;
mod view;

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use seed_protocol::{Error, Request, Response, Result};
use seed_workspace::Masked;
use serde_json::Value;

use self::apis::Api;
pub(crate) use self::apis::{Anthropic, Ollama, OpenAi};
use crate::http::{Endpoint, Fault};
use crate::work::Work;
use crate::{Backend, BackendKind, Call, Connection, Event};

pub(crate) struct ModelBackend {
    endpoint: Endpoint,
    api: &'static dyn Api,
    model: String,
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
        let prompt = view::prompt(&work)?;
        let mut body = self.api.body(config, &self.model, seed_skills::SYSTEM_PROMPT.trim(), &prompt);
        let estimate = |text: &str| seed_context::estimate_tokens(text) as u64;
        let prompt_tokens = estimate(seed_skills::SYSTEM_PROMPT) + estimate(&prompt);
        (call.events)(Event::Prompt(prompt));
        for (field, value) in config.body.iter().flatten() {
            match (&mut body[field], value) {
                (Value::Object(ours), Value::Object(theirs)) => ours.extend(theirs.clone()),
                (ours, theirs) => *ours = theirs.clone(),
            }
        }
        let reply = self.endpoint.with_retries(call, || self.complete(call, &body)).await?;
        (call.events)(Event::Reply(reply.text.clone()));
        (call.events)(Event::Tokens {
            input: reply.input_tokens.unwrap_or(prompt_tokens),
            output: reply.output_tokens.unwrap_or_else(|| estimate(&reply.text)),
        });
        answer::read(&work, &reply.text)
    }

    async fn complete(&self, call: Call<'_>, body: &Value) -> Result<stream::Completion, Fault> {
        let request = self.api.authorize(&self.endpoint, self.endpoint.post()?)?.json(body);
        stream::read(&self.endpoint, self.api, self.endpoint.send(request).await?, call).await
    }
}

impl Backend for ModelBackend {
    fn ask<'a>(&'a self, call: Call<'a>) -> BoxFuture<'a, Result<Response>> {
        self.answer(call).boxed()
    }
}

/// The models that a provider offers, which also shows that it is there and takes the key.
pub async fn list_models(connection: Connection) -> Result<Vec<String>> {
    let api: &dyn Api = match connection.config.kind(&connection.name)? {
        BackendKind::Openai => &OpenAi,
        BackendKind::Anthropic => &Anthropic,
        BackendKind::Ollama => &Ollama,
        BackendKind::Seed | BackendKind::Rules => return Ok(Vec::new()),
    };
    let endpoint = Endpoint::new(connection, api.default_url(), api.models_path())?;
    let listed = async {
        let response = endpoint.send(api.authorize(&endpoint, endpoint.get()?)?).await?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = endpoint.body(response).await?;
        let json: Value = serde_json::from_slice(&body).unwrap_or_default();
        let models = match json["data"].as_array().or(json["models"].as_array()) {
            Some(models) if status.is_success() => models,
            // Not every provider has a listing.
            _ if status == reqwest::StatusCode::NOT_FOUND || (status.is_success() && json.is_object()) => {
                return Ok(Vec::new());
            }
            _ => return Err(endpoint.rejected(status, &headers, &body)),
        };
        let names = models.iter().filter_map(|model| model["id"].as_str().or(model["name"].as_str()));
        Ok(names.map(|name| name.trim_start_matches("models/").trim_end_matches(":latest").to_owned()).collect())
    };
    listed.await.map_err(|fault: Fault| fault.error)
}
