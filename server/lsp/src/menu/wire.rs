//! The menu's request and reply. Editors ask for it at every move of the cursor, so it is read and written directly,
//! without the framework's copies of the JSON.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp_server::gen_lsp_types::{Range, TextDocumentIdentifier};

use crate::commands::RunArgument;

pub(crate) const METHOD: &str = "textDocument/codeAction";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Params {
    pub(super) text_document: TextDocumentIdentifier,
    pub(super) range: Range,
    #[serde(default)]
    pub(super) context: Context,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Context {
    pub(super) diagnostics: Vec<Value>,
    only: Option<Vec<String>>,
    trigger_kind: Option<u32>,
}

impl Context {
    pub(super) fn is_automatic(&self) -> bool {
        self.trigger_kind == Some(2)
    }

    pub(super) fn wants(&self, kind: &str) -> bool {
        let covers = |wanted: &String| {
            wanted.is_empty() || kind.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.only.as_ref().is_none_or(|kinds| kinds.iter().any(covers))
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Item {
    CodeAction { title: String, kind: &'static str, command: Command },
    Command(Command),
}

#[derive(Serialize)]
pub(crate) struct Command {
    pub(super) title: String,
    pub(super) command: &'static str,
    pub(super) arguments: Arguments,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Arguments {
    Run(Box<[RunArgument; 1]>),
    Plain(Vec<Value>),
}
