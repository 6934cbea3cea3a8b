//! How each agent says what it is doing, what its answer is, and that it failed.

use std::path::Path;

use seed_settings::Dialect;
use seed_workspace::process::{Ended, Exit};
use serde_json::Value;

pub(super) struct Report {
    pub(super) text: String,
    pub(super) tokens: Option<(u64, u64)>,
}

/// The latest news in a piece of its output.
pub(super) fn progress(dialect: Dialect, printed: &str) -> Option<String> {
    let mut lines = printed.rsplit(['\n', '\r']).filter(|line| line.contains(char::is_alphanumeric));
    if dialect != Dialect::Claude {
        return lines.next().map(|line| line.replace(char::is_control, " "));
    }
    lines.find_map(|line| {
        let event: Value = serde_json::from_str(line).ok()?;
        let block = event["message"]["content"].as_array().filter(|_| event["type"] == "assistant")?.last()?;
        let subject = ["file_path", "pattern", "command"].iter().find_map(|key| block["input"][key].as_str());
        let step = block["name"].as_str().map(|tool| format!("{tool} {}", subject.unwrap_or_default()));
        step.or(block["text"].as_str().map(String::from))
    })
}

/// Its answer, or why it failed.
pub(super) fn report(dialect: Dialect, ended: &Ended, output_file: &Path) -> Result<Report, String> {
    let last_line = |text: &str| text.lines().rfind(|line| !line.trim().is_empty()).map(String::from);
    let said = last_line(&ended.stderr).or_else(|| last_line(&ended.stdout)).unwrap_or("it printed nothing".into());
    let words = |value: &Value| value.as_str().filter(|text| !text.trim().is_empty()).map(String::from);
    let report = match dialect {
        Dialect::Text => Some(Report { text: ended.stdout.clone(), tokens: None }),
        // `is_error` can be true while `subtype` is "success", and the other way round.
        Dialect::Claude => {
            let mut events = ended
                .stdout
                .lines()
                .rev()
                .chain([&*ended.stdout])
                .filter_map(|line| serde_json::from_str::<Value>(line).ok());
            match events.find(|event| event["type"] == "result") {
                Some(result) if result["is_error"] == true || result["subtype"] != "success" => {
                    return Err([&result["result"], &result["errors"][0], &result["subtype"]]
                        .into_iter()
                        .find_map(words)
                        .unwrap_or(said));
                }
                result => result.map(|result| {
                    let tokens =
                        result["usage"]["input_tokens"].as_u64().zip(result["usage"]["output_tokens"].as_u64());
                    Report { text: words(&result["result"]).unwrap_or_default(), tokens }
                }),
            }
        }
        // It exits with 0 whatever happened.
        Dialect::Trae => {
            match std::fs::read(output_file).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok()) {
                Some(run) if run["success"] != true => {
                    let mut errors =
                        run["agent_steps"].as_array().into_iter().flatten().rev().map(|step| &step["error"]);
                    return Err(words(&run["final_result"]).or_else(|| errors.find_map(words)).unwrap_or(said));
                }
                run => run.map(|run| Report { text: words(&run["final_result"]).unwrap_or_default(), tokens: None }),
            }
        }
    };
    match ended.exit {
        Exit::Code(0) => report.ok_or_else(|| format!("it ended with no result: {said}")),
        exit => Err(format!("it {exit}: {said}")),
    }
}
