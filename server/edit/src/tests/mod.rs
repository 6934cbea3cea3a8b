mod checks;
mod model_replies;
mod properties;
mod replies;
mod rewrites;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use seed_protocol::Result;

use crate::{Ending, Files, Reply, Source, check};

/// Files in memory.
#[derive(Debug, Clone, PartialEq)]
struct Memory(BTreeMap<String, String>);

impl Files for Memory {
    fn locate(&self, written: &Path) -> Result<PathBuf> {
        Ok(written.strip_prefix(".").unwrap_or(written).to_owned())
    }

    fn read(&self, path: &Path) -> Result<Option<Arc<Source>>> {
        Ok(self.0.get(&self.name(path)).map(|text| Arc::new(self.create(path, text))))
    }

    fn name(&self, path: &Path) -> String {
        path.to_string_lossy().into()
    }

    fn is_link(&self, _: &Path) -> bool {
        false
    }
}

impl Memory {
    fn one(name: &str, text: &str) -> Self {
        Self([(name.to_owned(), text.to_owned())].into())
    }

    /// The files after a pasted reply.
    fn after(&self, reply: &str) -> Result<Self> {
        let change = Reply::parse(reply, Ending::Unknown)?.to_change(self, None)?;
        check::soundness(&change)?;
        let mut files = self.0.clone();
        for file in change.paths() {
            files.remove(file.name);
            files.extend(file.new.map(|new| (file.name.to_owned(), new.saved_text())));
        }
        Ok(Self(files))
    }
}

fn source(name: &str, text: &str) -> Arc<Source> {
    Arc::new(Source::new(name.into(), name.into(), text))
}

fn fixture(name: &str) -> Vec<serde_json::Value> {
    let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
