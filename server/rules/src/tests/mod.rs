//! In a fixture, `«` and `»` mark the scope. With none, it is the whole file.

mod audit;
mod rewrites;
mod writing;

use std::collections::HashMap;
use std::sync::Arc;

use seed_context::{Scope, Selection};
use seed_edit::Files as _;
use seed_grammars::Language;
use seed_protocol::Intent;
use seed_workspace::{Document, Snapshot};

fn open(name: &str, fixture: &str) -> (Snapshot, Scope) {
    let root = tempfile::tempdir().unwrap().path().to_owned();
    let document = Document::new(&fixture.replace(['«', '»'], ""), Language::for_path(name.as_ref()));
    let snapshot =
        Snapshot::new(root.clone(), HashMap::from([(root.join(name), document)]), &Default::default(), Arc::default())
            .unwrap();
    let marked =
        fixture.find('«').zip(fixture.find('»')).map(|(start, end)| Selection::Bytes(start..end - '«'.len_utf8()));
    let scope = Scope::find(
        &snapshot.read(&root.join(name)).unwrap().unwrap(),
        &marked.unwrap_or(Selection::WholeFile),
        Intent::CodeRefactor,
    );
    (snapshot, scope.unwrap())
}
