use seed_engine::history::Record;
use seed_protocol::Result;

use crate::{Project, Success, apply, terminal};

pub(crate) fn execute(project: &Project) -> Result<Success> {
    let record = Record::latest(&project.root)?;
    let change = record.undo(&*project.snapshot()?)?;
    if change.is_empty() {
        terminal::note(&format!("The files no longer have {}: it was undone, or never saved.", record.title));
    } else {
        seed_engine::write_to_disk(&change, None)?;
        terminal::note(&format!("Undid {}: {}.", record.title, apply::size(&change)));
    }
    record.undone();
    Ok(true)
}
