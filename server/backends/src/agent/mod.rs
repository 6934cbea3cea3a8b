//! A coding agent as a backend. It works in a copy of the project, and what it changes there is its answer.

mod dialect;

use std::path::Path;

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use seed_protocol::{Error, Response, Result, limits};
use seed_workspace::process::{self, Exit, Patience};
use seed_workspace::scratch::{self, Scratch};
use seed_workspace::{AgentCopy, redact};
use tokio::process::Command;

pub use self::dialect::Dialect;
use crate::work::Work;
use crate::{Backend, Call, Connection, Event, Turn, answer, prompt};

const PROMPT_FILE: &str = "{prompt_file}";
const MODEL: &str = "{model}";
/// These would lead the agent, or its git, back to the real project.
const LEADING_BACK: [&str; 5] = ["OLDPWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

pub(crate) struct Agent {
    connection: Connection,
    program: String,
    arguments: Vec<String>,
}

impl Agent {
    pub(crate) fn new(connection: Connection) -> Result<Self> {
        let Connection { name, config, .. } = &connection;
        let Some([program, arguments @ ..]) = config.command.as_deref() else {
            return Err(Error::usage(format!("The agent `{name}` has no `command`. List the command's words.")));
        };
        let (program, mut arguments) = (program.clone(), arguments.to_vec());
        match (&config.model, arguments.iter().any(|word| word.contains(MODEL))) {
            (None, true) => {
                return Err(Error::usage(format!("The command of `{name}` has {MODEL} in it. Set `model`.")));
            }
            // The three presets all take this flag, and a last `-` stands for stdin.
            (Some(_), false) if config.dialect.is_some() => {
                let end = arguments.len() - usize::from(arguments.last().is_some_and(|word| word == "-"));
                arguments.splice(end..end, ["--model".into(), MODEL.into()]);
            }
            _ => {}
        }
        Ok(Self { connection, program, arguments })
    }

    fn command(&self, root: &Path, folder: &Path, prompt_file: &Path, output_file: &Path) -> Result<Command> {
        let Connection { name, config, key, .. } = &self.connection;
        let missing = || {
            Error::unavailable(format!(
                "`{}` is not on PATH. Install it, or set `backends.{name}.command`.",
                self.program
            ))
        };
        let mut command =
            Command::new(process::find_program(&self.program, &process::search_path(), root).ok_or_else(missing)?);
        let places = [(PROMPT_FILE, prompt_file), ("{output_file}", output_file), ("{folder}", folder)];
        let filled = |word: &String| {
            let word = word.replace(MODEL, config.model.as_deref().unwrap_or_default());
            places.iter().fold(word, |word, (name, path)| word.replace(name, &path.to_string_lossy()))
        };
        command.args(self.arguments.iter().map(filled)).current_dir(folder).env("PWD", folder);
        command.envs(config.api_key_env.iter().zip(key).map(|(variable, key)| (variable, &key.0)));
        LEADING_BACK.iter().for_each(|variable| _ = command.env_remove(variable));
        Ok(command)
    }

    async fn answer(&self, call: Call<'_>) -> Result<Response> {
        let Connection { name, config, timeout, .. } = &self.connection;
        let (work, scratch, root) =
            (Work::of(call.request, call.files)?, Scratch::new()?, call.files.snapshot().root());
        let (prompt_file, output_file) = (scratch.path().join("task.md"), scratch.path().join("output.json"));
        let folder = scratch.folder("project")?;
        let command = self.command(root, &folder, &prompt_file, &output_file)?;
        (call.events)(Event::Working("copying the project".into()));
        let copy = AgentCopy::fill(folder, call.files)?;
        let [real, copied] =
            [root, copy.folder()].map(|folder| format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR));
        // A skill's own prompt may name files by their real paths.
        let task = prompt::for_agent(&work)?.replace(&real, &copied);
        std::fs::write(&prompt_file, &task).map_err(scratch::failed)?;
        (call.events)(Event::Prompt(task.clone()));

        let dialect = config.dialect.unwrap_or_default();
        let keys: Vec<_> = self.connection.key.iter().map(|key| key.0.clone()).collect();
        let on_output = |printed: &str| {
            let words = dialect.progress(printed).map(|words| redact(&words.replace(&copied, ""), &keys));
            words.into_iter().for_each(|words| (call.events)(Event::Working(seed_edit::words::excerpt(&words))));
        };
        let input = if self.arguments.iter().any(|word| word.contains(PROMPT_FILE)) { "" } else { &task };
        let ended = process::run(command, input, Patience::OfSilence(*timeout), &on_output).await;
        let ended = ended.map_err(|error| {
            Error::unavailable(format!("`{}` cannot start: {error}. Check the command.", self.program))
        })?;
        let report = match ended.exit {
            Exit::TimedOut => {
                let seconds = timeout.as_secs_f32();
                Err(Error::unavailable(format!(
                    "`{name}` said nothing for {seconds} s, and was stopped. Check it, or raise `timeout_seconds`."
                )))
            }
            Exit::Flooded => Err(limits::REPLY.exceeded(format!("The output of `{name}`"))),
            _ => dialect.report(&ended, &output_file).map_err(|cause| {
                let cause: String =
                    redact(&cause, &keys).split_whitespace().collect::<Vec<_>>().join(" ").chars().take(300).collect();
                Error::unavailable(format!(
                    "`{name}` failed: {}. Run `{}` in a terminal to check its login and settings.",
                    cause.trim_end_matches('.'),
                    self.program
                ))
            }),
        };
        (call.events)(Event::Reply(report.as_ref().map_or_else(|_| ended.output(), |report| report.text.clone())));
        let report = report?;
        report.tokens.into_iter().for_each(|(input, output)| (call.events)(Event::Tokens { input, output }));
        if work.is_edit() {
            return answer::of_change(&work, &copy.change()?);
        }
        limits::REPLY.check("The reply", report.text.len())?;
        answer::read(&work, &report.text.replace(&copied, ""))
    }
}

impl Backend for Agent {
    fn ask<'a>(&'a self, call: Call<'a>) -> BoxFuture<'a, Result<Turn>> {
        self.answer(call).map(|response| response.map(Turn::Answer)).boxed()
    }
}
