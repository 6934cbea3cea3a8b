//! One action, from a snapshot to an outcome.
//!
//! ```text
//! Gather ──▶ Ask ──▶ Check ──▶ Done
//!    │        │ ▲       │
//!    ▼        ▼ └repair─┘
//!    └──▶ Split ──▶ a job for each part ──▶ Done
//! ```

mod check;
mod gather;
mod parts;
mod served;

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use seed_backends::{Backend, Call};
use seed_context::{Scope, Selection};
use seed_edit::Files as _;
use seed_protocol::{Diagnostic, Error, ErrorCode, Intent, OutputFormat, Request, Response, Result};
use seed_skills::Skill;
use seed_workspace::{Masked, Snapshot};

pub use self::check::check_pasted;
use crate::settings::{Loaded, Settings};
use crate::{Choice, Engine, Finished};

/// What the user asked for.
#[derive(Debug, Clone)]
pub struct Task {
    pub path: PathBuf,
    pub selection: Selection,
    pub intent: Option<Intent>,
    pub skill: Option<String>,
    pub instruction: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub output_format: Option<OutputFormat>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Asking { backend: String },
    Backend(seed_backends::Event),
    Checking,
    Repairing { reason: String },
    Splitting { parts: usize },
    FallingBack { reason: String },
}

impl std::fmt::Display for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Asking { backend } => write!(f, "asking {backend}"),
            Self::Backend(seed_backends::Event::Receiving { bytes }) => {
                write!(f, "receiving, about {} tokens", bytes.div_ceil(4))
            }
            Self::Backend(seed_backends::Event::Retrying { after, .. }) => {
                write!(f, "trying again in {:.1} s", after.as_secs_f32())
            }
            Self::Checking => f.write_str("checking"),
            Self::Repairing { reason } => write!(f, "asking again. {reason}"),
            Self::Splitting { parts } => write!(f, "working in {parts} parts"),
            Self::FallingBack { .. } => f.write_str("the backend is unavailable"),
        }
    }
}

type Events<'a> = &'a (dyn Fn(Event) + Send + Sync);

#[derive(Clone)]
pub struct Job {
    pub task: Task,
    pub scope: Scope,
    pub skill: &'static Skill,
    pub intent: Intent,
    /// The backend, and then its fallbacks.
    pub route: Vec<Choice>,
    pub settings: Arc<Settings>,
    pub snapshot: Arc<Snapshot>,
    /// The request that another tool sent, where this job answers one.
    served: Option<Arc<Request>>,
}

/// One backend, while a job is using it.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    engine: &'a Engine,
    choice: &'a Choice,
    backend: &'a dyn Backend,
    events: Events<'a>,
    splits_left: u8,
}

enum Step {
    Gather,
    Ask(Request),
    Check(Request, Response),
    Recover(Option<Request>, Error),
    Split(Vec<Job>),
    Done(Finished),
}

impl Job {
    pub fn new(task: Task, loaded: &Loaded, snapshot: Arc<Snapshot>) -> Result<Self> {
        // An instruction asks for one change, and not for a general clean-up.
        let is_edit = task.instruction.is_some() && task.intent.is_none_or(|intent| intent == Intent::CodeRefactor);
        let skill = seed_skills::find(task.skill.as_deref().or(is_edit.then_some("edit")), task.intent)?;
        let intent = task.intent.unwrap_or(*skill.intent_types.first());
        if let Some(format) = task
            .output_format
            .filter(|format| !skill.output_formats.contains(format) && *format != OutputFormat::MarkdownReport)
        {
            return Err(Error::usage(format!(
                "`{}` cannot give `{format}`. Ask for `{}`.",
                skill.name,
                skill.output_formats.first()
            )));
        }
        let path = snapshot.locate(&task.path)?;
        let file = snapshot
            .read(&path)?
            .ok_or_else(|| Error::usage(format!("{} does not exist. Check the path.", snapshot.name(&path))))?;
        let scope = Scope::find(&file, &task.selection, intent)?;
        Ok(Self {
            route: loaded.route(skill)?,
            task,
            scope,
            skill,
            intent,
            settings: Arc::new(loaded.settings.clone()),
            snapshot,
            served: None,
        })
    }

    /// Such as "Refactor `total`".
    pub fn title(&self) -> String {
        self.title_for(&self.scope.label())
    }

    pub fn title_for(&self, subject: &str) -> String {
        match self.skill.title.as_deref() {
            Some(title) if self.skill.name == "extract" => format!("{title} from {subject}"),
            title => format!("{} {subject}", title.map_or_else(|| self.skill.action(), String::from)),
        }
    }

    /// What to say when the job ends with no change.
    pub fn nothing_to_do(&self) -> String {
        let verb = match self.intent {
            Intent::DocGeneration => "document",
            Intent::TestGeneration => "test",
            _ if self.task.instruction.is_some() || !self.task.diagnostics.is_empty() && self.skill.title.is_none() => {
                "change"
            }
            _ => "improve",
        };
        format!("Nothing to {verb} in {}", self.scope.label())
    }

    pub fn leaves_the_process(&self) -> bool {
        !self.route[0].config.is_built_in()
    }

    /// Tries each backend of the route, until one is available.
    pub async fn run(&self, engine: &Engine, events: Events<'_>) -> Result<Finished> {
        let mut first_failure: Option<Error> = None;
        for choice in &self.route {
            let attempt = async {
                let backend = engine.connect(choice, &self.settings).await?;
                self.run_with(Attempt { engine, choice, backend: &*backend, events, splits_left: 3 }).await
            };
            match attempt.await {
                Ok(finished) if first_failure.is_some() => {
                    return Ok(Finished {
                        maker: format!("{}, as a fallback for {}", finished.maker, self.route[0].name),
                        ..finished
                    });
                }
                Err(error) if error.error_code == ErrorCode::ToolUnavailable => {
                    engine.forget_key(choice).await;
                    events(Event::FallingBack { reason: error.message.clone() });
                    first_failure.get_or_insert(error);
                }
                other => return other,
            }
        }
        Err(first_failure.unwrap_or_else(|| Error::usage("No backend is set. Run `seed setup`.")))
    }

    fn run_with<'a>(&'a self, attempt: Attempt<'a>) -> BoxFuture<'a, Result<Finished>> {
        let Attempt { engine, choice, backend, events, .. } = attempt;
        let files = self.files_for(choice);
        // The built-in engine would only give the same answer again.
        let mut repairs_left = if choice.config.is_built_in() { 0 } else { self.settings.max_repairs.unwrap_or(2) };
        let mut step = Step::Gather;
        let steps = async move {
            loop {
                step = match step {
                    Step::Gather => {
                        self.gather(choice, &files).map_or_else(|error| Step::Recover(None, error), Step::Ask)
                    }
                    Step::Ask(request) => {
                        let _slot = engine.slot(choice).await;
                        events(Event::Asking { backend: choice.label() });
                        let call =
                            Call { request: &request, files: &files, events: &|event| events(Event::Backend(event)) };
                        match backend.ask(call).await {
                            Ok(response) => Step::Check(request, response),
                            Err(error) => Step::Recover(Some(request), error),
                        }
                    }
                    Step::Check(request, response) => {
                        events(Event::Checking);
                        self.check(choice, &request, response, &files)
                            .map_or_else(|error| Step::Recover(Some(request), error), Step::Done)
                    }
                    Step::Recover(Some(request), error) if error.is_malformed() && repairs_left > 0 => {
                        repairs_left -= 1;
                        events(Event::Repairing { reason: error.message.clone() });
                        Step::Ask(Request { feedback: Some(files.hide(&error.message)), ..request })
                    }
                    Step::Recover(_, error)
                        if error.error_code == ErrorCode::ContextOverflow && attempt.splits_left > 0 =>
                    {
                        Step::Split(self.parts(&error).ok_or(error)?)
                    }
                    Step::Recover(_, error) if error.is_malformed() => {
                        return Err(error.reword(|reason| format!("{reason} Run it again, or try another model.")));
                    }
                    Step::Recover(_, error) => return Err(error),
                    Step::Split(parts) => {
                        events(Event::Splitting { parts: parts.len() });
                        Step::Done(
                            self.run_parts(parts, Attempt { splits_left: attempt.splits_left - 1, ..attempt }).await?,
                        )
                    }
                    Step::Done(finished) => return Ok(finished),
                };
            }
        };
        steps.boxed()
    }

    fn files_for(&self, choice: &Choice) -> Masked {
        Masked::new(self.snapshot.clone(), !choice.config.is_built_in())
    }

    /// The requests that the job would start with. Nothing is sent. The built-in engine needs none of the context, so
    /// for it these are what a Seed backend would be sent.
    pub fn requests(&self) -> Result<Vec<Request>> {
        let mut choice = self.route[0].clone();
        if choice.config.is_built_in() {
            choice.config.max_context_tokens = std::num::NonZeroUsize::new(choice.max_context_tokens());
            choice.config.kind = Some(seed_backends::BackendKind::Seed);
        }
        let choice = &choice;
        match self.gather(choice, &self.files_for(choice)) {
            Err(error) if error.error_code == ErrorCode::ContextOverflow => self
                .parts(&error)
                .ok_or(error)?
                .iter()
                .map(|part| part.gather(choice, &part.files_for(choice)))
                .collect(),
            other => Ok(vec![other?]),
        }
    }

    /// What would be sent and to whom, as Markdown.
    pub fn preview(&self) -> Result<String> {
        let choice = &self.route[0];
        let address =
            choice.config.url.as_deref().map(|url| {
                format!(" at {}", url.rsplit('@').next().unwrap_or(url).split('?').next().unwrap_or_default())
            });
        let mut text = format!(
            "# {}\n\nThis would be sent to `{}`{}.\n",
            self.title(),
            choice.label(),
            address.unwrap_or_default()
        );
        for fallback in &self.route[1..] {
            text += &format!("If that is unavailable, it goes to `{}`.\n", fallback.label());
        }
        for request in self.requests()? {
            let body = match choice.config.kind {
                Some(seed_backends::BackendKind::Seed) => format!("{:#}", serde_json::json!(request)),
                _ => format!(
                    "{}\n{}",
                    seed_skills::SYSTEM_PROMPT,
                    seed_backends::prompt_for(&request, &self.files_for(choice))?
                ),
            };
            text += &format!("\n``````text\n{}\n``````\n", body.trim_end());
        }
        Ok(text)
    }
}
