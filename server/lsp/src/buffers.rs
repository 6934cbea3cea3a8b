//! The editor's open buffers.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use ropey::Rope;
use seed_grammars::Language;
use seed_workspace::{Document, UNTITLED, resolve_links, root_as_written};
use serde::Deserialize;
use tower_lsp_server::gen_lsp_types::{Range, TextDocumentItem, Uri};

use crate::jobs::Jobs;
use crate::{position, uri};

#[derive(Clone)]
pub(crate) struct Buffer {
    /// As the editor spells it, which is how it must be sent back.
    pub(crate) uri: Uri,
    pub(crate) version: i32,
    pub(crate) document: Document,
    /// The path before links are followed. A buffer that is no file has one made up.
    pub(crate) written_path: PathBuf,
    pub(crate) is_untitled: bool,
    pub(crate) language_id: String,
}

/// Keyed by path, with links followed, so that two spellings of one file are one buffer.
#[derive(Default)]
pub(crate) struct Buffers {
    pub(crate) by_path: HashMap<PathBuf, Buffer>,
    /// A file and a link to it can both be open, with different texts. The one used last is in `by_path`, and the
    /// others wait here.
    twins: Vec<(PathBuf, Buffer)>,
    paths: HashMap<String, PathBuf>,
    pub(crate) folders: Vec<PathBuf>,
    /// While an edit is on its way, every text that a buffer passes through.
    pub(crate) trail: Option<Vec<(PathBuf, Rope)>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Changes {
    text_document: Versioned,
    content_changes: Vec<Change>,
}

impl Changes {
    pub(crate) const METHOD: &str = "textDocument/didChange";
}

#[derive(Deserialize)]
struct Versioned {
    uri: Uri,
    version: i32,
}

#[derive(Deserialize)]
struct Change {
    /// With none, `text` is the whole file.
    range: Option<Range>,
    text: String,
}

const MAX_TRAIL: usize = 5000;

impl Buffers {
    pub(crate) fn path_of(&self, uri: &Uri) -> Option<PathBuf> {
        self.paths.get(uri.as_ref()).cloned().or_else(|| uri::to_path(uri).map(|path| resolve_links(&path)))
    }

    pub(crate) fn find(&self, uri: &Uri) -> Option<(&PathBuf, &Buffer)> {
        self.by_path.get_key_value(&self.path_of(uri)?)
    }

    pub(crate) fn default_folder(&self) -> PathBuf {
        self.folders.first().cloned().or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }

    /// The workspace's folders, with links followed.
    pub(crate) fn real_folders(&self) -> Vec<PathBuf> {
        self.folders.iter().map(|folder| resolve_links(folder)).collect()
    }

    pub(crate) fn root_of(&self, written_path: &Path) -> PathBuf {
        let folder = written_path.parent().unwrap_or(written_path);
        let around =
            self.folders.iter().filter(|other| folder.starts_with(other)).max_by_key(|other| other.as_os_str().len());
        let root = root_as_written(folder, around.map_or(folder, PathBuf::as_path));
        // A path that is a key has no links in it, so neither has a folder above it.
        if self.by_path.contains_key(written_path) { root.to_owned() } else { resolve_links(root) }
    }

    /// The project of a buffer, or else of the first workspace folder.
    pub(crate) fn root_for(&self, uri: Option<&str>) -> PathBuf {
        let buffer = uri.and_then(|uri| self.find(&uri.into()));
        self.root_of(&buffer.map_or_else(|| self.default_folder().join("file"), |(_, it)| it.written_path.clone()))
    }

    pub(crate) fn documents(&self) -> HashMap<PathBuf, Document> {
        self.by_path.iter().map(|(path, buffer)| (path.clone(), buffer.document.clone())).collect()
    }

    /// The file that a buffer shows a part or a version of. A path that is not one of this machine is taken from the
    /// workspace, so that its rules still apply.
    fn origin_of(&self, uri: &Uri) -> Option<PathBuf> {
        let path = uri::path_within(uri)?;
        if path.exists() || self.folders.iter().any(|folder| path.starts_with(folder)) {
            return Some(path);
        }
        let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
        Some(self.default_folder().join(names.collect::<PathBuf>()))
    }

    /// A path for a buffer that is no file, beside its origin if it has one. No two buffers get the same.
    fn made_up_path(&self, uri: &Uri, origin: Option<&Path>, language: Option<&Language>) -> PathBuf {
        let words: Vec<_> = seed_edit::words::words(uri.as_ref()).skip(1).collect();
        let name = match origin.and_then(Path::file_name) {
            Some(name) => name.to_string_lossy().into_owned(),
            None if words.is_empty() => "untitled".into(),
            None => words.join("-"),
        };
        let folder = origin.and_then(Path::parent).map_or_else(|| self.default_folder(), Path::to_owned);
        let ending = language.map_or("txt", |language| language.extensions[0]);
        let mut path = folder.join(format!("{name}{UNTITLED}.{ending}"));
        let mut number = 1;
        while self.by_path.get(&resolve_links(&path)).is_some_and(|other| other.uri != *uri) {
            number += 1;
            path = folder.join(format!("{name} {number}{UNTITLED}.{ending}"));
        }
        path
    }

    /// A buffer that is already open takes the new text.
    pub(crate) fn open(&mut self, item: TextDocumentItem, jobs: &mut Jobs) -> PathBuf {
        let language_id = serde_json::json!(item.language_id).as_str().unwrap_or_default().to_owned();
        let by_id = Language::for_id(&language_id);
        let real = uri::to_path(&item.uri);
        let origin = if real.is_none() { self.origin_of(&item.uri) } else { None };
        let written_path = real.clone().unwrap_or_else(|| self.made_up_path(&item.uri, origin.as_deref(), by_id));
        let path = resolve_links(&written_path);
        let language = Language::for_path(&path).or(by_id);
        self.bring_forward(&item.uri, jobs);
        let mut earlier = self.by_path.remove(&path);
        // What marks a place in the file was last told of this text.
        let known = earlier.as_ref().map(|buffer| buffer.document.rope().clone()).or_else(|| jobs.reopened(&path));
        known.iter().for_each(|known| _ = jobs.follow_to(&path, known, &item.text));
        self.twins.extend(earlier.take_if(|it| it.written_path != written_path).map(|twin| (path.clone(), twin)));
        let mut document = Document::new(&item.text, language);
        document.origin = origin.as_deref().map(resolve_links);
        self.paths.insert(item.uri.to_string(), path.clone());
        self.trail.iter_mut().for_each(|trail| trail.push((path.clone(), document.rope().clone())));
        self.by_path.insert(
            path.clone(),
            Buffer {
                uri: item.uri,
                version: item.version,
                document,
                written_path,
                is_untitled: real.is_none(),
                language_id,
            },
        );
        path
    }

    pub(crate) fn change(&mut self, changes: Changes, jobs: &mut Jobs) -> Option<PathBuf> {
        let Versioned { uri, version } = &changes.text_document;
        self.bring_forward(uri, jobs);
        let path = self.path_of(uri)?;
        let buffer = self.by_path.get_mut(&path)?;
        buffer.version = *version;
        for Change { range, text } in changes.content_changes {
            if let Some(range) = range {
                let range = position::offsets(buffer.document.rope(), range);
                jobs.follow(&path, &range, text.len());
                buffer.document.edit(range, &text);
            } else {
                // As small edits, so that the tree can follow.
                for edit in jobs.follow_to(&path, buffer.document.rope(), &text) {
                    buffer.document.edit(edit.range, &edit.text);
                }
            }
            if let Some(trail) = self.trail.as_mut().filter(|trail| trail.len() < MAX_TRAIL) {
                trail.push((path.clone(), buffer.document.rope().clone()));
            }
        }
        Some(path)
    }

    pub(crate) fn close(&mut self, uri: &Uri, jobs: &mut Jobs) -> Option<PathBuf> {
        let path = self.path_of(uri)?;
        self.paths.remove(uri.as_ref());
        if self.by_path.get(&path)?.uri == *uri
            && let Some(twin) = self.twins.iter().rfind(|(other, _)| *other == path).map(|(_, twin)| twin.uri.clone())
        {
            self.bring_forward(&twin, jobs);
        }
        match self.twins.iter().position(|(_, twin)| twin.uri == *uri) {
            Some(index) => drop(self.twins.remove(index)),
            None => jobs.closed(&path, self.by_path.remove(&path)?.document.rope()),
        }
        Some(path)
    }

    /// Makes a waiting twin the buffer of its file, and gives that file.
    pub(crate) fn bring_forward(&mut self, uri: &Uri, jobs: &mut Jobs) -> Option<PathBuf> {
        let (path, twin) = self.twins.iter_mut().find(|(_, twin)| twin.uri == *uri)?;
        let buffer = self.by_path.get_mut(path)?;
        jobs.follow_to(path, buffer.document.rope(), &twin.document.rope().to_string());
        std::mem::swap(buffer, twin);
        Some(path.clone())
    }
}
