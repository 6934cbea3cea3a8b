//! The `***` lines of a `*** Begin Patch` envelope.

pub(super) enum Marker<'a> {
    Begin,
    End,
    EndOfFile,
    Add(&'a str),
    Update(&'a str),
    Delete(&'a str),
    Move(&'a str),
}

pub(super) fn marker(line: &str) -> Option<Marker<'_>> {
    let words = line.trim_start_matches('*');
    if !(2..=5).contains(&(line.len() - words.len())) {
        return None;
    }
    let (key, path) = words.split_once(':').unwrap_or((words, ""));
    Some(match key.trim_matches([' ', '\t', '*']).to_lowercase().as_str() {
        "begin patch" => Marker::Begin,
        "end patch" | "end of patch" => Marker::End,
        "end of file" => Marker::EndOfFile,
        "add file" => Marker::Add(path),
        "update file" => Marker::Update(path),
        "delete file" => Marker::Delete(path),
        "move to" => Marker::Move(path),
        _ => return None,
    })
}

pub(super) fn opens(line: &str) -> bool {
    matches!(marker(line), Some(Marker::Begin))
}

pub(super) fn is_marker(line: &str) -> bool {
    marker(line).is_some()
}

pub(super) fn is_action(line: &str) -> bool {
    line.starts_with("***") && matches!(marker(line), Some(Marker::Add(_) | Marker::Update(_) | Marker::Delete(_)))
}

pub(super) fn is_end_of_file(line: &str) -> bool {
    matches!(marker(line), Some(Marker::EndOfFile))
}
