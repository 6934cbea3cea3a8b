//! Tests on what the real tools printed, and on small projects.

mod layouts;
mod recorded;

use std::collections::HashMap;
use std::fs;
use std::sync::Arc;

use seed_edit::Source;
use seed_workspace::scratch::Scratch;
use seed_workspace::{Exclusions, Snapshot, resolve_links};

use crate::{AllowList, Check};

struct Project {
    snapshot: Snapshot,
    /// The first file.
    target: Arc<Source>,
    _folder: Scratch,
}

impl Project {
    fn of(files: &[(&str, &str)]) -> Self {
        let folder = Scratch::new().unwrap();
        let root = resolve_links(&folder.folder("shop").unwrap());
        for (name, text) in files {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        }
        let snapshot = Snapshot::new(root.clone(), HashMap::new(), &Exclusions::default(), Arc::default()).unwrap();
        Self { target: snapshot.get(&root.join(files[0].0)).unwrap(), snapshot, _folder: folder }
    }

    fn check(&self, line: &str) -> Check {
        Check::new(shlex::split(line).unwrap(), self.snapshot.root(), &self.snapshot, &self.target)
    }
}

fn allowing(lines: &[&str]) -> AllowList {
    AllowList(lines.iter().map(|line| shlex::split(line).unwrap()).collect())
}
