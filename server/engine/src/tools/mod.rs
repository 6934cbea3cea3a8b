//! The tools that one job offers its backend. Whatever goes wrong with a call goes back to the backend as its result.

mod built_in;
mod mcp;

use std::sync::Mutex;

use seed_protocol::{Tool, ToolCall};
use seed_skills::search;
use seed_workspace::{Masked, Snapshot, lock};
use serde_json::{Map, Value, json};

pub(crate) use self::built_in::tools as built_in_tools;
use self::mcp::Server;
pub(crate) use self::mcp::Servers;
use crate::trajectory::Recorder;
use crate::{Consent, Engine, Event, Host as _, Question};
use seed_settings::Settings;

const SEARCH: &str = "search_tools";
/// With more tools than this, a backend is shown only the built-in ones and a search for the rest.
const MAX_LISTED: usize = 10;
const FOUND: usize = 5;
/// The model APIs take no longer name.
const MAX_NAME: usize = 64;

/// A tool's output, or what went wrong.
type Output = Result<String, String>;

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
    /// Under the name that the backend knows it by.
    tool: Tool,
}

impl<'a> Toolbox<'a> {
    pub(crate) fn built_in(host: &'a Recorder<'a>, snapshot: &'a Snapshot) -> Self {
        Self { host, snapshot, external: Vec::new(), loaded: Mutex::default() }
    }

    /// Adds the tools of the MCP servers, which start now if they have not yet. One that cannot is left out.
    pub(crate) async fn add_servers(&mut self, engine: &'a Engine, settings: &'a Settings, is_trusted: bool) {
        let servers = Server::all(&engine.servers, settings, is_trusted.then(|| self.snapshot.root()));
        servers.iter().for_each(|server| self.host.hide(server.variables().map(|(_, value)| value)));
        let lists = futures_util::future::join_all(servers.iter().map(Server::tools).collect::<Vec<_>>()).await;
        let mut taken: Vec<String> =
            built_in_tools().into_iter().map(|tool| tool.name).chain([SEARCH.into()]).collect();
        for (server, list) in servers.into_iter().zip(lists) {
            let skipped = |cause: &String| {
                let words = format!("The MCP server `{}` is skipped, since {cause}. Check its `command`.", server.name);
                self.host.event(&Event::Warning(&self.host.redacted(&words)));
            };
            for tool in list.inspect_err(skipped).unwrap_or_default() {
                let fitted = |name: &str| {
                    name.chars()
                        .map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' })
                        .take(MAX_NAME)
                        .collect::<String>()
                };
                let names = [
                    tool.name.clone(),
                    format!("{}__{}", server.name, tool.name),
                    format!("tool{}_{}", taken.len(), tool.name),
                ];
                let Some(name) = names.iter().map(|name| fitted(name)).find(|name| !taken.contains(name)) else {
                    continue;
                };
                taken.push(name.clone());
                self.external.push(External { server, own_name: tool.name.clone(), tool: Tool { name, ..tool } });
            }
        }
        if !self.is_searched() {
            *lock(&self.loaded) = (0..self.external.len()).collect();
        }
    }

    fn is_searched(&self) -> bool {
        built_in_tools().len() + self.external.len() > MAX_LISTED
    }

    pub(crate) fn offered(&self) -> Vec<Tool> {
        let search = self.is_searched().then(|| Tool {
            name: SEARCH.into(),
            description: format!(
                "Finds the best {FOUND} of {} more tools, and lets you call them. Give `query` or `pattern`.",
                self.external.len()
            ),
            parameters: json!({"type": "object", "properties": {
                "query": {"type": "string", "description": "Words for what the tool does"},
                "pattern": {"type": "string", "description": "A regular expression"},
            }}),
        });
        let loaded = lock(&self.loaded);
        built_in_tools()
            .into_iter()
            .chain(search)
            .chain(loaded.iter().map(|&index| self.external[index].tool.clone()))
            .collect()
    }

    /// The output has its secrets masked.
    pub(crate) async fn call(&self, call: &ToolCall, files: &Masked) -> Output {
        self.host.event(&Event::Calling { tool: &call.name });
        if let Some(output) = built_in::call(call, self.snapshot, files) {
            return output;
        }
        let output = match self.external.iter().find(|external| external.tool.name == call.name) {
            Some(external) => self.call_external(external, &call.parameters).await,
            None if call.name == SEARCH && self.is_searched() => self.search(&call.parameters),
            None => {
                let names: Vec<_> = self.offered().into_iter().map(|tool| tool.name).collect();
                Err(format!("There is no such tool. Use one of {}.", names.join(", ")))
            }
        };
        // What a server prints is never part of an edit, so its secrets need no way back.
        output.map(|text| self.host.redacted(&text)).map_err(|text| self.host.redacted(&text))
    }

    async fn call_external(&self, external: &External<'_>, parameters: &Map<String, Value>) -> Output {
        let External { server, own_name, .. } = external;
        if !server.allows(own_name) {
            let question = Question {
                words: format!("{own_name} {}", json!(parameters)),
                place: format!("on the MCP server `{}`", server.name),
                may_be_remembered: false,
                unattended: "List the tool under that server's `allow` to call it unasked.",
            };
            if self.host.approve(&question).await == Consent::No {
                return Err("The user did not approve this call. Go on without it.".into());
            }
        }
        server.call(own_name, parameters).await
    }

    fn search(&self, parameters: &Map<String, Value>) -> Output {
        let texts: Vec<_> =
            self.external.iter().map(|it| format!("{}\n{}", it.tool.name, it.tool.description)).collect();
        let text = |key: &str| parameters.get(key).and_then(Value::as_str).filter(|text| !text.is_empty());
        let mut found = match (text("pattern"), text("query")) {
            (Some(pattern), _) => search::matching(&texts, pattern).map_err(|error| error.to_string())?,
            (_, Some(query)) => search::ranked(&texts, query),
            _ => return Err("Give `query` or `pattern`.".into()),
        };
        found.truncate(FOUND);
        let names: Vec<_> = found.iter().map(|&index| self.external[index].tool.name.as_str()).collect();
        let loaded = &mut *lock(&self.loaded);
        found.retain(|index| !loaded.contains(index));
        loaded.extend(found);
        Ok(if names.is_empty() { "No tool matches.".into() } else { format!("You can now call {}.", names.join(", ")) })
    }
}
