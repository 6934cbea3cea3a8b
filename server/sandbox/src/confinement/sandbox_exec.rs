//! The `sandbox-exec` of macOS.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;

use seed_workspace::resolve_links;

use crate::reach::Reach;

/// Of two rules that match, the later one counts.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(deny file-read-data (regex #"^/dev/tty"))
"#;
const NETWORK: &str = r#"(allow network* system-socket)
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.trustd.agent"))
"#;

pub(super) fn command(folder: &Path, reach: &Reach) -> Command {
    let mut command = Command::new("/usr/bin/sandbox-exec");
    let mut profile = BASE.to_owned();
    let hidden = reach.hidden.iter().map(|path| ("deny file-read-data", path));
    let readable = reach.shown.iter().chain(&reach.granted).map(|path| ("allow file-read-data", path));
    let writable = reach.writable.iter().map(|path| ("allow file-read-data file-write*", path));
    for (number, (rule, path)) in hidden.chain(readable).chain(writable).enumerate() {
        // As a parameter, a path needs no quoting and cannot add a rule.
        let mut parameter = OsString::from(format!("PATH{number}="));
        parameter.push(resolve_links(path));
        command.arg("-D").arg(parameter);
        let _ = writeln!(profile, r#"({rule} (subpath (param "PATH{number}")))"#);
    }
    if reach.has_network {
        profile.push_str(NETWORK);
    }
    command.current_dir(folder).arg("-p").arg(profile);
    command
}
