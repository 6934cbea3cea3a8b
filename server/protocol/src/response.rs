use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ContentHash, Error, FilePath, InvalidValue, NonEmpty, OutputFormat, Result, ToolCall, check_data, json};

/// Whatever a backend sends back: a success, a request for tools, or an error.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(title = "Response")]
pub enum Answer {
    Success(Response),
    ToolCalls(ToolCalls),
    Error(Error),
}

/// The backend wants to be asked again with the results of these.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolCalls {
    pub tool_calls: NonEmpty<ToolCall>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Success")]
pub struct Response {
    #[serde(flatten)]
    pub output: Output,
    /// One line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "output_format", rename_all = "snake_case")]
pub enum Output {
    CodeDiff(Plan),
    MarkdownReport(Report),
    JsonSchema(Data),
    ShellCommands(Commands),
}

/// Changes to files, and commands that would check them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Plan {
    /// The paths of `code_diffs`.
    target_files: Vec<FilePath>,
    code_diffs: Vec<CodeDiff>,
    #[serde(default)]
    pub validation_steps: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CodeDiff {
    /// This, not the diff's header, names the file.
    pub file_path: FilePath,
    /// A standard unified diff and nothing else.
    pub diff: String,
    /// Null for a new file.
    pub old_content_hash: Option<ContentHash>,
    /// Null for a deleted file.
    pub new_content_hash: Option<ContentHash>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub markdown_report: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Data {
    pub json_schema: DataSchema,
    /// A value that the schema accepts.
    pub data: Value,
}

/// A Draft-07 schema, or `"schema.json"` for the skill's own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(extend("anyOf" = [{"type": ["object", "boolean"]}, {"const": "schema.json"}]))]
pub struct DataSchema(Value);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Commands {
    pub shell_commands: Vec<String>,
    /// Such as the test that the commands run.
    #[serde(flatten, skip_deserializing)]
    #[schemars(with = "Option<Plan>")]
    pub plan: Option<Plan>,
}

#[derive(Deserialize)]
struct Head {
    output_format: String,
    summary: Option<String>,
}

impl Answer {
    pub fn from_json(value: &Value) -> Result<Self> {
        if value.get("error_code").is_some() {
            return json::read(value).map(Self::Error);
        }
        if value.get("output_format").is_none() && value.get("tool_calls").is_some() {
            return json::read(value).map(Self::ToolCalls);
        }
        // Dispatched by hand, since serde loses the path to a bad field inside a tagged enum.
        let Head { output_format, summary } = json::read(value)?;
        let output = match output_format.parse()? {
            OutputFormat::CodeDiff => Output::CodeDiff(Plan::from_json(value)?),
            OutputFormat::MarkdownReport => Output::MarkdownReport(json::read(value)?),
            OutputFormat::JsonSchema => {
                let output: Data = json::read(value)?;
                if let Some(schema) = output.json_schema.inline() {
                    check_data(schema, &output.data)?;
                }
                Output::JsonSchema(output)
            }
            OutputFormat::ShellCommands => {
                let plan = value.get("code_diffs").map(|_| Plan::from_json(value)).transpose()?;
                Output::ShellCommands(Commands { plan, ..json::read(value)? })
            }
        };
        Ok(Self::Success(Response { output, summary }))
    }
}

impl From<Output> for Response {
    fn from(output: Output) -> Self {
        Self { output, summary: None }
    }
}

impl Output {
    pub fn report(markdown_report: String) -> Self {
        Self::MarkdownReport(Report { markdown_report })
    }

    pub fn format(&self) -> OutputFormat {
        match self {
            Self::CodeDiff(_) => OutputFormat::CodeDiff,
            Self::MarkdownReport(_) => OutputFormat::MarkdownReport,
            Self::JsonSchema(_) => OutputFormat::JsonSchema,
            Self::ShellCommands(_) => OutputFormat::ShellCommands,
        }
    }

    pub fn plan(&self) -> Option<&Plan> {
        match self {
            Self::CodeDiff(plan) => Some(plan),
            Self::ShellCommands(commands) => commands.plan.as_ref(),
            Self::MarkdownReport(_) | Self::JsonSchema(_) => None,
        }
    }
}

impl Plan {
    pub fn new(code_diffs: Vec<CodeDiff>, validation_steps: Vec<String>) -> Self {
        let target_files = code_diffs.iter().map(|diff| diff.file_path.clone()).collect();
        Self { target_files, code_diffs, validation_steps }
    }

    pub fn code_diffs(&self) -> &[CodeDiff] {
        &self.code_diffs
    }

    fn from_json(value: &Value) -> Result<Self> {
        let plan: Self = json::read(value)?;
        let mut paths = std::collections::HashSet::new();
        for (index, diff) in plan.code_diffs.iter().enumerate() {
            if !paths.insert(&*diff.file_path) {
                return Err(Error::at(&format!("/code_diffs/{index}/file_path"), "this file has an earlier diff."));
            }
            if diff.old_content_hash.is_none() && diff.new_content_hash.is_none() {
                return Err(Error::at(&format!("/code_diffs/{index}/new_content_hash"), "both hashes are null."));
            }
        }
        if paths != plan.target_files.iter().map(|path| &**path).collect() {
            return Err(Error::at("/target_files", "these must be the paths of `code_diffs`."));
        }
        Ok(plan)
    }
}

impl DataSchema {
    pub fn of_skill() -> Self {
        Self("schema.json".into())
    }

    /// The schema, unless it is the skill's own.
    pub fn inline(&self) -> Option<&Value> {
        (!self.0.is_string()).then_some(&self.0)
    }
}

impl TryFrom<Value> for DataSchema {
    type Error = InvalidValue;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        if value.is_object() || value.is_boolean() || value == "schema.json" {
            Ok(Self(value))
        } else {
            Err(InvalidValue::Schema)
        }
    }
}
