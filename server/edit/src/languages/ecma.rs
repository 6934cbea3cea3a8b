use super::Conventions;

pub(super) struct Ecma;

impl Conventions for Ecma {
    /// The old text stays, so that the module still has the exports that other files import.
    fn failing_on_load(&self, text: &str) -> Option<String> {
        Some(format!("{text}\nthrow new Error('broken on purpose');\n"))
    }
}
