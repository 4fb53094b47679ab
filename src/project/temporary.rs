//! Temporary folders, which are removed whatever was done in them.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const PREFIX: &str = "evalsuite-";

/// A new folder that is removed when this is dropped.
#[derive(Debug)]
pub(crate) struct TempFolder(PathBuf);

impl TempFolder {
    pub(crate) fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(Self::own_prefix()).tempdir()?;
        let path = folder.path().canonicalize()?;
        _ = folder.keep();
        Ok(Self(path))
    }

    /// How the names of this process's folders begin, and of no other's.
    pub(crate) fn own_prefix() -> &'static str {
        static OWN: LazyLock<String> = LazyLock::new(|| format!("{PREFIX}{:012x}-", fastrand::u64(..1 << 48)));
        &OWN
    }

    /// Removes the folders of the process whose [`Self::own_prefix`] this is.
    pub(crate) fn remove_all(prefix: &str) -> io::Result<()> {
        let paths = fs::read_dir(std::env::temp_dir())?.flatten().map(|entry| entry.path());
        paths.filter(|path| has_prefix(path, PREFIX) && has_prefix(path, prefix)).try_for_each(|path| remove(&path))
    }

    /// Absolute, and free of links.
    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Whether `path` is such a folder, of this process or another. A project may hold them, if it holds `TMPDIR`.
    pub(super) fn is_one(path: &Path) -> bool {
        has_prefix(path, PREFIX) && path.parent() == std::env::temp_dir().canonicalize().ok().as_deref()
    }

    /// Removes all that a folder holds.
    pub(crate) fn empty(folder: &Path) -> io::Result<()> {
        fs::read_dir(folder)?.try_for_each(|entry| remove(&entry?.path()))
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        let _ = remove(&self.0);
    }
}

/// Drops each owner of a temporary folder on a thread of its own, as removing many files mostly waits for the disk.
pub(super) fn drop_together(owners: impl IntoIterator<Item = impl Send>) {
    std::thread::scope(|scope| {
        for owner in owners {
            scope.spawn(move || drop(owner));
        }
    });
}

fn has_prefix(path: &Path, prefix: &str) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

/// Removes a file, a link or a whole folder, also one that was made read-only. It follows no link.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    if fs::remove_dir_all(path).is_ok() {
        return Ok(());
    }
    fs::set_permissions(path, Permissions::from_mode(0o700))?;
    TempFolder::empty(path)?;
    fs::remove_dir(path)
}
