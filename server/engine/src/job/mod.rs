//! One action, from a snapshot to an outcome.
//!
//! ```text
//! Gather ──▶ Ask ──▶ Check ──▶ Test ──▶ Done
//!    │        │ ▲       │        │ ▲
//!    ▼        ▼ └repair─┴────────┘ │
//!    └──▶ Split ──▶ a job for each part
//! ```

mod check;
mod gather;
mod parts;
mod pasted;
mod preview;
mod served;
mod test;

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

use crate::settings::trust::Trust;
use crate::settings::{Loaded, Settings};
use crate::testing::Tester;
use crate::trajectory::Recorder;
use crate::{Choice, Engine, Event, Finished, Host, Outcome};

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

impl Task {
    /// A refactor.
    pub fn new(path: PathBuf, selection: Selection) -> Self {
        Self {
            path,
            selection,
            intent: None,
            skill: None,
            instruction: None,
            diagnostics: Vec::new(),
            output_format: None,
        }
    }
}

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
    is_trusted: bool,
    /// The request that another tool sent, where this job answers one.
    served: Option<Arc<Request>>,
}

/// One backend, while a job is using it.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    engine: &'a Engine,
    choice: &'a Choice,
    backend: &'a dyn Backend,
    host: &'a Recorder<'a>,
    /// There is none where nothing may run, or where the parts are tested once they are joined.
    tester: Option<&'a Tester<'a>>,
    splits_left: u8,
}

enum Step {
    Gather,
    Ask(Request),
    Check(Request, Response),
    Test(Option<Request>, Finished),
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
            is_trusted: loaded.trust == Trust::Trusted,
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

    pub async fn run(&self, engine: &Engine, host: &dyn Host) -> Result<Finished> {
        let is_own = self.served.is_none();
        let host = Recorder::start(host, self.snapshot.root(), &self.title(), &self.skill.name, is_own);
        let mut result = {
            let tester = Tester::new(engine, &self.settings, self.is_trusted, &host);
            self.follow_route(engine, &host, is_own.then_some(&tester)).await
        };
        if let Ok(Finished { outcome: Outcome::Change(proposal), .. }) = &mut result {
            proposal.tested_on = Some(self.snapshot.clone());
        }
        host.finish(result)
    }

    /// Tries each backend of the route, until one is available.
    async fn follow_route(
        &self,
        engine: &Engine,
        host: &Recorder<'_>,
        tester: Option<&Tester<'_>>,
    ) -> Result<Finished> {
        let mut first_failure: Option<Error> = None;
        for choice in &self.route {
            let attempt = async {
                let connection = engine.connection(choice, &self.settings).await?;
                host.hide(connection.key.iter().map(|key| key.0.clone()));
                let backend = &*connection.backend()?;
                self.run_with(Attempt { engine, choice, backend, host, tester, splits_left: 3 }).await
            };
            match attempt.await {
                Ok(finished) if first_failure.is_some() => {
                    let maker = format!("{}, as a fallback for {}", finished.maker, self.route[0].name);
                    return Ok(Finished { maker, ..finished });
                }
                Err(error) if error.error_code == ErrorCode::ToolUnavailable => {
                    engine.forget_key(choice).await;
                    host.event(&Event::FallingBack { reason: &error.message });
                    first_failure.get_or_insert(error);
                }
                other => return other,
            }
        }
        Err(first_failure.unwrap_or_else(|| Error::usage("No backend is set. Run `seed setup`.")))
    }

    fn run_with<'a>(&'a self, attempt: Attempt<'a>) -> BoxFuture<'a, Result<Finished>> {
        let Attempt { choice, host, .. } = attempt;
        let files = self.files_for(choice);
        // The built-in engine would only give the same answer again.
        let mut repairs_left = if choice.config.is_built_in() { 0 } else { self.settings.max_repairs.unwrap_or(2) };
        // If its repair brings nothing better, the user may still want to read it.
        let mut failed: Option<Finished> = None;
        let mut step = Step::Gather;
        let steps = async move {
            loop {
                step = match step {
                    Step::Gather => {
                        self.gather(choice, &files).map_or_else(|error| Step::Recover(None, error), Step::Ask)
                    }
                    Step::Ask(mut request) => match self.ask(&mut request, &files, attempt).await {
                        Ok(response) => Step::Check(request, response),
                        Err(error) => Step::Recover(Some(request), error),
                    },
                    Step::Check(request, response) => {
                        host.event(&Event::Checking(&response));
                        match self.check(choice, &request, response, &files) {
                            Ok(finished) if finished.is_nothing() => Step::Done(failed.take().unwrap_or(finished)),
                            Ok(finished) => Step::Test(Some(request), finished),
                            Err(error) => Step::Recover(Some(request), error),
                        }
                    }
                    Step::Test(request, mut finished) => {
                        match (self.test(&mut finished, request.as_ref(), attempt).await, request) {
                            (Some(feedback), Some(request)) => {
                                failed = Some(finished);
                                Step::Recover(Some(request), Error::malformed(feedback))
                            }
                            _ => Step::Done(finished),
                        }
                    }
                    Step::Recover(Some(request), error) if error.is_malformed() && repairs_left > 0 => {
                        repairs_left -= 1;
                        host.event(&Event::Repairing { reason: &error.message });
                        Step::Ask(Request { feedback: Some(files.hide(&error.message)), ..request })
                    }
                    Step::Recover(_, error) if failed.is_some() => Step::Done(failed.take().ok_or(error)?),
                    Step::Recover(_, error)
                        if error.error_code == ErrorCode::ContextOverflow && attempt.splits_left > 0 =>
                    {
                        Step::Split(self.parts(&error).ok_or(error)?)
                    }
                    Step::Recover(_, error) if error.is_malformed() => {
                        return Err(error.reword(|reason| format!("{reason} Run it again, or try another model.")));
                    }
                    Step::Recover(_, error) => return Err(error),
                    Step::Split(parts) => Step::Test(None, self.run_parts(parts, attempt).await?),
                    Step::Done(finished) => return Ok(finished),
                };
            }
        };
        steps.boxed()
    }

    async fn ask(&self, request: &mut Request, files: &Masked, attempt: Attempt<'_>) -> Result<Response> {
        let Attempt { engine, choice, backend, host, .. } = attempt;
        let _slot = engine.slot(choice).await;
        host.hide(files.secrets());
        host.event(&Event::Asking { backend: choice.label(), request });
        backend.ask(Call { request, files, events: &|event| host.event(&Event::Backend(event)) }).await
    }

    fn files_for(&self, choice: &Choice) -> Masked {
        Masked::new(self.snapshot.clone(), !choice.config.is_built_in())
    }
}
