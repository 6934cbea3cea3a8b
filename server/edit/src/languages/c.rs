use super::Conventions;
use crate::fragment::Item;

pub(super) struct C;

impl Conventions for C {
    /// A test may also be a whole program, or a macro such as `TEST` or `TEST_CASE`.
    fn is_test(&self, item: &Item) -> bool {
        item.has_test || item.name() == Some("main") || item.code.text().trim_start().starts_with("TEST")
    }
}
