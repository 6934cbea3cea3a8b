//! Who may read and write a file, and how that is kept when the file is written.

use std::fs::File;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Access {
    /// Unix permissions. With `None`, a new file gets the default permissions.
    mode: Option<u32>,
    /// Linux's access control list, as the kernel stores it. If the list were dropped, its mask would become the
    /// group's permissions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    acl: Option<Vec<u8>>,
}

impl Access {
    pub const OWNER_ONLY: Self = Self { mode: Some(0o600), acl: None };

    /// The access to an existing file, or the default if the file is missing.
    pub fn of(path: &Path) -> Self {
        #[cfg(unix)]
        let mode = path.metadata().ok().map(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o7777);
        #[cfg(not(unix))]
        let mode = None;
        Self { mode, acl: platform::acl_of(path) }
    }

    pub fn apply_to(&self, file: &File) -> io::Result<()> {
        let Some(mode) = self.mode else { return Ok(()) };
        platform::set_acl(file, self.acl.as_deref())?;
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode))?;
        #[cfg(not(unix))]
        let _ = mode;
        Ok(())
    }
}

pub(crate) use platform::can_be_replaced;

#[cfg(target_os = "linux")]
mod platform {
    use std::os::unix::fs::MetadataExt as _;

    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr, listxattr_query};
    use rustix::process::{getegid, geteuid};

    use super::{File, Path, io};

    const ACL: &str = "system.posix_acl_access";

    /// Whether a new file could replace this file without losing a hard link, an owner or an extended attribute.
    pub(crate) fn can_be_replaced(path: &Path) -> bool {
        let has_attributes = listxattr_query(path).is_ok_and(|size| size > 0);
        let is_ours = |file: &std::fs::Metadata| (file.uid(), file.gid()) == (geteuid().as_raw(), getegid().as_raw());
        !has_attributes && path.metadata().is_ok_and(|file| file.nlink() == 1 && is_ours(&file))
    }

    pub(super) fn acl_of(path: &Path) -> Option<Vec<u8>> {
        // The kernel limits an attribute to 64 KiB.
        let mut acl = vec![0; 1 << 16];
        let size = getxattr(path, ACL, &mut acl[..]).ok()?;
        Some(acl[..size].to_vec())
    }

    pub(super) fn set_acl(file: &File, acl: Option<&[u8]>) -> io::Result<()> {
        match acl {
            Some(acl) => fsetxattr(file, ACL, acl, XattrFlags::empty())?,
            // A new file may have inherited a list from its folder. Removal fails harmlessly if there is no list.
            None => drop(fremovexattr(file, ACL)),
        }
        Ok(())
    }
}

/// On other systems Seed cannot copy an access control list, so files are always overwritten in place.
#[cfg(not(target_os = "linux"))]
mod platform {
    use super::{File, Path, io};

    pub(crate) fn can_be_replaced(_: &Path) -> bool {
        false
    }

    pub(super) fn acl_of(_: &Path) -> Option<Vec<u8>> {
        None
    }

    pub(super) fn set_acl(_: &File, _: Option<&[u8]>) -> io::Result<()> {
        Ok(())
    }
}
