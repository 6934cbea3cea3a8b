//! Reads versions of files, from git's objects or from the disk.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use seed_edit::without_bom;
use seed_protocol::{Result, limits};

use super::version::{Kind, Version};
use super::{Obstacle, git_failed};
use crate::git::command::Git;

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/";

/// A file's text with its byte order mark, or why there is none.
#[derive(Clone)]
pub(super) struct Content(Result<Arc<str>, Obstacle>);

impl Content {
    fn of(bytes: &[u8]) -> Self {
        Self(match std::str::from_utf8(bytes) {
            Ok(text) if text.starts_with(LFS_POINTER) => Err(Obstacle::LargeFileStorage),
            Ok(text) if !text.contains('\0') => Ok(text.into()),
            _ => Err(Obstacle::NotText),
        })
    }

    pub(super) fn text(&self) -> Result<&str, Obstacle> {
        self.0.as_deref().map_err(|obstacle| *obstacle)
    }

    /// Line endings and a byte order mark do not count.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let plain = |text: &str| without_bom(text).replace("\r\n", "\n");
        matches!((self.text(), other.text()), (Ok(own), Ok(other)) if plain(own) == plain(other))
    }
}

pub(super) struct Contents<'a> {
    root: &'a Path,
    objects: HashMap<String, Content>,
}

impl<'a> Contents<'a> {
    /// Gets the objects of all these versions with two calls of git.
    pub(super) fn fetch<'v>(root: &'a Path, versions: impl Iterator<Item = &'v Version>) -> Result<Self> {
        let mut contents = Self { root, objects: HashMap::new() };
        let stored =
            versions.filter(|version| !version.is_on_disk && matches!(version.kind, Kind::File | Kind::Program));
        let wanted: String = stored.filter_map(|version| Some(format!("{}\n", version.object.as_ref()?))).collect();
        if wanted.is_empty() {
            return Ok(contents);
        }
        let (git, mut small) = (Git::new(root), String::new());
        let sizes = git.run(&["cat-file", "--batch-check"], wanted.as_bytes()).map_err(git_failed)?;
        for (object, size) in sizes.lines().filter_map(parse_header) {
            if size > limits::SOURCE_FILE.bytes() {
                contents.objects.insert(object.to_owned(), Content(Err(Obstacle::TooLarge)));
            } else {
                small.extend([object, "\n"]);
            }
        }
        let output = git.bytes(&["cat-file", "--batch"], small.as_bytes()).map_err(git_failed)?;
        let mut rest = output.as_slice();
        while let Some((object, bytes, after)) = next_object(rest) {
            contents.objects.insert(object.to_owned(), Content::of(bytes));
            rest = after;
        }
        Ok(contents)
    }

    pub(super) fn of(&self, name: &Path, version: &Version) -> Content {
        match version.kind {
            Kind::Link => Content(Err(Obstacle::Link)),
            Kind::Submodule => Content(Err(Obstacle::Submodule)),
            Kind::File | Kind::Program if version.is_on_disk => read(&self.root.join(name)),
            Kind::File | Kind::Program => {
                let fetched = version.object.as_ref().and_then(|object| self.objects.get(object));
                fetched.cloned().unwrap_or(Content(Err(Obstacle::NotFetched)))
            }
        }
    }
}

fn read(path: &Path) -> Content {
    // Reading a named pipe would never end.
    match path.metadata().ok().filter(std::fs::Metadata::is_file) {
        Some(metadata) if metadata.len() > limits::SOURCE_FILE.bytes() as u64 => Content(Err(Obstacle::TooLarge)),
        Some(_) => std::fs::read(path).map_or(Content(Err(Obstacle::Unreadable)), |bytes| Content::of(&bytes)),
        None => Content(Err(Obstacle::Unreadable)),
    }
}

/// An object's name and size. A missing object has no size.
fn parse_header(line: &str) -> Option<(&str, usize)> {
    let (object, size) = line.split_once(" blob ")?;
    Some((object, size.parse().ok()?))
}

/// The first object of `cat-file --batch`: its name, its bytes, and the rest of the output.
fn next_object(output: &[u8]) -> Option<(&str, &[u8], &[u8])> {
    let (header, rest) = output.split_at(output.iter().position(|byte| *byte == b'\n')?);
    let (object, size) = parse_header(std::str::from_utf8(header).ok()?)?;
    let (bytes, rest) = rest.get(1..)?.split_at_checked(size)?;
    Some((object, bytes, rest.get(1..)?))
}
