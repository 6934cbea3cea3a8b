//! What a job tells whoever started it, and what it asks of them.

use std::fmt;
use std::sync::Arc;

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use seed_protocol::{Request, Response, ToolResult};
use seed_workspace::process::Ended;

use crate::Proposal;

/// An editor, a terminal or a test.
pub trait Host: Send + Sync {
    fn event(&self, event: &Event<'_>);

    fn approve<'a>(&'a self, _: &'a Question) -> BoxFuture<'a, Consent> {
        async { Consent::No }.boxed()
    }
}

/// A host that shows nothing and approves nothing.
pub(crate) struct Unattended;

impl Host for Unattended {
    fn event(&self, _: &Event<'_>) {}
}

#[derive(Debug, Clone)]
pub struct Question {
    /// Exactly what would run.
    pub words: String,
    /// Where it would run, as in "in the sandbox".
    pub place: String,
    pub may_be_remembered: bool,
    /// A sentence that names the setting which allows this without asking.
    pub unattended: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    No,
    Once,
    Always,
}

#[derive(Debug, Clone)]
pub enum Event<'a> {
    Asking {
        backend: String,
        request: &'a Request,
    },
    Backend(seed_backends::Event),
    Calling {
        tool: &'a str,
    },
    Called(&'a ToolResult),
    /// A problem that the user should see, but that does not stop the job.
    Warning(&'a str),
    Checking(&'a Response),
    /// A change has passed the checks that run nothing, and may be read while its tests run.
    Testing {
        draft: &'a Arc<Proposal>,
        maker: &'a str,
    },
    Running {
        command: &'a str,
        purpose: &'a str,
    },
    Ran {
        command: &'a str,
        ended: &'a Ended,
    },
    Tested(&'a Proposal),
    Repairing {
        reason: &'a str,
    },
    Splitting {
        parts: usize,
    },
    /// An event of one step of a workflow.
    InStep {
        step: &'a str,
        event: &'a Event<'a>,
    },
    FallingBack {
        reason: &'a str,
    },
}

impl Event<'_> {
    /// A few words for a progress display, where the event has any.
    pub fn progress(&self) -> Option<String> {
        use seed_backends::Event as Backend;
        Some(match self {
            Self::Asking { backend, .. } => format!("asking {backend}"),
            Self::Backend(Backend::Receiving { bytes }) => format!("receiving, about {} tokens", bytes.div_ceil(4)),
            Self::Backend(Backend::Retrying { after, .. }) => format!("trying again in {:.1} s", after.as_secs_f32()),
            Self::Backend(Backend::Working(words)) => words.clone(),
            Self::Calling { tool } => format!("calling {tool}"),
            Self::Checking(_) => "checking".into(),
            Self::InStep { step, event } => format!("{step}: {}", event.progress()?),
            Self::Running { command, purpose } => format!("testing {purpose}: {command}"),
            Self::Repairing { reason } => format!("asking again. {}", reason.lines().next().unwrap_or_default()),
            Self::Splitting { parts } => format!("working in {parts} parts"),
            Self::FallingBack { .. } => "the backend is unavailable".into(),
            Self::Backend(_)
            | Self::Called(_)
            | Self::Warning(_)
            | Self::Testing { .. }
            | Self::Ran { .. }
            | Self::Tested(_) => return None,
        })
    }

    pub fn warning(&self) -> Option<&str> {
        match self {
            Self::Warning(words) => Some(words),
            Self::InStep { event, .. } => event.warning(),
            _ => None,
        }
    }

    pub fn tokens(&self) -> u64 {
        match self {
            Self::Backend(seed_backends::Event::Tokens { input, output }) => input.saturating_add(*output),
            Self::InStep { event, .. } => event.tokens(),
            _ => 0,
        }
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.words, self.place)
    }
}
