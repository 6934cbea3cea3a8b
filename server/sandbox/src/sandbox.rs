//! Chooses the best confinement that works on this machine.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::path::Path;
use std::sync::OnceLock;

use crate::confinement::{Confinement, bubblewrap};
use crate::{Options, Unavailable, helper, probe};

/// A confinement that has passed the probe.
#[derive(Debug)]
pub struct Sandbox {
    pub(crate) confinement: Confinement,
    /// Why the better ones are not in use.
    passed_over: Vec<Unavailable>,
}

impl Sandbox {
    /// The answer never changes in a process, so a command that was allowed because it is confined stays confined.
    pub fn find(options: &Options) -> Result<&'static Self, Unavailable> {
        static FOUND: OnceLock<Result<Sandbox, Unavailable>> = OnceLock::new();
        if options.is_disabled {
            return Err(Unavailable::Disabled);
        }
        let found = FOUND.get_or_init(|| Self::choose().inspect_err(|reason| tracing::debug!(%reason, "no sandbox")));
        found.as_ref().map_err(Unavailable::clone)
    }

    /// Names the sandbox in use, and why a better one is not.
    pub fn describe(options: &Options) -> String {
        match Self::find(options) {
            Ok(sandbox) => {
                let mut words = sandbox.confinement.name().to_owned();
                for reason in &sandbox.passed_over {
                    let _ = write!(words, ", since {reason}");
                }
                words
            }
            Err(reason) => format!("none, since {reason}"),
        }
    }

    fn choose() -> Result<Self, Unavailable> {
        if !helper::is_offered() {
            return Err(Unavailable::NotSeed);
        }
        let mut passed_over = Vec::new();
        for candidate in Confinement::candidates() {
            match candidate.and_then(|confinement| probe::check(&confinement).map(|()| confinement)) {
                Ok(confinement) => return Ok(Self { confinement, passed_over }),
                Err(reason) => passed_over.push(reason),
            }
        }
        Err(if passed_over.is_empty() { Unavailable::Unsupported } else { Unavailable::Several(passed_over) })
    }

    /// The words to put before a command so that it can do anything but write to `root`. The list is empty if this
    /// sandbox cannot do that.
    pub fn read_only(&self, root: &Path) -> Vec<OsString> {
        match &self.confinement {
            Confinement::Bubblewrap(program) => bubblewrap::read_only(program, root),
            _ => Vec::new(),
        }
    }
}
