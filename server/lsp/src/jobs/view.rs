//! Shows a job's report, diff or preview as a file in the editor.

use seed_engine::save_view;
use seed_protocol::Result;

use crate::session::Session;

/// Writes the text to the state folder and opens it. If the editor cannot, tells the user the path and returns false.
pub(super) async fn show(session: &Session, id: u64, title: &str, extension: &str, text: &str) -> Result<bool> {
    let path = save_view(title, extension, text)?;
    session.update_job(id, |entry| entry.views.push(path.clone()));
    let is_open = session.show(&path, None).await;
    if !is_open {
        session.outbox.info(&format!("Open {}", path.display()));
    }
    Ok(is_open)
}
