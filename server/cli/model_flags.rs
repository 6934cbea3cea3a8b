use serde_json::Value;

/// The flags that choose a model.
#[derive(clap::Args)]
pub(crate) struct ModelFlags {
    /// A preset, or a key of `backends`
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    /// The provider's model
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
}

impl ModelFlags {
    pub(crate) fn settings(&self) -> Value {
        serde_json::json!({"model_provider": self.provider, "model": self.model})
    }
}
