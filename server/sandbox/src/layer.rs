//! Writes unsaved buffers and a change into a folder that stands for the project.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use seed_protocol::Result;
use seed_workspace::scratch::{Layer, failed};

/// Writes a layer's texts under `to`, which stands for `root`. `delete` takes a file away.
pub(crate) fn lay(layer: &Layer, root: &Path, to: &Path, delete: &dyn Fn(&Path) -> io::Result<()>) -> Result<()> {
    let lay_one = |original: &Path, text: Option<&String>| {
        let path = to.join(original.strip_prefix(root).map_err(io::Error::other)?);
        if path.ancestors().take_while(|above| *above != to).any(Path::is_symlink) {
            return Err(io::Error::other(format!("{} is in a folder that the copy only links", original.display())));
        }
        fs::create_dir_all(path.parent().unwrap_or(to))?;
        let Some(text) = text else { return delete(&path) };
        let _ = fs::remove_file(&path);
        let mut file = File::create_new(&path)?;
        io::Write::write_all(&mut file, text.as_bytes())?;
        if let Ok(before) = original.metadata() {
            // Python takes a file for unchanged when its size and its time, in whole seconds, are.
            file.set_modified(SystemTime::now().max(before.modified()? + Duration::from_secs(2)))?;
            file.set_permissions(before.permissions())?;
        }
        Ok(())
    };
    layer.iter().try_for_each(|(path, text)| lay_one(path, text.as_ref())).map_err(failed)
}
