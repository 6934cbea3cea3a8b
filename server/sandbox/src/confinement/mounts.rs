//! Tells which folders the kernel lets an ordinary user lay an overlay on.

use std::path::{Path, PathBuf};

const LAYERABLE: [&str; 7] = ["ext4", "xfs", "btrfs", "tmpfs", "zfs", "f2fs", "overlay"];

/// Each mount point, and whether its file system can be a layer.
pub(super) struct Mounts(Vec<(PathBuf, bool)>);

impl Mounts {
    pub(super) fn read() -> Self {
        Self::parse(&String::from_utf8_lossy(&std::fs::read("/proc/self/mounts").unwrap_or_default()))
    }

    fn parse(table: &str) -> Self {
        let mount = |line: &str| {
            let mut fields = line.split(' ').skip(1);
            Some((fields.next()?.replace("\\040", " ").into(), LAYERABLE.contains(&fields.next()?)))
        };
        Self(table.lines().filter_map(mount).collect())
    }

    /// An overlay would uncover what a mount inside the folder covers, so the kernel refuses one there.
    pub(super) fn can_overlay(&self, folder: &Path) -> bool {
        if self.0.iter().any(|(point, _)| point != folder && point.starts_with(folder)) {
            return false;
        }
        let above = self.0.iter().filter(|(point, _)| folder.starts_with(point));
        above.max_by_key(|(point, _)| point.as_os_str().len()).is_some_and(|(_, is_layerable)| *is_layerable)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_with_a_mount_inside_or_on_a_foreign_disk_gets_no_overlay() {
        let mounts = Mounts::parse("a / ext4 rw 0 0\nb /mnt/c 9p rw 0 0\nc /opt/my\\040db/var xfs rw 0 0\nbroken\n");
        let answers =
            ["/opt/go", "/mnt/c/bin", "/opt/my db", "/opt/my db/var"].map(|it| mounts.can_overlay(it.as_ref()));
        assert_eq!(answers, [true, false, false, true]);
    }
}
