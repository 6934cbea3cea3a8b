//! A backend that speaks Seed over HTTP.

use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use seed_protocol::{Answer, Error, ErrorCode, OutputFormat, Request, Result, VERSION_HEADER, Version};
use serde_json::Value;

use crate::http::{Endpoint, Fault, error_in};
use crate::{Backend, Call, Connection, Turn};

pub(crate) struct SeedBackend {
    endpoint: Endpoint,
    /// A peer's version is known only from its answers.
    is_old: AtomicBool,
}

impl SeedBackend {
    pub(crate) fn new(connection: Connection) -> Result<Self> {
        Ok(Self { endpoint: Endpoint::new(connection, None, &[])?, is_old: AtomicBool::new(false) })
    }

    async fn exchange(&self, request: &Request) -> Result<Turn, Fault> {
        let (endpoint, name) = (&self.endpoint, &self.endpoint.connection.name);
        let post =
            endpoint.with_key(endpoint.post()?, "x-api-key", "")?.header(VERSION_HEADER, Version::OURS).json(request);
        let response = endpoint.send(post).await?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = endpoint.body(response).await?;
        let version = Version::of_peer(headers.get(VERSION_HEADER).map(|value| value.to_str().unwrap_or("?")));
        let version = version
            .map_err(|error| Error::unavailable(format!("`{name}` cannot be used. {error}")).caused_by(error))?;
        self.is_old.store(version == Version::V2_0, Ordering::Relaxed);
        let mut json: Value = serde_json::from_slice(&body).unwrap_or_default();
        // An error counts under any status, and one with no suggestion is still an error.
        if json.get("error_code").is_some() {
            if let Some(key) = &endpoint.connection.key {
                json = serde_json::from_str(&json.to_string().replace(&key.0, "[key]")).unwrap_or(json);
            }
            json["recovery_suggestion"] =
                Some(json["recovery_suggestion"].take()).filter(Value::is_object).unwrap_or(serde_json::json!({}));
        } else if !status.is_success() || !json.is_object() || error_in(&json).is_some() {
            return Err(endpoint.rejected(status, &headers, &body));
        }
        match Answer::from_json(&json) {
            Ok(Answer::Success(response)) => Ok(Turn::Answer(response)),
            Ok(Answer::ToolCalls(asked)) => Ok(Turn::Calls(asked.tool_calls.to_vec())),
            Ok(Answer::Error(error)) => {
                let may_pass = error.code() == ErrorCode::ToolUnavailable
                    && error.recovery_suggestion.retry_after_seconds.is_some();
                let code = error.code().name();
                let said = error.to_string();
                let reason =
                    if said.is_empty() { "It gave no reason; check its log".into() } else { endpoint.quoted(&said) };
                Err(Fault { error: error.reworded(format!("`{name}` answered {code}: {reason}.")), may_pass })
            }
            Err(error) => Err(Error::malformed(format!(
                "The answer from `{name}` is not valid Seed. {}.",
                endpoint.quoted(&error.to_string())
            ))
            .into()),
        }
    }

    async fn answer(&self, call: Call<'_>) -> Result<Turn> {
        let first = self.endpoint.with_retries(call, || self.exchange(call.request)).await;
        let is_refused = first
            .as_ref()
            .is_err_and(|error| matches!(error.code(), ErrorCode::InvalidRequest | ErrorCode::ValidationFailed));
        if !(is_refused && self.is_old.load(Ordering::Relaxed) && call.request.format() == OutputFormat::JsonSchema) {
            return first;
        }
        let request = Request {
            output_format: Some(Version::V2_0.nearest_format(call.request.format())),
            ..call.request.clone()
        };
        self.endpoint.with_retries(call, || self.exchange(&request)).await
    }
}

impl Backend for SeedBackend {
    fn ask<'a>(&'a self, call: Call<'a>) -> BoxFuture<'a, Result<Turn>> {
        self.answer(call).boxed()
    }
}
