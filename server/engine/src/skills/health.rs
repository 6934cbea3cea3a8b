//! Usage figures for a skill, from the trajectories. A poor standing is shown, but disables nothing.

use seed_skills::{MANIFEST, Origin, Skill};
use serde::Serialize;

use crate::trajectory::{Fate, Summary};

const DAY: u64 = 86_400;
const WINDOW: u64 = 30 * DAY;
const DAYS_WATCHED: u64 = 14;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Active,
    Watched,
    Deprecated,
}

/// A skill's figures for the last 30 days.
#[derive(Debug, Serialize)]
pub struct Health {
    pub uses: usize,
    /// The share of jobs that did not fail, leaving out stopped and unfinished ones.
    pub success_rate: Option<f64>,
    pub median_seconds: Option<f64>,
    /// The share of changes that were applied and not undone, among those that the user acted on.
    pub acceptance_rate: Option<f64>,
    pub status: Standing,
}

fn share(outcomes: impl Iterator<Item = bool>) -> Option<f64> {
    let (good, all) = outcomes.fold((0, 0), |(good, all), is_good| (good + u32::from(is_good), all + 1));
    (all > 0).then(|| f64::from(good) / f64::from(all))
}

impl Health {
    pub fn of(skill: &Skill, history: &[Summary]) -> Self {
        let seconds =
            |time: std::time::SystemTime| time.duration_since(std::time::UNIX_EPOCH).unwrap_or_default().as_secs();
        let jobs: Vec<_> = history.iter().filter(|job| job.skill == skill.name).collect();
        let written = skill.folder.join(MANIFEST).metadata().and_then(|file| file.modified()).ok().map(seconds);
        let since = written.into_iter().chain(jobs.iter().map(|job| job.time)).min();
        let first_seen = if skill.origin == Origin::BuiltIn { None } else { since };
        Self::judged(&jobs, first_seen, seconds(std::time::SystemTime::now()))
    }

    /// `since` is when the skill was first seen. It is `None` for a built-in skill, which always stays active.
    fn judged(jobs: &[&Summary], since: Option<u64>, now: u64) -> Self {
        let was_poor = |days_ago: u64| {
            let then = now.saturating_sub(days_ago * DAY);
            let health = Self::at(jobs, then);
            let is_under = |rate: Option<f64>, least| rate.is_some_and(|rate| rate < least);
            since.is_some_and(|since| since.saturating_add(WINDOW) <= then)
                && (health.uses < 5 || is_under(health.success_rate, 0.85) || is_under(health.acceptance_rate, 0.7))
        };
        let status = match (0..=DAYS_WATCHED).position(|days_ago| !was_poor(days_ago)) {
            Some(0) => Standing::Active,
            Some(_) => Standing::Watched,
            None => Standing::Deprecated,
        };
        Self { status, ..Self::at(jobs, now) }
    }

    fn at(jobs: &[&Summary], now: u64) -> Self {
        let recent = || jobs.iter().filter(|job| (now.saturating_sub(WINDOW)..=now).contains(&job.time));
        let ended = || recent().filter(|job| !matches!(job.outcome.as_str(), "stopped" | "unfinished"));
        let mut times: Vec<_> = ended().map(|job| job.duration_ms).collect();
        times.sort_unstable();
        Self {
            uses: recent().count(),
            success_rate: share(ended().map(|job| job.outcome != "failed")),
            median_seconds: times.get(times.len() / 2).map(|&time| time as f64 / 1000.0),
            acceptance_rate: share(recent().filter_map(|job| job.fate).map(|fate| fate == Fate::Applied)),
            status: Standing::Active,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_poor_skill_is_watched_and_then_deprecated_unless_it_is_new() {
        let standing = |age: u64, jobs: &[(&str, Option<Fate>)]| {
            let job = |&(outcome, fate): &(&str, _)| Summary {
                time: 99 * DAY,
                outcome: outcome.into(),
                fate,
                ..Summary::default()
            };
            let jobs: Vec<_> = jobs.iter().map(job).collect();
            Health::judged(&jobs.iter().collect::<Vec<_>>(), Some((100 - age) * DAY), 100 * DAY).status
        };
        assert_eq!(
            [29, 30, 43, 44].map(|age| standing(age, &[])),
            [Standing::Active, Standing::Watched, Standing::Watched, Standing::Deprecated]
        );
        let (good, undone) = (("proposed", Some(Fate::Applied)), ("proposed", Some(Fate::Undone)));
        assert_eq!(standing(35, &[good, good, good, undone, ("stopped", None)]), Standing::Active);
        assert_eq!(standing(35, &[good, good, good, undone, undone]), Standing::Watched);
        assert_eq!(standing(35, &[good, good, good, good, ("failed", None)]), Standing::Watched);
    }
}
