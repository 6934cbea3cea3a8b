//! Stdin and stdout. tokio's own hand every read and write to another thread, which takes longer than a menu does, so
//! they serve only what cannot be polled: a file, a terminal, or anything on Windows.

use tokio::io::{AsyncRead, AsyncWrite};

pub(super) fn input() -> Box<dyn AsyncRead + Unpin> {
    #[cfg(unix)]
    if let Some(Ok(pipe)) = pollable(std::io::stdin()).map(tokio::net::unix::pipe::Receiver::from_file_unchecked) {
        return Box::new(pipe);
    }
    Box::new(tokio::io::stdin())
}

pub(super) fn output() -> Box<dyn AsyncWrite + Unpin> {
    #[cfg(unix)]
    if let Some(Ok(pipe)) = pollable(std::io::stdout()).map(tokio::net::unix::pipe::Sender::from_file_unchecked) {
        return Box::new(pipe);
    }
    Box::new(tokio::io::stdout())
}

/// Helix and Emacs give a server pipes, and VS Code and Neovim give it sockets.
#[cfg(unix)]
fn pollable(stream: impl std::os::fd::AsFd) -> Option<std::fs::File> {
    use std::os::unix::fs::FileTypeExt as _;
    let file = std::fs::File::from(stream.as_fd().try_clone_to_owned().ok()?);
    let kind = file.metadata().ok()?.file_type();
    ((kind.is_fifo() || kind.is_socket()) && rustix::io::ioctl_fionbio(&file, true).is_ok()).then_some(file)
}
