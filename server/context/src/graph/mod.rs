//! The dependency graph: what a scope uses and what uses it, found by resolving names as a compiler would.
//!
//! Nothing is indexed. Each question parses only the files and scopes that its answer passes through, and when in
//! doubt the answer is nothing, since a namesake misleads a model more than a gap does.

mod breakage;
mod callbacks;
mod callers;
mod dangling;
mod eval;
mod lookup;
mod members;
mod modules;
mod names;
mod narrowing;
mod related;
mod resolver;
mod table;
mod uses;

use seed_workspace::{Snapshot, joined};
use typed_arena::Arena;

pub use self::breakage::{BrokenUse, broken_callers, undefined_names};
pub(crate) use self::modules::exported_names;
pub use self::names::{Bound, Names};
pub use self::related::Related;
use self::resolver::Resolver;
use crate::Scope;

#[derive(Debug, Default)]
pub struct Graph {
    pub imported_modules: Vec<String>,
    pub called_functions: Vec<String>,
    /// Nearest first: what is called, before what is only named.
    pub definitions: Vec<Related>,
    /// The target's tests are among these.
    pub callers: Vec<Related>,
}

/// Resolving recurses through imports and expressions, to a depth that `Resolver` bounds.
const STACK: usize = 32 << 20;

impl Graph {
    pub fn of(snapshot: &Snapshot, scope: &Scope) -> Self {
        let Some(parsed) = scope.file.parsed() else { return Self::default() };
        std::thread::scope(|threads| {
            let thread = std::thread::Builder::new().stack_size(STACK);
            let callers = thread.spawn_scoped(threads, || Resolver::new(snapshot, &Arena::new()).callers(scope));
            let mut imported_modules: Vec<String> = Vec::new();
            for module in parsed.imports().iter().map(|import| import.as_written(parsed.language.family())) {
                if !imported_modules.contains(&module) {
                    imported_modules.push(module);
                }
            }
            let (called_functions, definitions) =
                stacker::grow(STACK, || Resolver::new(snapshot, &Arena::new()).uses(scope));
            Self { imported_modules, called_functions, definitions, callers: callers.map(joined).unwrap_or_default() }
        })
    }
}
