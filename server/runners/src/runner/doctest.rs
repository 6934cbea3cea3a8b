//! The doc examples of one Python file, run by a driver that imports the file as part of its package.

use super::{Printed, Runner, records};
use crate::cases::Cases;

pub(crate) struct Doctest;

impl Runner for Doctest {
    fn framework(&self) -> &'static str {
        "doctest"
    }

    fn leading_words(&self) -> &'static [&'static str] {
        &["python", "-m", "seed_doctest"]
    }

    fn safe_flags(&self) -> &'static str {
        ""
    }

    fn reporting_flags(&self, _: &[&str]) -> (usize, Vec<String>) {
        (3, Vec::new())
    }

    fn modules(&self) -> &'static [(&'static str, &'static str)] {
        &[("seed_doctest.py", include_str!("seed_doctest.py"))]
    }

    fn read(&self, printed: &Printed<'_>) -> Cases {
        records::cases(&records::of(self.framework(), printed.report), printed)
    }
}
