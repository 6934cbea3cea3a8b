//! A fixture is a project: `//- path` starts each file, `$0` is the cursor, and a second `$0` ends a selection.

mod breakage;
mod graph;
mod scopes;
mod test_plans;

use std::collections::HashMap;
use std::sync::Arc;

use seed_edit::Files as _;
use seed_protocol::{Intent, Result};
use seed_workspace::Snapshot;

use crate::{Scope, Selection};

struct Fixture {
    _folder: tempfile::TempDir,
    snapshot: Snapshot,
    target: (String, Selection),
}

impl Fixture {
    fn new(fixture: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let mut target = None;
        for (name, text) in fixture.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap()) {
            if let Some((start, end)) = text.find("$0").zip(text.rfind("$0")) {
                target = Some((name.to_owned(), Selection::Bytes(start..start.max(end.saturating_sub(2)))));
            }
            std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            std::fs::write(root.join(name), text.replace("$0", "")).unwrap();
        }
        Self {
            _folder: folder,
            snapshot: Snapshot::new(root, HashMap::new(), &Default::default(), Arc::default()).unwrap(),
            target: target.unwrap(),
        }
    }

    fn scope(&self, intent: Intent) -> Result<Scope> {
        Scope::find(&self.snapshot.read(&self.snapshot.root().join(&self.target.0))?.unwrap(), &self.target.1, intent)
    }
}
