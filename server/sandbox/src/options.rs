//! What the user lets a command reach.

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Commands run in a scratch copy, even where there is a sandbox.
    pub is_disabled: bool,
    pub has_network: bool,
    /// The names of more environment variables to pass on.
    pub variables: Vec<String>,
    /// More folders to show. A relative path starts at the home folder.
    pub readable: Vec<String>,
}
