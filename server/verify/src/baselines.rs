//! What the verifiers of one process share: their turns to run, and the results from before a change.

use std::collections::VecDeque;
use std::hash::{BuildHasher as _, RandomState};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use seed_runners::{Check, Results};
use seed_sandbox::Options;
use seed_workspace::{Snapshot, lock};
use tokio::sync::Semaphore;

/// Data files and installed packages are not in a baseline's key, so a baseline must expire.
const BASELINE_LIFE: Duration = Duration::from_secs(300);
const MAX_BASELINES: usize = 32;
/// More runs at once would slow each other into a time-out.
const RUNS_AT_ONCE: usize = 2;

pub struct Shared {
    pub(crate) turns: Semaphore,
    baselines: Mutex<VecDeque<Baseline>>,
    hasher: RandomState,
}

struct Baseline {
    key: u64,
    made: Instant,
    results: Arc<Results>,
}

impl Default for Shared {
    fn default() -> Self {
        Self { turns: Semaphore::new(RUNS_AT_ONCE), baselines: Mutex::default(), hasher: RandomState::new() }
    }
}

impl Shared {
    pub(crate) fn key(&self, check: &Check, before: &Snapshot, sandbox: &Options) -> u64 {
        self.hasher.hash_one((check, before.fingerprint(), sandbox))
    }

    pub(crate) fn baseline(&self, key: u64) -> Option<Arc<Results>> {
        let baselines = lock(&self.baselines);
        let fresh = baselines.iter().find(|known| known.key == key && known.made.elapsed() < BASELINE_LIFE)?;
        Some(fresh.results.clone())
    }

    pub(crate) fn remember(&self, key: u64, results: Arc<Results>) {
        let mut baselines = lock(&self.baselines);
        baselines.push_front(Baseline { key, made: Instant::now(), results });
        baselines.truncate(MAX_BASELINES);
    }
}
