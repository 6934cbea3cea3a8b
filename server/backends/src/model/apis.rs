//! What differs between the three model APIs.

use std::num::NonZeroUsize;

use reqwest::RequestBuilder;
use seed_protocol::Result;
use serde_json::{Value, json};

use crate::BackendConfig;
use crate::http::Endpoint;

/// What one event of a stream, or one whole answer, adds.
#[derive(Default)]
pub(crate) struct Delta<'a> {
    pub(super) text: Vec<&'a str>,
    /// Only its size matters.
    pub(super) reasoning: Option<&'a str>,
    pub(super) finish: Option<&'a str>,
    pub(super) input_tokens: Option<u64>,
    pub(super) output_tokens: Option<u64>,
}

pub(crate) trait Api: Send + Sync {
    fn default_url(&self) -> Option<&'static str>;
    fn path(&self) -> &'static [&'static str];
    fn models_path(&self) -> &'static [&'static str];
    fn body(&self, config: &BackendConfig, model: &str, system: &str, prompt: &str) -> Value;
    fn delta<'a>(&self, event: &'a Value) -> Delta<'a>;

    fn authorize(&self, endpoint: &Endpoint, request: RequestBuilder) -> Result<RequestBuilder> {
        endpoint.with_key(request, "authorization", "Bearer ")
    }
}

pub(crate) struct OpenAi;
pub(crate) struct Anthropic;
pub(crate) struct Ollama;

fn messages(system: &str, prompt: &str) -> Value {
    json!([{"role": "system", "content": system}, {"role": "user", "content": prompt}])
}

impl Api for OpenAi {
    fn default_url(&self) -> Option<&'static str> {
        None
    }

    fn path(&self) -> &'static [&'static str] {
        &["chat", "completions"]
    }

    fn models_path(&self) -> &'static [&'static str] {
        &["models"]
    }

    // No temperature is sent, since reasoning models refuse one.
    fn body(&self, config: &BackendConfig, model: &str, system: &str, prompt: &str) -> Value {
        let mut body = json!({"model": model, "messages": messages(system, prompt), "stream": true});
        body["stream_options"] = json!({"include_usage": true});
        if let Some(tokens) = config.max_output_tokens {
            body[config.max_output_tokens_field.as_deref().unwrap_or("max_tokens")] = tokens.get().into();
        }
        body
    }

    fn delta<'a>(&self, event: &'a Value) -> Delta<'a> {
        let choice = &event["choices"][0];
        let part = choice.get("delta").unwrap_or(&choice["message"]);
        let refusal = part["refusal"].as_str().filter(|words| !words.is_empty()).map(|_| "refusal");
        Delta {
            text: part["content"].as_str().into_iter().collect(),
            reasoning: part["reasoning_content"].as_str().or(part["reasoning"].as_str()),
            finish: refusal.or(choice["finish_reason"].as_str()),
            input_tokens: event["usage"]["prompt_tokens"].as_u64(),
            output_tokens: event["usage"]["completion_tokens"].as_u64(),
        }
    }
}

impl Api for Anthropic {
    fn default_url(&self) -> Option<&'static str> {
        None
    }

    fn path(&self) -> &'static [&'static str] {
        &["v1", "messages"]
    }

    fn models_path(&self) -> &'static [&'static str] {
        &["v1", "models"]
    }

    fn body(&self, config: &BackendConfig, model: &str, system: &str, prompt: &str) -> Value {
        let tokens = config.max_output_tokens.map_or(8192, NonZeroUsize::get);
        json!({"model": model, "system": system, "messages": [{"role": "user", "content": prompt}], "max_tokens": tokens, "stream": true})
    }

    fn delta<'a>(&self, event: &'a Value) -> Delta<'a> {
        let blocks =
            event["content"].as_array().into_iter().flatten().chain([&event["content_block"], &event["delta"]]);
        Delta {
            text: blocks.filter_map(|block| block["text"].as_str()).collect(),
            reasoning: event["delta"]["thinking"].as_str(),
            finish: event["delta"]["stop_reason"].as_str().or(event["stop_reason"].as_str()),
            input_tokens: event.get("message").unwrap_or(event)["usage"]["input_tokens"].as_u64(),
            output_tokens: event["usage"]["output_tokens"].as_u64(),
        }
    }

    fn authorize(&self, endpoint: &Endpoint, request: RequestBuilder) -> Result<RequestBuilder> {
        endpoint.with_key(request.header("anthropic-version", "2023-06-01"), "x-api-key", "")
    }
}

impl Api for Ollama {
    fn default_url(&self) -> Option<&'static str> {
        Some("http://127.0.0.1:11434")
    }

    fn path(&self) -> &'static [&'static str] {
        &["api", "chat"]
    }

    fn models_path(&self) -> &'static [&'static str] {
        &["api", "tags"]
    }

    // Left to itself, Ollama drops the start of a long prompt without a word, and penalises the repetition that code is.
    fn body(&self, config: &BackendConfig, model: &str, system: &str, prompt: &str) -> Value {
        let output = config.max_output_tokens.map_or(4096, NonZeroUsize::get);
        let context = config.max_context_tokens.map_or(8192, NonZeroUsize::get).saturating_add(output);
        let options = json!({"num_ctx": context, "num_predict": output, "temperature": 0, "repeat_penalty": 1});
        json!({"model": model, "messages": messages(system, prompt), "stream": true, "truncate": false, "shift": false, "options": options})
    }

    fn delta<'a>(&self, event: &'a Value) -> Delta<'a> {
        Delta {
            text: event["message"]["content"].as_str().into_iter().collect(),
            reasoning: event["message"]["thinking"].as_str(),
            finish: event["done_reason"].as_str(),
            input_tokens: event["prompt_eval_count"].as_u64(),
            output_tokens: event["eval_count"].as_u64(),
        }
    }
}
