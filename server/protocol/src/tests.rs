use serde_json::{Value, json};

use crate::*;

fn request() -> Value {
    json!({"intent_type": "code_refactor", "a_later_field": 1, "context_scope": {
        "file_paths": ["app/[id].tsx"], "line_ranges": [{"start": 1, "end": 2}],
        "files": [{"file_path": "app/[id].tsx", "content": "é", "content_hash": ContentHash::of("é")}]}})
}

fn plan() -> Value {
    json!({"output_format": "code_diff", "target_files": ["/a"], "validation_steps": [], "code_diffs": [
        {"file_path": "/a", "diff": "", "old_content_hash": null, "new_content_hash": ContentHash::of("")}]})
}

fn with(mut document: Value, pointer: &str, value: Value) -> Value {
    *document.pointer_mut(pointer).unwrap() = value;
    document
}

#[test]
fn hashes_are_sha256_of_utf8() {
    let expected = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(json!(ContentHash::of("abc")), expected);
}

#[test]
fn a_bad_request_field_is_named_by_its_pointer() {
    assert_eq!(Request::from_json(&request()).unwrap().format(), OutputFormat::CodeDiff);
    for (pointer, value) in [
        ("/context_scope/file_paths", json!([])),
        ("/context_scope/file_paths/0", json!("src/*.py")),
        ("/context_scope/line_ranges/0/start", json!(0)),
        ("/context_scope/line_ranges/0", json!({"start": 3, "end": 2})),
        ("/context_scope/files/0/content_hash", json!("md5:1")),
        ("/context_scope/files/0/content_hash", json!(ContentHash::of("other"))),
    ] {
        let error = Request::from_json(&with(request(), pointer, value)).unwrap_err();
        assert_eq!(error.recovery_suggestion.pointer.as_deref(), Some(pointer), "{error}");
    }
    let missing = Request::from_json(&with(request(), "/context_scope", json!({}))).unwrap_err();
    assert!(missing.to_string().contains("/context_scope/file_paths"), "{missing}");
}

#[test]
fn an_unknown_intent_lists_the_known_ones() {
    let error = Request::from_json(&with(request(), "/intent_type", json!("database_query"))).unwrap_err();
    assert_eq!(error.code(), ErrorCode::UnknownIntentType);
    assert_eq!(error.recovery_suggestion.supported_intent_types.len(), 6);
}

#[test]
fn a_bad_response_field_is_named_by_its_pointer() {
    let data = json!({"output_format": "json_schema", "json_schema": {"items": {"type": "integer"}}, "data": [1]});
    for (document, pointer, value) in [
        (plan(), "/output_format", json!("video")),
        (plan(), "/target_files", json!(["/b"])),
        (plan(), "/code_diffs/0/new_content_hash", json!(null)),
        (plan(), "/code_diffs/0/diff", json!(1)),
        (data.clone(), "/data/0", json!("one")),
        (data, "/json_schema", json!("other.json")),
    ] {
        let error = Answer::from_json(&with(document, pointer, value)).unwrap_err();
        assert_eq!(error.recovery_suggestion.pointer.as_deref(), Some(pointer), "{error}");
    }
}

#[test]
fn every_answer_survives_a_round_trip_and_meets_the_schema() {
    let mut commands = with(plan(), "/output_format", json!("shell_commands"));
    commands["shell_commands"] = json!(["pytest"]);
    let schema = draft7_schema::<Answer>();
    for document in [
        plan(),
        commands,
        json!({"output_format": "shell_commands", "shell_commands": ["pytest"]}),
        json!({"output_format": "markdown_report", "markdown_report": "# Hi", "summary": "hi"}),
        json!({"output_format": "json_schema", "json_schema": "schema.json", "data": 1}),
        json!({"tool_calls": [{"name": "read_file", "parameters": {}}]}),
        json!({"error_code": "STALE_CONTEXT", "message": "m", "recovery_suggestion": {"run_again": true}}),
    ] {
        assert_eq!(json!(Answer::from_json(&document).unwrap()), document);
        check_data(&schema, &document).unwrap();
    }
    assert!(check_data(&schema, &json!({"output_format": "markdown_report"})).is_err());
    check_data(&draft7_schema::<Request>(), &request()).unwrap();
    assert!(check_data(&draft7_schema::<Request>(), &with(request(), "/context_scope/file_paths", json!([]))).is_err());
}

#[test]
fn error_codes_are_read_in_either_case() {
    let answer = Answer::from_json(&json!({"error_code": "context_overflow", "recovery_suggestion": {}}));
    assert!(matches!(answer, Ok(Answer::Error(Error { kind: ErrorKind::Overflow, .. }))));
}

#[test]
fn versions() {
    assert_eq!(Version::of_peer(None), Ok(Version::V2_0));
    assert_eq!(Version::of_peer(Some("2.7")), Ok(Version::V2_1));
    assert!(Version::of_peer(Some("3.0")).is_err());
    assert_eq!(Version::V2_0.nearest_format(OutputFormat::JsonSchema), OutputFormat::MarkdownReport);
}

#[test]
fn an_error_keeps_its_cause_and_sends_only_its_words() {
    let cause = std::io::Error::other("the disk is full");
    let error = Error::refused("It cannot be saved.").hint("Free some space.").caused_by(cause).prefixed("a.py:");
    assert_eq!(std::error::Error::source(&error).unwrap().to_string(), "the disk is full");
    assert_eq!(
        json!(error),
        json!({
            "error_code": "VALIDATION_FAILED",
            "message": "a.py: It cannot be saved. Free some space.",
            "recovery_suggestion": {"retry_with_strict_mode": false},
        })
    );
    let malformed = Error::malformed("It is empty.");
    assert_eq!(serde_json::from_value::<Error>(json!(malformed)).unwrap(), malformed);
}
