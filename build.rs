//! Puts the code that the server's start runs side by side. Spread over the whole binary, it takes a page fault for
//! every few functions, and keeps megabytes of its neighbours in memory. A stale list costs only that saving.

use std::env::var;

const SCRIPT: &str = "server/cli/startup.ld";

fn main() {
    println!("cargo::rerun-if-changed={SCRIPT}");
    let is = |name: &str, value: &str| var(name).is_ok_and(|set| set == value);
    // The default linkers read the script. Others, such as mold and zig, may not.
    let flags = var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let has_own_linker = var("RUSTC_LINKER").is_ok() || flags.contains("link");
    if is("PROFILE", "release") && is("TARGET", "x86_64-unknown-linux-gnu") && !has_own_linker {
        println!("cargo::rustc-link-arg-bins=-T{}/{SCRIPT}", env!("CARGO_MANIFEST_DIR"));
    }
}
