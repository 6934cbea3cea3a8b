//! The JSON value in a model's reply.

use seed_edit::Reply;
use seed_protocol::{Error, Intent, Result};
use serde_json::{Value, json};

use crate::work::Work;

pub(crate) fn read(work: &Work<'_>, reply: &Reply<'_>) -> Result<Value> {
    json_in(reply).map(|data| completed(work, data))
}

/// Finds the JSON answer. Brackets in prose or code are skipped, since a stray `[]` would read as a clean audit.
fn json_in(reply: &Reply<'_>) -> Result<Value> {
    let tagged: String =
        reply.fences.iter().filter(|fence| fence.tag.eq_ignore_ascii_case("json")).map(|fence| &*fence.code).collect();
    let text = if tagged.is_empty() { reply.answer } else { &tagged };
    let (mut values, mut read_until) = (Vec::new(), 0);
    for (at, _) in text.match_indices(['{', '[']) {
        if at < read_until {
            continue;
        }
        let is_object = opens_object(&text[at..]);
        let starts_line = text[..at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
        if !is_object && !starts_line {
            continue;
        }
        let mut stream = serde_json::Deserializer::from_str(&text[at..]).into_iter::<Value>();
        match stream.next() {
            Some(Ok(value)) => {
                read_until = at + stream.byte_offset();
                let ends_line =
                    text[read_until..].trim_start_matches([' ', '\t', '\r']).chars().next().is_none_or(|c| c == '\n');
                if is_object || ends_line {
                    values.push((starts_line, value));
                }
            }
            Some(Err(error)) if is_object && values.is_empty() || !tagged.is_empty() => {
                return Err(Error::malformed(format!("The reply is not valid JSON: {error}.")).caused_by(error));
            }
            Some(Err(error)) if is_object && starts_line => {
                return Err(Error::malformed("The reply has broken JSON in it.").caused_by(error));
            }
            _ => {}
        }
    }
    // A value in the middle of a sentence counts only if no value starts a line.
    let any_starts_line = values.iter().any(|(starts_line, _)| *starts_line);
    values.retain(|(starts_line, _)| *starts_line == any_starts_line);
    values.dedup();
    match values.pop() {
        Some((_, value)) if values.is_empty() => Ok(value),
        Some(_) => Err(Error::malformed("The reply has several JSON values, and it is unclear which one is meant.")),
        None => serde_json::from_str(text)
            .map_err(|error| Error::malformed(format!("The reply is not valid JSON: {error}.")).caused_by(error)),
    }
}

/// Whether text starts with `{"` or `[{"`, ignoring whitespace after the brackets.
fn opens_object(text: &str) -> bool {
    let text = text.strip_prefix('[').unwrap_or(text).trim_start();
    text.strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with('"'))
}

/// A model is asked for the findings alone. Their file and their count are filled in here.
fn completed(work: &Work<'_>, data: Value) -> Value {
    let has_own_schema =
        work.request.output_schema.as_ref().is_some_and(|schema| schema["properties"].get("high_risk_count").is_none());
    if work.request.intent_type != Intent::SecurityAudit || has_own_schema {
        return data;
    }
    let mut findings = match data.get("findings").unwrap_or(&data).as_array() {
        Some(findings) if findings.iter().all(Value::is_object) => findings.clone(),
        _ => return data,
    };
    for finding in &mut findings {
        let cwe = finding["cwe"].as_u64().map(|number| format!("CWE-{number}"));
        let severity = finding["severity"].as_str().map(|word| word.to_lowercase().replace("critical", "high"));
        let path = finding["file_path"]
            .as_str()
            .map_or_else(|| work.scope.file.path.clone(), |path| work.files.snapshot().root().join(path));
        finding["cwe"] = cwe.map_or_else(|| finding["cwe"].take(), Into::into);
        finding["end"] = finding.get("end").unwrap_or(&finding["start"]).clone();
        (finding["severity"], finding["file_path"]) = (json!(severity), json!(path));
    }
    json!({"high_risk_count": findings.iter().filter(|finding| finding["severity"] == "high").count(), "findings": findings})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_prose_and_code_are_not_the_answer() {
        let read = |text: &str| json_in(&Reply::parse(text, seed_edit::Ending::Finished).unwrap()).ok();
        let (answer, value) = (r#"{"findings": [{"a": []}]}"#, json!({"findings": [{"a": []}]}));
        for around in [
            "HERE",
            "The default `items = []` of list[int] is fine, but:\nHERE\n[1] is a source.",
            "Here it is: HERE. Done.",
            "```python\n[]\n```\n```json\nHERE\n```",
            "Unlike {\"a\": 1}:\n```\nHERE\n```",
        ] {
            assert_eq!(read(&around.replace("HERE", answer)).as_ref(), Some(&value), "{around}");
        }
        assert_eq!(read("None:\n[]\n"), Some(json!([])));
        for unclear in ["`a = []` is unsafe.", "{\"findings\":\n[]\n, oops}", "[]\n{\"findings\": [1]}"] {
            assert_eq!(read(unclear), None, "{unclear}");
        }
    }
}
