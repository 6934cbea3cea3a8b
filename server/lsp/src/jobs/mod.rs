//! The jobs of this session, each with the place in the text that it is about.

mod extension;
pub(crate) mod findings;
mod host;
mod land;
mod progress;
pub(crate) mod review;
pub(crate) mod run;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ropey::Rope;
use seed_edit::{TextEdit, text_edits};
use seed_engine::history::Record;
use seed_engine::{Consent, Job, Proposal, Question, Task};
use seed_protocol::{Error, Result};
use serde_json::json;
use tokio::sync::oneshot;
use tokio::task::AbortHandle;
use tower_lsp_server::gen_lsp_types::Diagnostic;

use crate::position;
use crate::session::Session;

/// Tells our own marks from problems that could be fixed.
pub(crate) const MARK_CODE: &str = "seed-job";
/// Older jobs that are not running are forgotten. Their undo records stay on disk.
const MAX_JOBS: usize = 50;

pub(crate) struct Entry {
    pub(crate) id: u64,
    pub(crate) title: String,
    pub(crate) root: PathBuf,
    /// What a retry runs again. A pasted edit has none.
    pub(crate) task: Option<Task>,
    /// The scope first, and then any other place that its edit landed. They move with the text.
    pub(crate) places: Vec<(PathBuf, Range<usize>)>,
    /// The diffs and previews that were written for it.
    pub(crate) views: Vec<PathBuf>,
    pub(crate) stage: Stage,
    /// While it is running: the change that is being tested, and what it waits to be allowed.
    pub(crate) draft: Option<Ready>,
    pub(crate) question: Option<(Question, oneshot::Sender<Consent>)>,
}

#[derive(Clone)]
pub(crate) enum Stage {
    Running(Option<AbortHandle>),
    /// In guided mode, before anything is sent.
    Preview(Box<Job>),
    Proposed(Ready),
    Landing,
    Applied(Arc<Landed>),
    Ended,
}

#[derive(Clone)]
pub(crate) struct Ready {
    pub(crate) proposal: Arc<Proposal>,
    pub(crate) maker: String,
    /// The text changed under it, so it can be read but not applied.
    pub(crate) has_conflict: bool,
}

pub(crate) struct Landed {
    pub(crate) record: Record,
    pub(crate) review: String,
}

#[derive(Default)]
pub(crate) struct Jobs {
    /// Oldest first.
    entries: Vec<Entry>,
    last_id: u64,
    closed: HashMap<PathBuf, Rope>,
    pub(crate) findings: findings::Findings,
}

impl Jobs {
    pub(crate) fn add(&mut self, root: PathBuf, task: Option<Task>, place: (PathBuf, Range<usize>)) -> u64 {
        // An editor may keep a button past a restart, so ids follow the clock and never start again.
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        self.last_id = (self.last_id + 1).max(u64::try_from(now).unwrap_or_default());
        if self.entries.len() >= MAX_JOBS {
            let oldest = |is: fn(&Stage) -> bool| self.entries.iter().position(|entry| is(&entry.stage));
            let spare = oldest(|stage| matches!(stage, Stage::Ended))
                .or_else(|| oldest(|stage| matches!(stage, Stage::Applied(_))));
            spare.map(|index| self.entries.remove(index));
        }
        let (title, places) = ("the job".into(), vec![place]);
        self.entries.push(Entry {
            id: self.last_id,
            title,
            root,
            task,
            places,
            views: Vec::new(),
            stage: Stage::Running(None),
            draft: None,
            question: None,
        });
        self.last_id
    }

    pub(crate) fn get(&mut self, id: u64) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.id == id)
    }

    /// The job with this id, or else the latest, if it is at a stage that `fits`. `lacking` names that stage.
    pub(crate) fn pick(&mut self, id: Option<u64>, lacking: &str, fits: impl Fn(&Entry) -> bool) -> Result<&mut Entry> {
        let found = self.entries.iter_mut().rfind(|entry| id.is_none_or(|id| id == entry.id) && fits(entry));
        let which = id.map(|id| format!(" with the id {id}")).unwrap_or_default();
        found.ok_or_else(|| Error::usage(format!("There is no {lacking}{which}. Pick an action from the menu.")))
    }

    /// Newest first.
    pub(crate) fn at<'a>(&'a self, path: &'a Path, selected: &'a Range<usize>) -> impl Iterator<Item = &'a Entry> {
        let touches = move |(other, range): &(PathBuf, Range<usize>)| {
            other == path && range.start <= selected.end && selected.start < range.end.max(range.start + 1)
        };
        self.entries
            .iter()
            .rev()
            .filter(move |entry| entry.places.iter().any(touches) || entry.views.iter().any(|view| view == path))
    }

    pub(crate) fn has_view(&self, path: &Path) -> bool {
        self.entries.iter().any(|entry| entry.views.iter().any(|view| view == path))
    }

    pub(crate) fn running(&self) -> usize {
        self.entries.iter().filter(|entry| matches!(entry.stage, Stage::Running(_))).count()
    }

    pub(crate) fn follow(&mut self, path: &Path, replaced: &Range<usize>, added: usize) {
        self.findings.follow(path, replaced, added);
        let places = self.entries.iter_mut().flat_map(|entry| &mut entry.places);
        places
            .filter(|(other, _)| other.as_os_str() == path.as_os_str())
            .for_each(|(_, range)| position::follow(range, replaced, added));
    }

    /// Follows a whole new text, and gives the edits that lead to it, last first.
    pub(crate) fn follow_to(&mut self, path: &Path, old: &Rope, new: &str) -> Vec<TextEdit> {
        let mut edits = text_edits(&old.to_string(), new);
        edits.reverse();
        edits.iter().for_each(|edit| self.follow(path, &edit.range, edit.text.len()));
        edits
    }

    /// Keeps the text that places are in, since the file may have another when it is next opened.
    pub(crate) fn closed(&mut self, path: &Path, text: &Rope) {
        self.closed.insert(path.to_owned(), text.clone());
        let mut places = self.entries.iter().flat_map(|entry| &entry.places).map(|(path, _)| path).collect::<Vec<_>>();
        places.extend(self.findings.paths());
        self.closed.retain(|path, _| places.contains(&path));
    }

    pub(crate) fn reopened(&mut self, path: &Path) -> Option<Rope> {
        self.closed.remove(path)
    }

    pub(crate) fn abort_all(&mut self) {
        for entry in &self.entries {
            if let Stage::Running(Some(task)) = &entry.stage {
                task.abort();
            }
        }
    }

    /// A diagnostic on the scope of each job that is running or waiting.
    pub(crate) fn marks(&self, path: &Path, rope: &Rope) -> Vec<Diagnostic> {
        const WARNING: u8 = 2;
        const INFORMATION: u8 = 3;
        let mark = |entry: &Entry| {
            let title = &entry.title;
            let (severity, message) = match &entry.stage {
                Stage::Running(_) => match (&entry.question, &entry.draft) {
                    (Some((question, _)), _) => {
                        (WARNING, format!("{title} asks to run {question}. See the code actions."))
                    }
                    (_, Some(_)) => (INFORMATION, format!("Testing {title}…")),
                    _ => (INFORMATION, format!("Running {title}…")),
                },
                Stage::Proposed(ready) if ready.proposal.evidence.is_failure() => {
                    (WARNING, format!("{title} was not applied ({}). See the code actions.", ready.proposal.checks()))
                }
                Stage::Preview(_) => (INFORMATION, format!("{title} is ready to send. See the code actions.")),
                Stage::Proposed(ready) if ready.has_conflict => {
                    (WARNING, format!("{title} no longer fits the text. Retry or discard it."))
                }
                Stage::Proposed(ready) => match ready.proposal.concerns() {
                    Some(concerns) => (WARNING, format!("{title} is ready, but {concerns}. See the code actions.")),
                    None => {
                        (INFORMATION, format!("{title} is ready ({}). See the code actions.", ready.proposal.checks()))
                    }
                },
                _ => return None,
            };
            let (_, range) = entry.places.first().filter(|(other, _)| other == path)?;
            serde_json::from_value(json!({"range": position::marked(rope, range), "severity": severity, "source": "seed", "code": MARK_CODE, "message": message, "data": {"id": entry.id}})).ok()
        };
        self.entries.iter().filter_map(mark).chain(self.findings.diagnostics(path, rope, &(0..usize::MAX))).collect()
    }
}

impl Session {
    /// Changes a job, and then what the editor shows of it.
    pub(crate) fn update_job<T>(&self, id: u64, change: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        let state = &mut *self.state();
        let entry = state.jobs.get(id)?;
        let result = change(entry);
        if !matches!(entry.stage, Stage::Running(_)) {
            (entry.draft, entry.question) = (None, None);
        }
        for (path, _) in entry.places.clone() {
            self.publish_marks(state, &path);
        }
        self.report_jobs(state);
        Some(result)
    }

    /// Moves ranges of a file as a job saw it to where they are now, and records them before any further keystroke.
    fn with_current_places(
        &self,
        file: &seed_edit::Source,
        mut places: Vec<Range<usize>>,
        record: impl FnOnce(&mut crate::session::State, &[Range<usize>]),
    ) {
        let state = &mut *self.state();
        if let Some(now) =
            state.buffers.by_path.get(&file.path).map(|buffer| buffer.document.rope()).filter(|now| **now != *file.text)
        {
            for edit in text_edits(&file.text, &now.to_string()).iter().rev() {
                places.iter_mut().for_each(|place| position::follow(place, &edit.range, edit.text.len()));
            }
        }
        record(state, &places);
        self.report_jobs(state);
        self.publish_marks(state, &file.path);
    }

    pub(crate) fn set_stage(&self, id: u64, stage: Stage) {
        self.update_job(id, |entry| entry.stage = stage);
    }
}
