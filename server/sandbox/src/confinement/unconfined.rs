//! No confinement: the command runs as the user.

use std::path::Path;
use std::process::Command;

pub(crate) fn command(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder);
    command
}
