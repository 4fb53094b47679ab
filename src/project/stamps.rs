//! Tells what was done to a copy without reading its files, so that the copy can be restored and used again.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::temporary;

/// Each entry of a folder as it was when it was copied, by its path from that folder. Names need not be text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Stamps(BTreeMap<OsString, Stamp>);

/// Enough to tell that an entry was replaced or written to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Stamp {
    Folder {
        mode: u32,
    },
    /// Dates are in seconds and nanoseconds. A copied file's is in the past, so a write changes it at once.
    Other {
        inode: u64,
        length: u64,
        mode: u32,
        modified: (i64, i64),
        changed: (i64, i64),
    },
}

impl Stamp {
    fn of(found: &Metadata) -> Self {
        if found.is_dir() {
            return Self::Folder { mode: found.mode() };
        }
        Self::Other {
            inode: found.ino(),
            length: found.len(),
            mode: found.mode(),
            modified: (found.mtime(), found.mtime_nsec()),
            changed: (found.ctime(), found.ctime_nsec()),
        }
    }
}

impl Stamps {
    /// Notes an entry that has just been copied.
    pub(super) fn note(&mut self, folder: &Path, path: &Path) -> Result<()> {
        self.0.insert(path.into(), Stamp::of(&folder.join(path).symlink_metadata()?));
        Ok(())
    }

    /// The entries that were touched or removed.
    pub(super) fn touched(&self, folder: &Path) -> Vec<PathBuf> {
        let now = |path| folder.join(path).symlink_metadata().ok().map(|found| Stamp::of(&found));
        let touched = self.0.iter().filter(|&(path, stamp)| now(path).as_ref() != Some(stamp));
        touched.map(|(path, _)| path.into()).collect()
    }

    /// Removes all that is new or was touched. Gives the entries to copy again, each folder before what it holds.
    pub(super) fn remove_changes(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut unchanged = HashSet::new();
        let mut walk = WalkDir::new(folder).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry?;
            let path = entry.path().strip_prefix(folder)?.as_os_str();
            if self.0.get(path) == Some(&Stamp::of(&entry.path().symlink_metadata()?)) {
                unchanged.insert(path.to_owned());
                continue;
            }
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            temporary::remove(entry.path())?;
        }
        Ok(self.0.keys().filter(|path| !unchanged.contains(*path)).map(PathBuf::from).collect())
    }
}
