//! mypy, read from its plain output.

use std::path::Path;

use seed_grammars::Family;
use seed_workspace::Snapshot;

use super::{Command, TypeChecker, TypeError, configured_in, placed_lines};
use crate::packages::{table, text_of, value_of};
use crate::runner::owned;

const CONFIGS: [(&str, &str); 4] =
    [("mypy.ini", "[mypy"), (".mypy.ini", "[mypy"), ("pyproject.toml", "[tool.mypy"), ("setup.cfg", "[mypy")];
/// With this as its cache, mypy writes none.
const NO_CACHE: &str = if cfg!(windows) { "--cache-dir=nul" } else { "--cache-dir=/dev/null" };

pub(super) struct Mypy;

impl TypeChecker for Mypy {
    fn family(&self) -> Family {
        Family::Python
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["mypy"]
    }

    fn commands<'a>(&self, snapshot: &'a Snapshot, file: &'a Path) -> Vec<Command<'a>> {
        let Some(folder) = configured_in(snapshot, file, &CONFIGS) else { return Vec::new() };
        let mut words = owned(&["mypy", "--no-pretty", "--no-error-summary", NO_CACHE]);
        let names_files = CONFIGS.iter().any(|(name, mark)| {
            let (text, heading) = (text_of(snapshot, &folder.join(name)), format!("{mark}]"));
            ["files", "packages", "modules"].iter().any(|key| value_of(table(&text, &heading), key).is_some())
        });
        if !names_files {
            // Over a whole project, mypy stops at the first two scripts that share a name.
            let top = file.strip_prefix(folder).ok().and_then(Path::parent).and_then(|inside| inside.iter().next());
            words.push(top.map_or(".".to_owned(), |top| format!("./{}", top.display())));
        }
        vec![(words, folder)]
    }

    fn read(&self, output: &str) -> Vec<TypeError> {
        let error =
            |(file, line, rest): (&str, usize, &str)| Some(TypeError::new(file, line, rest.strip_prefix("error: ")?));
        placed_lines(output).filter_map(error).collect()
    }
}
