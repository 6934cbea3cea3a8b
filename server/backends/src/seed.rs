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
    /// Whether the peer's last answer was in Seed 2.0. Its version is not known until it answers.
    speaks_v2_0: AtomicBool,
}

impl SeedBackend {
    pub(crate) fn new(connection: Connection) -> Result<Self> {
        Ok(Self { endpoint: Endpoint::new(connection, None, &[])?, speaks_v2_0: AtomicBool::new(false) })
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
        self.speaks_v2_0.store(version == Version::V2_0, Ordering::Relaxed);
        let mut json: Value = serde_json::from_slice(&body).unwrap_or_default();
        // A Seed error is valid under any HTTP status, and without a recovery suggestion.
        if json.get("error_code").is_some() {
            if let Some(key) = &endpoint.connection.key {
                json = serde_json::from_str(&json.to_string().replace(&key.0, "[key]")).unwrap_or(json);
            }
            if !json["recovery_suggestion"].is_object() {
                json["recovery_suggestion"] = serde_json::json!({});
            }
        } else if !status.is_success() || !json.is_object() || error_in(&json).is_some() {
            return Err(endpoint.rejected(status, &headers, &body));
        }
        match Answer::from_json(&json) {
            Ok(Answer::Success(response)) => Ok(Turn::Answer(response)),
            Ok(Answer::ToolCalls(asked)) => Ok(Turn::Calls(asked.tool_calls.to_vec())),
            Ok(Answer::Error(error)) => {
                let is_transient = error.code() == ErrorCode::ToolUnavailable
                    && error.recovery_suggestion.retry_after_seconds.is_some();
                let code = error.code().name();
                let said = error.to_string();
                let reason =
                    if said.is_empty() { "It gave no reason; check its log".into() } else { endpoint.quoted(&said) };
                Err(Fault { error: error.reworded(format!("`{name}` answered {code}: {reason}.")), is_transient })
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
        if !(is_refused
            && self.speaks_v2_0.load(Ordering::Relaxed)
            && call.request.format() == OutputFormat::JsonSchema)
        {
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
