//! Puts the code that the server's start runs side by side. Spread over the whole binary, it takes a page fault for
//! every few functions, and keeps megabytes of its neighbours in memory. A stale list costs only that saving.

use std::env::var;
use std::path::{Path, PathBuf};
use std::process::Command;

const SCRIPT: &str = "server/cli/startup.ld";
const TARGET: &str = "x86_64-unknown-linux-gnu";

fn main() {
    println!("cargo::rerun-if-changed={SCRIPT}");
    let is = |name: &str, value: &str| var(name).is_ok_and(|set| set == value);
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let has_own_linker = var("RUSTC_LINKER").is_ok() || flags.contains("link");
    if !is("PROFILE", "release") || !is("TARGET", TARGET) || !is("HOST", TARGET) || has_own_linker {
        return;
    }
    // Only lld gets the script. GNU ld, which a distribution's Rust may use, takes over ten minutes to match it.
    if let Some(folder) = folder_of_lld() {
        println!("cargo::rustc-link-arg-bins=-B{}", folder.display());
        println!("cargo::rustc-link-arg-bins=-fuse-ld=lld");
        println!("cargo::rustc-link-arg-bins=-T{}/{SCRIPT}", env!("CARGO_MANIFEST_DIR"));
    }
}

fn folder_of_lld() -> Option<PathBuf> {
    let printed = Command::new(var("RUSTC").ok()?).args(["--print", "target-libdir"]).output().ok()?.stdout;
    let tools = Path::new(str::from_utf8(&printed).ok()?.trim_end()).with_file_name("bin");
    ["rust-lld", "gcc-ld/ld.lld"].iter().all(|name| tools.join(name).is_file()).then(|| tools.join("gcc-ld"))
}
