//! The `seed` command line.

mod apply;
mod context;
mod debug_log;
mod doctor;
mod eval;
mod findings;
mod host;
mod log;
mod profile;
mod run;
mod schema;
mod selection;
mod serve;
mod setup;
mod skill;
mod terminal;
mod trust;
mod undo;
mod validate;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory as _, Parser, Subcommand};
use seed_engine::Engine;
use seed_protocol::{Error, Result};
use seed_settings::{Loaded, Sources};
use seed_workspace::Snapshot;
use serde_json::Value;

/// AI code actions for any LSP editor, where an edit is right or it is refused.
#[derive(Parser)]
#[command(name = "seed", version)]
struct Cli {
    /// More settings, which count as your own
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the language server
    Lsp {
        /// Talk over stdin and stdout, which is the only way
        #[arg(long)]
        stdio: bool,
    },
    /// Run one action on files, and print or apply the result
    Run(run::Arguments),
    /// Print the request that `run` would send, and send nothing
    Context(run::Arguments),
    /// Apply a Seed response, a diff, or a model's reply as pasted
    Apply(apply::Arguments),
    /// Take back the last change in this project
    Undo(undo::Arguments),
    /// List this project's jobs, or show one step by step
    Log(log::Arguments),
    /// Write, find, install and test skill packages
    #[command(subcommand)]
    Skill(skill::Command),
    /// Scan the project, and write the profile that requests carry
    Profile(profile::Arguments),
    /// Score the configured model on small tasks, judged by tests that it never sees
    Eval(eval::Arguments),
    /// Choose a model, and write it to your settings
    Setup(setup::Arguments),
    /// Check the settings, the key, the model, the sandbox and git, and say how to mend each
    Doctor,
    /// Offer the configured backend to other tools over HTTP
    Serve(serve::Arguments),
    /// Let this project run its tests, and its settings choose a backend
    Trust(trust::Arguments),
    /// Check requests, responses, skills, workflows or settings files
    Validate(validate::Arguments),
    /// Print a JSON Schema
    Schema(schema::Arguments),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// The flags that choose a model.
#[derive(clap::Args)]
struct ModelFlags {
    /// A preset, or a key of `backends`
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    /// The provider's model
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
}

impl ModelFlags {
    fn settings(&self) -> Value {
        serde_json::json!({"model_provider": self.provider, "model": self.model})
    }
}

/// Whether everything went through. What did not has already been reported.
type Success = bool;

/// Checking a change recurses through the code that it touches.
const STACK: usize = 32 << 20;

/// The project around the working folder.
struct Project {
    folder: PathBuf,
    root: PathBuf,
    loaded: Loaded,
    engine: Engine,
}

impl Project {
    fn open(config_file: Option<PathBuf>, flags: Value) -> Result<Self> {
        if seed_engine::recover_writes() {
            terminal::warn("An earlier write was interrupted, and its files are back as they were. Run that again.");
        }
        let folder = std::env::current_dir().map_err(|error| {
            Error::usage(format!("The working folder cannot be read: {error}."))
                .hint("Change to another.")
                .caused_by(error)
        })?;
        let root = seed_workspace::find_root(&folder, &folder);
        let loaded = Sources { config_file, flags, ..Sources::default() }.load(&root)?;
        Ok(Self { folder, root, loaded, engine: Engine::default() })
    }

    #[must_use]
    fn with_warnings(self) -> Self {
        self.loaded.notes.iter().chain(&self.loaded.skills().notes()).for_each(|note| terminal::warn(note));
        self
    }

    fn snapshot(&self) -> Result<Arc<Snapshot>> {
        self.engine.snapshot(self.root.clone(), std::collections::HashMap::new(), &self.loaded.settings)
    }
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_multi_thread().thread_stack_size(STACK).enable_all().build();
    runtime
        .map_err(|error| {
            Error::unavailable(format!("No thread can be started: {error}.")).hint("Try again.").caused_by(error)
        })?
        .block_on(work)
}

/// On Ctrl-C the work is dropped, which kills its child processes and removes its scratch folders.
fn until_stopped<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    block_on(async {
        let Ok(stopped) = seed_workspace::process::stop_signal() else { return work.await };
        tokio::select! {
            result = work => result,
            () = stopped => Err(Error::refused("Stopped. No file was changed.")),
        }
    })
}

fn execute(Cli { config, command }: Cli) -> Result<Success> {
    let project = |flags: Value| Project::open(config.clone(), flags);
    match command {
        Command::Lsp { .. } => {
            seed_language_server::serve(config).map(|code| code == ExitCode::SUCCESS).map_err(|error| {
                Error::unavailable(format!("The server cannot start: {error}.")).hint("Try again.").caused_by(error)
            })
        }
        Command::Run(arguments) => {
            let outcome = project(arguments.model.settings())
                .and_then(|project| until_stopped(run::execute(Arc::new(project.with_warnings()), &arguments)));
            outcome.or_else(|error| arguments.report(error))
        }
        Command::Context(arguments) => {
            context::execute(&project(arguments.model.settings())?.with_warnings(), &arguments)
        }
        Command::Apply(arguments) => apply::execute(&project(Value::Null)?.with_warnings(), &arguments),
        Command::Log(arguments) => log::execute(&project(Value::Null)?, &arguments),
        Command::Eval(arguments) => {
            until_stopped(eval::execute(&project(arguments.model.settings())?.with_warnings(), &arguments))
        }
        Command::Setup(arguments) => block_on(setup::execute(config, &arguments)),
        Command::Doctor => block_on(doctor::execute(project(Value::Null))),
        Command::Serve(arguments) => block_on(serve::execute(project(Value::Null)?.with_warnings(), &arguments)),
        Command::Undo(arguments) => undo::execute(&project(Value::Null)?, &arguments),
        Command::Trust(arguments) => until_stopped(trust::execute(&project(Value::Null)?, &arguments)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "seed", &mut script);
            terminal::print(&String::from_utf8_lossy(&script)).map(|()| true)
        }
        Command::Skill(command) => skill::execute(&project(command.flags())?, &command),
        Command::Profile(arguments) => profile::execute(&project(Value::Null)?, &arguments),
        Command::Validate(arguments) => validate::execute(
            project(Value::Null).map(|project| project.loaded).unwrap_or_default().skills(),
            &arguments,
        ),
        Command::Schema(arguments) => schema::execute(&arguments),
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    debug_log::start();
    let worker = std::thread::Builder::new().stack_size(STACK).spawn(|| execute(cli));
    match worker.map(std::thread::JoinHandle::join) {
        Ok(Ok(Ok(true))) => ExitCode::SUCCESS,
        Ok(Ok(Err(error))) => {
            tracing::error!(error = &error as &dyn std::error::Error, kind = ?error.kind);
            terminal::error(&error.to_string());
            ExitCode::from(if error.is_usage() { 2 } else { 1 })
        }
        _ => ExitCode::FAILURE,
    }
}
