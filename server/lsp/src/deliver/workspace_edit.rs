//! A change as one `WorkspaceEdit`, in the form that this editor takes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ropey::Rope;
use seed_edit::{Change, FileChange, text_edits};
use seed_protocol::{Error, Result};
use serde_json::{Value, json};
use tower_lsp_server::gen_lsp_types::{Position, Range, TextEdit, WorkspaceEdit};

use crate::buffers::Buffer;
use crate::editor::Editor;
use crate::{position, uri};

pub(super) fn can_make(editor: Editor, file: &FileChange) -> bool {
    match file {
        FileChange::Create(_) => editor.creates_files,
        FileChange::Delete(_) => editor.deletes_files,
        FileChange::Edit { .. } => editor.renames_files || !file.is_rename(),
    }
}

/// `rope` is the old text, where a buffer already has it as one.
pub(super) fn edits(file: &FileChange, rope: Option<&Rope>) -> Vec<TextEdit> {
    let (old, new) = file.texts();
    let rope = rope.cloned().unwrap_or_else(|| Rope::from_str(old));
    text_edits(old, new)
        .into_iter()
        .map(|edit| TextEdit { range: position::range(&rope, &edit.range), new_text: edit.text })
        .collect()
}

pub(super) fn build(editor: Editor, change: &Change, buffers: &HashMap<PathBuf, Buffer>) -> Result<WorkspaceEdit> {
    let uri_of = |path: &Path| buffers.get(path).map_or_else(|| uri::from_path(path), |buffer| buffer.uri.clone());
    // Neovim checks only the first entry's version, and what cannot be taken back goes last.
    let mut files: Vec<_> = change.files.iter().collect();
    files.sort_by_key(|file| (file.after().is_none() || file.is_rename(), !buffers.contains_key(&file.subject().path)));
    let mut steps: Vec<Value> = Vec::new();
    for file in files {
        let (path, buffer) = (&file.subject().path, buffers.get(&file.subject().path));
        let mut edits = edits(file, buffer.map(|buffer| buffer.document.rope()));
        if editor.hides_carriage_returns && buffer.is_none() {
            edits.iter_mut().for_each(|edit| edit.new_text = edit.new_text.replace("\r\n", "\n"));
        }
        if let Some(new) = file.after().filter(|_| file.before().is_none() || file.is_rename()) {
            make_room_for(&new.path, &new.name)?;
        }
        match file {
            FileChange::Delete(_) => {
                steps.push(json!({"kind": "delete", "uri": uri_of(path), "options": {"ignoreIfNotExists": true}}));
                continue;
            }
            // Without `ignoreIfExists`, Neovim and Helix empty a file that is there.
            FileChange::Create(_) => {
                steps.push(json!({"kind": "create", "uri": uri_of(path), "options": {"ignoreIfExists": true}}))
            }
            FileChange::Edit { new, .. } if file.is_rename() => {
                steps.push(json!({"kind": "rename", "oldUri": uri_of(path), "newUri": uri_of(&new.path), "options": {"ignoreIfExists": true}}));
            }
            FileChange::Edit { .. } => {}
        }
        if let [only] = &mut edits[..]
            && file.texts().0.is_empty()
            && editor.new_buffer_has_a_line
        {
            only.range = Range { end: Position { line: 1, character: 0 }, ..only.range };
        }
        let version = buffer.filter(|_| !file.is_rename()).map(|buffer| buffer.version);
        let uri = uri_of(file.after().map_or(path, |new| &new.path));
        steps.extend(
            (!edits.is_empty()).then(|| json!({"textDocument": {"uri": uri, "version": version}, "edits": edits})),
        );
    }
    let plain = || {
        steps
            .iter()
            .map(|step| (step["textDocument"]["uri"].as_str().unwrap_or_default().to_owned(), step["edits"].clone()))
            .collect::<Value>()
    };
    let edit = if editor.versions_edits { json!({"documentChanges": steps}) } else { json!({"changes": plain()}) };
    serde_json::from_value(edit)
        .map_err(|error| Error::refused(format!("The edit cannot be written as LSP: {error}. Please report this.")))
}

/// The last look before a file is made. Neovim makes no folder for one, and could then not save it.
fn make_room_for(path: &Path, name: &str) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        return Err(Error::stale(format!("{name} was created meanwhile.")));
    }
    let made = std::fs::create_dir_all(path.parent().unwrap_or(path));
    made.map_err(|error| {
        Error::refused(format!(
            "The folder for {name} cannot be made: {error}. Mend that, then apply it from the code actions."
        ))
    })
}
