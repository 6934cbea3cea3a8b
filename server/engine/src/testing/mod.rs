//! Tests a change before it touches a file.

mod allow;
mod check;
mod existing;
mod generated;
mod recording;
mod results;
mod sandbox;
mod shadow;

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher as _, RandomState};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use seed_edit::Source;
use seed_workspace::{PrivateValues, Snapshot, lock};
use tokio::sync::Semaphore;

use self::check::Check;
pub use self::check::test_command_for;
pub(crate) use self::check::virtual_environment;
use self::results::Results;
pub use self::sandbox::Sandbox;
use self::shadow::{Run, Shadow};
use crate::trajectory::Recorder;
use crate::{Consent, Engine, Event, Host as _, Question};
use seed_settings::{Approvals, RunCommands, Settings};

/// Data files and installed packages are not in a baseline's key, so it does not last.
const BASELINE_LIFE: Duration = Duration::from_secs(300);
const MAX_BASELINES: usize = 32;

/// What the test runs of one process share.
pub(crate) struct Runs {
    /// More at once would slow each other into a time-out.
    slots: Semaphore,
    baselines: Mutex<VecDeque<(u64, Instant, Arc<Results>)>>,
    hasher: RandomState,
}

impl Default for Runs {
    fn default() -> Self {
        Self { slots: Semaphore::new(2), baselines: Mutex::default(), hasher: RandomState::new() }
    }
}

/// One job's runs. An `Err` that is a string says why something was not tested.
pub(crate) struct Tester<'a> {
    runs: &'a Runs,
    settings: &'a Settings,
    is_trusted: bool,
    host: &'a Recorder<'a>,
    shadow: OnceLock<seed_protocol::Result<Shadow>>,
    answers: Mutex<HashMap<String, bool>>,
    private: Mutex<Option<PrivateValues>>,
}

impl<'a> Tester<'a> {
    pub(crate) fn new(engine: &'a Engine, settings: &'a Settings, is_trusted: bool, host: &'a Recorder<'a>) -> Self {
        Self {
            runs: &engine.runs,
            settings,
            is_trusted,
            host,
            shadow: OnceLock::new(),
            answers: Mutex::default(),
            private: Mutex::default(),
        }
    }

    /// Whether a command needs approval, or why none may run.
    pub(crate) fn must_ask(&self) -> Result<bool, String> {
        match self.settings.run_commands.unwrap_or_default() {
            RunCommands::Never => Err("`run_commands` is never".into()),
            RunCommands::Sandboxed if !self.is_trusted => Err("`seed trust` lets tests run".into()),
            RunCommands::Sandboxed => Ok(Sandbox::find(self.settings).is_err()),
            RunCommands::Always => Ok(false),
            RunCommands::Ask => Ok(true),
        }
    }

    async fn permit(&self, line: &str, snapshot: &Snapshot, is_sandboxed: bool) -> Result<(), String> {
        if !self.must_ask()? || Approvals::of(snapshot.root()).commands.iter().any(|known| known == line) {
            return Ok(());
        }
        let earlier = lock(&self.answers).get(line).copied();
        let is_approved = match earlier {
            Some(answer) => answer,
            None => {
                let place = if is_sandboxed { "in the sandbox" } else { "in a copy, with no sandbox" }.into();
                let unattended = "Set `run_commands: always` to run it unasked.";
                let question = Question { words: line.into(), place, may_be_remembered: true, unattended };
                let consent = self.host.approve(&question).await;
                if consent == Consent::Always {
                    // If it cannot be stored, the question comes again.
                    let _ = Approvals::add(snapshot.root(), &[line.to_owned()]);
                }
                *lock(&self.answers).entry(line.to_owned()).or_insert(consent != Consent::No)
            }
        };
        if is_approved { Ok(()) } else { Err(format!("`{line}` was not approved")) }
    }

    async fn run(&self, check: &Check, snapshot: &Snapshot, purpose: &str) -> Result<Run, String> {
        let shadow = self.shadow.get_or_init(|| {
            let passed_on = self.settings.sandbox.iter().flat_map(|sandbox| sandbox.variables());
            self.host.hide(passed_on.filter_map(|name| std::env::var(name).ok()));
            Shadow::new(self.settings)
        });
        let (shadow, command) = (shadow.as_ref().map_err(ToString::to_string)?, &check.line());
        self.permit(command, snapshot, shadow.sandbox.is_some()).await?;
        let _slot = self.runs.slots.acquire().await;
        self.host.event(&Event::Running { command, purpose });
        let run = shadow.run(check, snapshot, self.settings).await.map_err(|error| error.message)?;
        let printed = format!("{}\n{}", run.ended.output(), run.report);
        let private =
            lock(&self.private).get_or_insert_with(|| PrivateValues::of(snapshot)).found_in(&printed, snapshot);
        self.host.hide_even_short(private);
        if self.knows_all_private_values() {
            self.host.event(&Event::Ran { command, ended: &run.ended });
        }
        Ok(run)
    }

    /// If not, what a run prints stays out of the log, the prompt and new tests.
    fn knows_all_private_values(&self) -> bool {
        lock(&self.private).as_ref().is_some_and(|private| !private.is_partial())
    }

    async fn results(&self, check: &Check, snapshot: &Snapshot, purpose: &str) -> Result<Results, String> {
        Results::of(check, &self.run(check, snapshot, purpose).await?).map_err(|reason| self.host.redacted(&reason))
    }

    async fn baseline(&self, check: &Check, before: &Snapshot) -> Result<Arc<Results>, String> {
        let key = self.runs.hasher.hash_one((check, before.fingerprint(), serde_json::json!(self.settings.sandbox)));
        let is_fresh = |(other, made, _): &&(u64, Instant, _)| *other == key && made.elapsed() < BASELINE_LIFE;
        if let Some((.., known)) = lock(&self.runs.baselines).iter().find(is_fresh) {
            return Ok(Arc::clone(known));
        }
        let results = Arc::new(self.results(check, before, "the code as it was").await?);
        let baselines = &mut *lock(&self.runs.baselines);
        baselines.push_front((key, Instant::now(), results.clone()));
        baselines.truncate(MAX_BASELINES);
        Ok(results)
    }
}

/// Whether some test files pass, for a judge outside any job. It does not consult `run_commands`.
pub async fn passes(words: &[&str], snapshot: &Snapshot, target: &Source, settings: &Settings) -> Result<bool, String> {
    let check = Check::new(words.iter().map(ToString::to_string).collect(), snapshot.root(), snapshot, target);
    let run =
        async { Shadow::new(settings)?.run(&check, snapshot, settings).await }.await.map_err(|error| error.message)?;
    let has = |results: &Results, status| results.with(status).next().is_some();
    let is_clean = |results: Results| has(&results, results::Status::Passed) && !has(&results, results::Status::Failed);
    Ok(Results::of(&check, &run).is_ok_and(is_clean))
}
