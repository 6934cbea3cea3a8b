use std::path::{Path, PathBuf};

use seed_protocol::{Error, Result};
use seed_settings::state;
use serde::Serialize;
use serde_json::Value;

use super::{FOLDER, FORMAT_VERSION, Fate};

#[derive(Debug, Clone, Default, Serialize)]
pub struct Summary {
    pub id: String,
    /// Seconds since 1970.
    pub time: u64,
    pub title: String,
    pub skill: String,
    /// `proposed`, `answered`, `nothing`, `failed`, `stopped` or `unfinished`.
    pub outcome: String,
    pub message: String,
    pub fate: Option<Fate>,
    pub tokens: u64,
    pub duration_ms: u64,
}

fn steps_in(path: &Path) -> Vec<Value> {
    let bytes = std::fs::read(path).unwrap_or_default();
    bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

fn is_too_new(start: &Value) -> bool {
    start["version"].as_u64().is_some_and(|version| version > FORMAT_VERSION.into())
}

impl Summary {
    fn of(steps: &[Value]) -> Option<Self> {
        let start = steps.first().filter(|start| start["step"] == "start" && !is_too_new(start))?;
        let all = |kind: &'static str| steps.iter().filter(move |step| step["step"] == kind);
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let end = all("outcome").next_back();
        let counts = all("tokens").flat_map(|step| [&step["input"], &step["output"]]).filter_map(Value::as_u64);
        Some(Self {
            id: text(&start["id"]),
            time: start["time"].as_u64()?,
            title: text(&start["title"]),
            skill: text(&start["skill"]),
            outcome: end.map_or("unfinished".into(), |end| text(&end["outcome"])),
            message: end.map(|end| text(&end["message"])).unwrap_or_default(),
            fate: all("fate").next_back().and_then(|step| serde_json::from_value(step["fate"].clone()).ok()),
            tokens: counts.fold(0, u64::saturating_add),
            duration_ms: steps.iter().filter_map(|step| step["at_ms"].as_u64()).max().unwrap_or(0),
        })
    }
}

/// The trajectory files with a wanted name, newest first.
fn files(is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = state::path_of(FOLDER).ok().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let wanted = entries.filter(|entry| is_wanted(&entry.file_name().to_string_lossy()));
    let mut files: Vec<_> = wanted.map(|entry| entry.path()).collect();
    files.sort_unstable_by(|a, b| b.cmp(a));
    files
}

/// The jobs of one project or of all, newest first.
pub fn summaries(root: Option<&Path>) -> impl Iterator<Item = Summary> + use<> {
    let ending = format!("{}.jsonl", root.map(state::tag_of).unwrap_or_default());
    files(|name| name.ends_with(&ending)).into_iter().filter_map(|path| Summary::of(&steps_in(&path)))
}

/// The newest job whose id starts with `id`, and its steps.
pub fn find(id: &str) -> Result<(Summary, Vec<Value>)> {
    let files = files(|name| name.split('-').nth(1).is_some_and(|own| own.starts_with(id)));
    let steps = files.first().map(|path| steps_in(path)).unwrap_or_default();
    if steps.first().is_some_and(is_too_new) {
        return Err(Error::refused("A newer Seed recorded that job.").hint("Upgrade Seed to read it."));
    }
    let missing = || Error::usage(format!("There is no record of a job `{id}`.")).hint("Run `seed log` to list them.");
    Ok((Summary::of(&steps).ok_or_else(missing)?, steps))
}
