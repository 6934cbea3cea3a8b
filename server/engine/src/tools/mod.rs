//! The tools that one job offers its backend. Whatever goes wrong with a call goes back to the backend as its result.

mod built_in;
mod error;
mod mcp;

use std::sync::Mutex;

use seed_protocol::{Tool, ToolCall};
use seed_settings::Settings;
use seed_skills::search;
use seed_workspace::{Masked, Snapshot, lock};
use serde_json::{Map, Value, json};

pub(crate) use self::built_in::tools as built_in_tools;
pub(crate) use self::error::ToolError;
use self::mcp::Server;
pub(crate) use self::mcp::Servers;
use crate::trajectory::Recorder;
use crate::{Consent, Event, Host as _, Question};

const SEARCH: &str = "search_tools";
/// With more tools than this, a backend is shown only the built-in ones and a search for the rest.
const MAX_LISTED: usize = 10;
const MAX_FOUND: usize = 5;
/// The longest tool name that the model APIs accept.
const MAX_NAME: usize = 64;

/// What a backend is told about a call, with secrets masked.
pub(crate) struct CallResult {
    pub(crate) text: String,
    pub(crate) is_error: bool,
}

impl From<Result<String, ToolError>> for CallResult {
    fn from(result: Result<String, ToolError>) -> Self {
        match result {
            Ok(text) => Self { text, is_error: false },
            Err(error) => Self { text: error.to_string(), is_error: true },
        }
    }
}

pub(crate) struct Toolbox<'a> {
    host: &'a Recorder<'a>,
    /// What the built-in tools read.
    snapshot: &'a Snapshot,
    external: Vec<External<'a>>,
    /// The indexes of the external tools that are shown.
    loaded: Mutex<Vec<usize>>,
}

struct External<'a> {
    server: Server<'a>,
    own_name: String,
    /// The tool as the backend sees it, renamed if `own_name` was taken or invalid.
    tool: Tool,
}

impl<'a> Toolbox<'a> {
    pub(crate) fn built_in(host: &'a Recorder<'a>, snapshot: &'a Snapshot) -> Self {
        Self { host, snapshot, external: Vec::new(), loaded: Mutex::default() }
    }

    /// Adds the tools of the MCP servers, starting them if need be. A server that fails is skipped with a warning.
    pub(crate) async fn add_servers(&mut self, pool: &'a Servers, settings: &'a Settings, is_trusted: bool) {
        let servers = Server::all(pool, settings, is_trusted.then(|| self.snapshot.root()));
        for server in &servers {
            self.host.hide(server.variables().map(|(_, value)| value));
        }
        let lists = futures_util::future::join_all(servers.iter().map(Server::tools).collect::<Vec<_>>()).await;
        let mut taken: Vec<String> =
            built_in_tools().into_iter().map(|tool| tool.name).chain([SEARCH.into()]).collect();
        for (server, list) in servers.into_iter().zip(lists) {
            let tools = match list {
                Ok(tools) => tools,
                Err(cause) => {
                    let words =
                        format!("The MCP server `{}` is skipped, since {cause}. Check its `command`.", server.name);
                    self.host.event(&Event::Warning(&self.host.redacted(&words)));
                    continue;
                }
            };
            for tool in tools {
                let Some(name) = free_name(server.name, &tool.name, &taken) else { continue };
                taken.push(name.clone());
                self.external.push(External { server, own_name: tool.name.clone(), tool: Tool { name, ..tool } });
            }
        }
        if !self.needs_search() {
            *lock(&self.loaded) = (0..self.external.len()).collect();
        }
    }

    fn needs_search(&self) -> bool {
        built_in_tools().len() + self.external.len() > MAX_LISTED
    }

    pub(crate) fn offered(&self) -> Vec<Tool> {
        let mut tools = built_in_tools();
        if self.needs_search() {
            tools.push(search_tool(self.external.len()));
        }
        tools.extend(lock(&self.loaded).iter().map(|&index| self.external[index].tool.clone()));
        tools
    }

    pub(crate) async fn call(&self, call: &ToolCall, files: &Masked) -> CallResult {
        self.host.event(&Event::Calling { tool: &call.name });
        if let Some(output) = built_in::call(call, self.snapshot, files) {
            return output.into();
        }
        let output = match self.external.iter().find(|external| external.tool.name == call.name) {
            Some(external) => self.call_external(external, &call.parameters).await,
            None if call.name == SEARCH && self.needs_search() => self.search(&call.parameters),
            None => Err(ToolError::UnknownTool { offered: self.offered().into_iter().map(|tool| tool.name).collect() }),
        };
        let result = CallResult::from(output);
        // A server's output is never part of an edit, so its secrets are redacted and not masked reversibly.
        CallResult { text: self.host.redacted(&result.text), ..result }
    }

    async fn call_external(
        &self,
        external: &External<'_>,
        parameters: &Map<String, Value>,
    ) -> Result<String, ToolError> {
        let External { server, own_name, .. } = external;
        if !server.allows(own_name) {
            let question = Question {
                words: format!("{own_name} {}", json!(parameters)),
                place: format!("on the MCP server `{}`", server.name),
                may_be_remembered: false,
                unattended: "List the tool under that server's `allow` to call it unasked.",
            };
            if self.host.approve(&question).await == Consent::No {
                return Err(ToolError::NotApproved);
            }
        }
        server.call(own_name, parameters).await
    }

    fn search(&self, parameters: &Map<String, Value>) -> Result<String, ToolError> {
        let texts: Vec<_> =
            self.external.iter().map(|it| format!("{}\n{}", it.tool.name, it.tool.description)).collect();
        let text = |key: &str| parameters.get(key).and_then(Value::as_str).filter(|text| !text.is_empty());
        let mut found = match (text("pattern"), text("query")) {
            (Some(pattern), _) => search::matching(&texts, pattern)?,
            (_, Some(query)) => search::ranked(&texts, query),
            _ => return Err(ToolError::NoQuery),
        };
        found.truncate(MAX_FOUND);
        let names: Vec<_> = found.iter().map(|&index| self.external[index].tool.name.as_str()).collect();
        let loaded = &mut *lock(&self.loaded);
        found.retain(|index| !loaded.contains(index));
        loaded.extend(found);
        Ok(if names.is_empty() { "No tool matches.".into() } else { format!("You can now call {}.", names.join(", ")) })
    }
}

/// A name for an MCP tool that the model APIs accept and no other tool has.
fn free_name(server: &str, tool: &str, taken: &[String]) -> Option<String> {
    let allowed = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let candidates = [tool.to_owned(), format!("{server}__{tool}"), format!("tool{}_{tool}", taken.len())];
    candidates
        .iter()
        .map(|name| name.chars().map(allowed).take(MAX_NAME).collect::<String>())
        .find(|name| !taken.contains(name))
}

fn search_tool(count: usize) -> Tool {
    Tool {
        name: SEARCH.into(),
        description: format!(
            "Finds the best {MAX_FOUND} of {count} more tools, and lets you call them. Give `query` or `pattern`."
        ),
        parameters: json!({"type": "object", "properties": {
            "query": {"type": "string", "description": "Words for what the tool does"},
            "pattern": {"type": "string", "description": "A regular expression"},
        }}),
    }
}
