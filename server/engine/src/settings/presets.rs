//! The providers that need no more than a name and a key.

use std::num::NonZeroUsize;

use seed_backends::{BackendConfig, BackendKind};

#[derive(Debug, Clone, Copy)]
pub struct Preset {
    pub name: &'static str,
    pub kind: BackendKind,
    pub url: Option<&'static str>,
    pub key_variable: Option<&'static str>,
    pub model: Option<&'static str>,
    output_field: Option<&'static str>,
}

const HOSTED: Preset =
    Preset { name: "", kind: BackendKind::Openai, url: None, key_variable: None, model: None, output_field: None };

pub static PRESETS: &[Preset] = &[
    Preset { name: "rules", kind: BackendKind::Rules, ..HOSTED },
    Preset { name: "ollama", kind: BackendKind::Ollama, ..HOSTED },
];

impl Preset {
    pub(super) fn config(&self) -> BackendConfig {
        BackendConfig {
            kind: Some(self.kind),
            url: self.url.map(String::from),
            model: self.model.map(String::from),
            api_key_env: self.key_variable.map(String::from),
            max_context_tokens: self.key_variable.and(NonZeroUsize::new(32_000)),
            max_output_tokens_field: self.output_field.map(String::from),
            ..BackendConfig::default()
        }
    }
}
