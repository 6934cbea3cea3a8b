//! A Seed backend over HTTP. It keeps no state, so any number can stand behind a load balancer.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request as HttpRequest, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse as _, Response as HttpResponse};
use axum::routing::{get, post};
use axum::{Json, Router};
use seed_engine::Caller;
use seed_protocol::{Error, ErrorCode, Request, Result, VERSION_HEADER, Version, limits};
use serde_json::{Value, json};
use subtle::ConstantTimeEq as _;
use tokio::sync::Semaphore;

use crate::project::Project;
use crate::{Success, terminal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Any address but loopback needs a key. Port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7333")]
    listen: String,
    /// The environment variable with the key that clients must send. The default is SEED_SERVE_KEY, if it is set
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Option<String>,
}

/// Requests that are being read or worked on. Each may hold a body of the largest size.
const MAX_ACTIVE: usize = 32;
/// Requests that are active or waiting. Any more are told to retry later.
const MAX_ADMITTED: usize = 1024;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

struct Service {
    project: Project,
    key: Option<String>,
    admitted: Semaphore,
    active: Semaphore,
}

pub(crate) async fn execute(project: Project, arguments: &Arguments) -> Result<Success> {
    let variable = arguments.api_key_env.as_deref().unwrap_or("SEED_SERVE_KEY");
    let key = std::env::var(variable).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
    let unusable = |error: std::io::Error| {
        Error::usage(format!("Seed cannot listen on {}: {error}.", arguments.listen))
            .hint("Choose another --listen.")
            .caused_by(error)
    };
    let addresses: Vec<SocketAddr> = tokio::net::lookup_host(&arguments.listen).await.map_err(unusable)?.collect();
    if key.is_none() && (arguments.api_key_env.is_some() || addresses.iter().any(|address| !address.ip().is_loopback()))
    {
        return Err(Error::usage(format!("Serving on {} needs a key, and {variable} is not set.", arguments.listen))
            .hint("Set it."));
    }
    // Bad settings should stop the server now, and not fail each request.
    for skill in seed_skills::built_in().iter() {
        project.loaded.route(&skill.names())?;
    }
    // On this signal the server finishes the requests it has, and takes no new ones.
    let stopped = seed_workspace::process::stop_signal().map_err(unusable)?;
    let listener = tokio::net::TcpListener::bind(&addresses[..]).await.map_err(unusable)?;
    terminal::print(&format!("http://{}/v1/seed\n", listener.local_addr().map_err(unusable)?))?;
    let service =
        Arc::new(Service { project, key, admitted: Semaphore::new(MAX_ADMITTED), active: Semaphore::new(MAX_ACTIVE) });
    let health = get(async || Json(json!({"status": "ok"})));
    let routes =
        Router::new().route("/v1/seed", post(handle)).route("/health", health.clone()).route("/healthz", health);
    axum::serve(listener, routes.with_state(service)).with_graceful_shutdown(stopped).await.map_err(unusable)?;
    Ok(true)
}

async fn handle(State(service): State<Arc<Service>>, request: HttpRequest) -> HttpResponse {
    let (status, body) = match service.answer(request).await {
        Ok(response) => (StatusCode::OK, response),
        Err((status, error)) => (status, json!(error)),
    };
    (status, [(VERSION_HEADER, Version::OURS)], Json(body)).into_response()
}

impl Service {
    fn admit(&self, headers: &HeaderMap) -> Result<(), (StatusCode, Error)> {
        let text = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        if headers.contains_key(header::ORIGIN) {
            let error = Error::invalid("Web pages may not use this backend.").hint("Call it from a program.");
            return Err((StatusCode::FORBIDDEN, error));
        }
        if let Some(key) = &self.key {
            let given = text("x-api-key").unwrap_or_default();
            if !bool::from(key.as_bytes().ct_eq(given.as_bytes())) {
                let error = Error::invalid("The key is missing or wrong.")
                    .hint("Send it in `x-api-key`, by setting `api_key_env`.");
                return Err((StatusCode::UNAUTHORIZED, error));
            }
        } else if !text("host").is_some_and(is_loopback) {
            // A web page can point its own domain at loopback (DNS rebinding). Only `Host` gives that away.
            let error = Error::invalid("With no key, this backend answers only to localhost.").hint("Use that name.");
            return Err((StatusCode::FORBIDDEN, error));
        }
        Ok(())
    }

    async fn answer(&self, http: HttpRequest) -> Result<Value, (StatusCode, Error)> {
        self.admit(http.headers())?;
        let busy = |_| {
            let mut error = Error::unavailable("This backend has too much work.").hint("Try again shortly.");
            error.recovery_suggestion.retry_after_seconds = Some(2.0);
            with_status(error)
        };
        let _place = self.admitted.try_acquire().map_err(busy)?;
        let _turn = self.active.acquire().await;
        let version = Version::of_peer(http.headers().get(VERSION_HEADER).map(|value| value.to_str().unwrap_or("?")))
            .map_err(with_status)?;
        let reading = axum::body::to_bytes(http.into_body(), limits::MESSAGE.bytes());
        let slow = |_| {
            (StatusCode::REQUEST_TIMEOUT, Error::invalid("The request's body did not arrive.").hint("Send it again."))
        };
        let body = tokio::time::timeout(BODY_TIMEOUT, reading).await.map_err(slow)?;
        let body = body.map_err(|_| (StatusCode::PAYLOAD_TOO_LARGE, limits::MESSAGE.exceeded("The request")))?;
        let json: Value = serde_json::from_slice(&body)
            .map_err(|error| with_status(Error::at("", format!("this is not JSON: {error}.")).caused_by(error)))?;
        let mut request = Request::from_json(&json).map_err(with_status)?;
        request.output_format = request.output_format.or(Some(version.nearest_format(request.format())));
        let caller = if self.key.is_some() { Caller::KeyHolder } else { Caller::Anyone };
        self.project
            .engine
            .answer(&request, &self.project.loaded, &self.project.root, caller)
            .await
            .map_err(with_status)
    }
}

fn is_loopback(host: &str) -> bool {
    let Ok(url) = url::Url::parse(&format!("http://{host}")) else { return false };
    match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(url::Host::Domain("localhost")),
    }
}

fn with_status(error: Error) -> (StatusCode, Error) {
    let status = match error.code() {
        ErrorCode::InvalidRequest | ErrorCode::UnknownIntentType => StatusCode::BAD_REQUEST,
        ErrorCode::ContextOverflow | ErrorCode::ValidationFailed => StatusCode::UNPROCESSABLE_ENTITY,
        ErrorCode::StaleContext => StatusCode::CONFLICT,
        ErrorCode::ToolUnavailable => StatusCode::SERVICE_UNAVAILABLE,
    };
    (status, error)
}
