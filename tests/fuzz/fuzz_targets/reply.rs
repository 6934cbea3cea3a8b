//! Reading a reply and placing it never panics or hangs. An input is a file's text, a NUL, and the reply.

#![no_main]

use std::path::{Path, PathBuf};
use std::sync::Arc;

use seed_edit::{Ending, Files, Reply, Source, apply_edits, check, text_edits};
use seed_protocol::Result;

/// Every path with an extension has the same text, and any other is missing.
struct OneText<'a>(&'a str);

impl Files for OneText<'_> {
    fn locate(&self, written: &Path) -> Result<PathBuf> {
        Ok(written.with_extension(if written.extension().is_some() { "txt" } else { "" }))
    }

    fn read(&self, path: &Path) -> Result<Option<Arc<Source>>> {
        Ok(path.extension().map(|_| Arc::new(self.create(path, self.0))))
    }

    fn name(&self, path: &Path) -> String {
        path.to_string_lossy().into()
    }

    fn is_link(&self, _: &Path) -> bool {
        false
    }
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (text, reply) = input.split_once('\0').unwrap_or(("a\nb\n", input));
    for ending in [Ending::Unknown, Ending::Finished] {
        let change =
            Reply::parse(reply, ending).and_then(|reply| reply.to_change(&OneText(text), Some(Path::new("a.txt"))));
        let Ok(change) = change else { continue };
        let _ = check::soundness(&change);
        for (old, new) in change.files.iter().map(|file| file.texts()) {
            assert_eq!(apply_edits(old, text_edits(old, new)), new);
        }
    }
});
