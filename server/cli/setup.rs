use std::path::PathBuf;
use std::time::Duration;

use seed_engine::Engine;
use seed_protocol::{Error, Result};
use seed_settings::{BUILT_IN_ENGINE, PRESETS, Settings, Sources, save_choice, user_file};
use serde_json::{Value, json};

use crate::{Success, terminal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A preset, or a key of `backends`. Without it, Seed looks for keys and a running Ollama, and asks
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    /// The model. Without it, Seed lists the provider's and asks, or takes the preset's
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The provider's URL, where the preset's will not do
    #[arg(long)]
    url: Option<String>,
    /// The environment variable that holds the key, where the preset's will not do
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Option<String>,
    /// Print the provider's models, and change nothing
    #[arg(long)]
    list: bool,
}

const TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) async fn execute(config_file: Option<PathBuf>, arguments: &Arguments) -> Result<Success> {
    let file = config_file.map_or_else(user_file, Ok)?;
    let load = |flags: Value| {
        Sources { config_file: Some(file.clone()).filter(|file| file.exists()), flags, ..Sources::default() }.load_own()
    };
    let engine = Engine::default();
    let ollama_host = std::env::var("OLLAMA_HOST")
        .ok()
        .map(|host| if host.contains("://") { host } else { format!("http://{host}") });
    let provider = match &arguments.provider {
        Some(provider) => provider.clone(),
        None => {
            let settings = load(json!({"backends": {"ollama": {"url": ollama_host}}}))?;
            pick("provider", &available(&engine, &settings).await, None)?
        }
    };
    let mut backend = json!({});
    if let Some(url) = &arguments.url {
        backend["url"] = json!(url);
    } else if provider == "ollama"
        && let Some(host) = ollama_host
    {
        backend["url"] = json!(host);
    }
    if let Some(variable) = &arguments.api_key_env {
        backend["api_key_env"] = json!(variable);
    }
    let mut chosen = json!({"model_provider": provider, "model": null});
    // A name that is neither a preset nor a backend is a typo, unless it comes with a URL.
    if let Err(unknown) = load(Value::Null)?.choose(&provider) {
        if arguments.url.is_none() {
            return Err(unknown);
        }
        backend["type"] = "openai".into();
    }
    if backend != json!({}) {
        chosen["backends"] = json!({&provider: backend});
    }
    let settings = Settings { model: None, ..load(chosen.clone())? };
    let choice = settings.choose(&provider)?;
    if arguments.list {
        for model in engine.models(&choice, &settings, TIMEOUT).await? {
            terminal::print(&format!("{model}\n"))?;
        }
        return Ok(true);
    }
    let takes_model = !choice.config.is_built_in()
        && !choice.config.is_agent()
        && choice.config.kind != Some(seed_settings::BackendKind::Seed);
    chosen["model"] = match &arguments.model {
        None if takes_model && (terminal::is_interactive() || choice.config.model.is_none()) => {
            json!(pick("model", &engine.models(&choice, &settings, TIMEOUT).await?, choice.config.model.as_deref())?)
        }
        given => json!(given),
    };
    save_choice(&file, &chosen)?;
    let settings = load(Value::Null)?;
    let choice = settings.choose(&provider)?;
    terminal::note(&format!("Seed now uses {}. The setting is in {}.", choice.label(), file.display()));
    if choice.config.is_agent() {
        terminal::note("An agent runs only in projects where you have run `seed trust`.");
    }
    if let Err(error) = engine.connect(&choice, &settings).await {
        terminal::warn(&error.to_string());
    }
    Ok(true)
}

/// The providers that have a key in the environment, and Ollama if it is running. Only Ollama is contacted.
async fn available(engine: &Engine, settings: &Settings) -> Vec<String> {
    let has_key = |variable: &str| std::env::var_os(variable).is_some_and(|key| !key.is_empty());
    let mut found: Vec<String> = PRESETS
        .iter()
        .filter(|preset| preset.key_variable.is_some_and(has_key))
        .map(|preset| preset.name.into())
        .collect();
    if let Ok(ollama) = settings.choose("ollama")
        && engine.models(&ollama, settings, Duration::from_secs(2)).await.is_ok()
    {
        found.push("ollama".into());
    }
    if found.is_empty() {
        let variables: Vec<_> = PRESETS.iter().filter_map(|preset| preset.key_variable).collect();
        terminal::note(&format!("No Ollama is running, and none of these is set: {}.", variables.join(", ")));
        terminal::note(&format!("Without a model, Seed uses its built-in engine, `{BUILT_IN_ENGINE}`."));
    }
    found
}

/// Asks the user to choose. Without a terminal, takes the default or the only option, and otherwise fails.
fn pick(what: &str, options: &[String], default: Option<&str>) -> Result<String> {
    for (index, option) in options.iter().enumerate() {
        terminal::note(&format!("{:3}. {option}", index + 1));
    }
    let default = match (default, options) {
        (None, [only]) => Some(only.as_str()),
        _ => default,
    };
    let hint = default.map(|default| format!(" [{default}]")).unwrap_or_default();
    let answer = if terminal::is_interactive() {
        terminal::ask(&format!("Which {what}, by number or name?{hint}"))
    } else {
        String::new()
    };
    let chosen = match answer.parse::<usize>() {
        Ok(number) => options.get(number.wrapping_sub(1)).map(String::as_str),
        Err(_) if answer.is_empty() => default,
        Err(_) => Some(answer.as_str()),
    };
    chosen.map(String::from).ok_or_else(|| {
        Error::usage(format!("No {what} was chosen, so nothing was changed.")).hint(format!("Name one with --{what}."))
    })
}
