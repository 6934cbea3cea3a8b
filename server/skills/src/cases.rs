//! A skill's test cases: requests, each with the response that its author expects.

use std::path::{Path, PathBuf};

use seed_edit::words::same_ignoring_space;
use seed_protocol::{Answer, Error, Output, Plan, Request, Response, check_data};
use serde_json::{Value, json};

use crate::lines::line_of_pointer;
use crate::read::parse_json;
use crate::{Problem, Skill, line_of_key, read_text};

pub struct Case {
    pub input_path: PathBuf,
    output_path: PathBuf,
    pub request: Request,
    pub expected: Response,
}

fn read_json<T>(path: &Path, convert: impl Fn(&Value) -> Result<T, Error>) -> Result<T, Problem> {
    let text = read_text(path)?;
    convert(&parse_json(path, &text)?).map_err(|error| problem_at_pointer(path, &text, &error))
}

fn problem_at_pointer(path: &Path, text: &str, error: &Error) -> Problem {
    Problem::new(
        path,
        line_of_pointer(text, error.recovery_suggestion.pointer.as_deref().unwrap_or_default()),
        error.to_string(),
    )
}

impl Case {
    pub(crate) fn read(input_path: PathBuf, output_path: PathBuf) -> Result<Self, Problem> {
        let request = Self::read_input(&input_path)?;
        let expected = Self::read_output(&output_path)?;
        Ok(Self { input_path, output_path, request, expected })
    }

    pub(crate) fn read_input(path: &Path) -> Result<Request, Problem> {
        read_json(path, Request::from_json)
    }

    pub(crate) fn read_output(path: &Path) -> Result<Response, Problem> {
        read_json(path, |json| match Answer::from_json(json)? {
            Answer::Success(response) => Ok(response),
            _ => Err(Error::invalid("This is not a successful response.").hint("Give it an `output_format`.")),
        })
    }

    /// Checks that the case has an intent, a format and data that the skill declares.
    pub fn check(&self, skill: &Skill) -> Result<(), Problem> {
        let undeclared = |path: &Path, key: &str, value: &str| {
            let line = line_of_key(&read_text(path)?, key);
            Err(Problem::new(
                path,
                line,
                format!("`{value}` is not among the `{key}s` of skill.yaml. Change one of them."),
            ))
        };
        let (intent, format) = (self.request.intent_type, self.expected.output.format());
        if !skill.intent_types.contains(&intent) {
            return undeclared(&self.input_path, "intent_type", intent.name());
        } else if !skill.output_formats.contains(&format) {
            return undeclared(&self.output_path, "output_format", format.name());
        }
        let checked = match &self.expected.output {
            Output::JsonSchema(output) => check_data(&skill.schema, &output.data),
            _ => skill.response_schema().map_or(Ok(()), |schema| check_data(schema, &json!(self.expected))),
        };
        checked.map_err(|error| {
            let error = error.prefixed("This does not fit schema.json.");
            problem_at_pointer(&self.output_path, &read_text(&self.output_path).unwrap_or_default(), &error)
        })
    }

    /// Whether a model's response matches the expected response, ignoring differences of wording.
    pub fn agrees_with(&self, given: &Response) -> bool {
        match (&self.expected.output, &given.output) {
            (Output::JsonSchema(expected), Output::JsonSchema(given)) => data_agrees(&expected.data, &given.data),
            (Output::CodeDiff(expected), Output::CodeDiff(given)) => ['-', '+']
                .into_iter()
                .all(|sign| same_ignoring_space(&diff_lines(expected, sign), &diff_lines(given, sign))),
            (Output::MarkdownReport(expected), Output::MarkdownReport(given)) => {
                let mut code_spans = expected.markdown_report.split('`').skip(1).step_by(2);
                code_spans.all(|code| given.markdown_report.contains(code))
            }
            (Output::ShellCommands(expected), Output::ShellCommands(given)) => {
                expected.shell_commands == given.shell_commands
            }
            _ => false,
        }
    }
}

/// The added or the removed lines of a plan's diffs, joined together.
fn diff_lines(plan: &Plan, sign: char) -> String {
    let hunks = plan.code_diffs().iter().flat_map(|diff| diff.diff.lines().skip_while(|line| !line.starts_with("@@")));
    hunks.filter_map(|line| line.strip_prefix(sign)).collect()
}

fn data_agrees(expected: &Value, given: &Value) -> bool {
    const PROSE_KEYS: [&str; 4] = ["message", "reason", "summary", "explanation"];
    match (expected, given) {
        (Value::Object(expected), Value::Object(_)) => {
            expected.iter().all(|(key, value)| PROSE_KEYS.contains(&key.as_str()) || data_agrees(value, &given[key]))
        }
        (Value::Array(expected), Value::Array(given)) => {
            let mut unmatched: Vec<_> = given.iter().collect();
            let mut take =
                |item| unmatched.iter().position(|other| data_agrees(item, other)).map(|at| unmatched.remove(at));
            expected.len() == given.len() && expected.iter().all(|item| take(item).is_some())
        }
        (Value::Number(expected), Value::Number(given)) => expected.as_f64() == given.as_f64(),
        _ => expected == given,
    }
}
