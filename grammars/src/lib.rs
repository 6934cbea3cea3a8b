//! What Seed knows about each language: a table row, a folder of queries, and a syntax gate.

mod definition;
mod facts;
mod gate;
mod imports;
mod language;
mod nodes;
mod rules;
mod table;

pub use definition::{Definition, docstring};
pub use facts::{Fact, Part, Role};
pub use gate::SyntaxError;
pub use imports::{Import, ImportStyle, Item};
pub use language::{DocStyle, DocstringStyle, Family, Language, Parsed, Traits};
pub use nodes::{NodeExt, Visit, walk, walk_range};
pub use rules::{Question, RuleMatch, RuleSet};
pub use table::LANGUAGES;
pub use tree_sitter::{InputEdit, Node, Point, Tree};

#[cfg(test)]
mod tests;
