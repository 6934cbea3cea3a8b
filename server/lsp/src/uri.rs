//! Converts between URIs and paths.

use std::path::{Path, PathBuf};

use tower_lsp_server::gen_lsp_types::Uri;
use url::Url;

/// Returns `None` for a buffer that is not a file. Neovim gives an unnamed buffer the URI `file://`.
pub(crate) fn to_path(uri: &Uri) -> Option<PathBuf> {
    // Some editors do not escape `#` and `?` in a file's name.
    let url = Url::parse(&uri.to_string().replace('#', "%23").replace('?', "%3F")).ok()?;
    if url.scheme() != "file" {
        return None;
    }
    url.to_file_path().ok().filter(|path| path.file_name().is_some())
}

/// The path inside a URI of another scheme, such as that of a notebook cell or a git revision.
pub(crate) fn path_within(uri: &Uri) -> Option<PathBuf> {
    let url = Url::parse(uri.as_ref()).ok()?;
    // VS Code may append `.git` to the path of a `git:` URI, to hide the buffer from language servers.
    let path = if url.scheme() == "git" { url.path().trim_end_matches(".git") } else { url.path() };
    let file = Url::parse(&format!("file:///{}", path.strip_prefix('/')?.trim_start_matches('/'))).ok()?;
    file.to_file_path().ok().filter(|path| path.file_name().is_some())
}

pub(crate) fn from_path(path: &Path) -> Uri {
    let url = Url::from_file_path(path).map_or_else(|()| path.to_string_lossy().into_owned(), String::from);
    url.replace('[', "%5B").replace(']', "%5D").into()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn raw_and_encoded_forms_name_one_file() {
        let path = Path::new("/my app/[id]/é#.ts");
        for uri in ["file:///my app/[id]/é#.ts", "file:///my%20app/%5Bid%5D/%c3%a9%23.ts", from_path(path).as_ref()] {
            assert_eq!(to_path(&uri.into()).as_deref(), Some(path));
        }
        assert_eq!(to_path(&"untitled:Untitled-1".into()), None);
        assert_eq!(to_path(&"file://".into()), None);
    }
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn drive_letters_and_shares_are_read_in_every_spelling() {
        let path = Path::new(r"C:\my app\a.ts");
        for uri in ["file:///C:/my%20app/a.ts", "file:///c%3A/my%20app/a.ts", from_path(path).as_ref()] {
            assert_eq!(to_path(&uri.into()).as_deref(), Some(path));
        }
        assert_eq!(to_path(&"file://host/share/a.ts".into()).as_deref(), Some(Path::new(r"\\host\share\a.ts")));
    }
}
