//! Clean copies of a project, lent out one at a time and put right afterwards, so that copying is per worker.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::tree::{Exclude, Tree, copy_entry};
use crate::process::Infra;

/// Files to lay over a project, by their path from its root.
pub(crate) type Files = BTreeMap<PathBuf, Vec<u8>>;

/// Enough to tell that a file or link was replaced or written to. Folders have none.
type Stamp = Option<(u64, u64, i64, i64)>;

pub(crate) struct Pool {
    /// Copied once, so that edits to the project during a long run change nothing.
    pristine: Tree,
    idle: Mutex<Vec<(Tree, BTreeMap<PathBuf, Stamp>)>>,
}

impl Pool {
    pub(crate) fn new(root: &Path, exclude: &Exclude) -> Result<Self> {
        Ok(Self { pristine: Tree::copy(root, exclude)?, idle: Mutex::default() })
    }

    pub(crate) fn pristine(&self) -> &Path {
        self.pristine.path()
    }

    /// Calls `work` with the root of a copy that holds the project and `files`, and nothing else.
    pub(crate) fn lend<T>(&self, files: &Files, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let failed = || Infra("cannot prepare a copy of the project".to_owned());
        let idle = self.idle.lock().expect("no holder of the lock panics").pop();
        let (tree, mut clean) = match idle {
            Some(idle) => idle,
            None => {
                let tree = Tree::copy(self.pristine.path(), &Exclude::default())?;
                let clean = stamps(tree.path()).with_context(failed)?;
                (tree, clean)
            }
        };
        for (path, bytes) in files {
            let path = tree.path().join(path);
            let folder = path.parent().unwrap_or(&path);
            fs::create_dir_all(folder).and_then(|()| fs::write(&path, bytes)).with_context(failed)?;
        }
        let result = work(tree.path());
        // A copy that cannot be put right is dropped.
        if self.restore(tree.path(), &mut clean).is_ok() {
            self.idle.lock().expect("no holder of the lock panics").push((tree, clean));
        }
        result
    }

    fn restore(&self, root: &Path, clean: &mut BTreeMap<PathBuf, Stamp>) -> io::Result<()> {
        let now = stamps(root)?;
        for (path, stamp) in now.iter().rev().filter(|&(path, stamp)| clean.get(path) != Some(stamp)) {
            if stamp.is_none() { fs::remove_dir(root.join(path)) } else { fs::remove_file(root.join(path)) }?;
        }
        for (path, was) in clean.iter_mut().filter(|(path, was)| now.get(*path) != Some(was)) {
            copy_entry(self.pristine.path(), root, path)?;
            *was = stamp(&root.join(path).symlink_metadata()?);
        }
        Ok(())
    }
}

fn stamp(found: &fs::Metadata) -> Stamp {
    (!found.is_dir()).then(|| (found.ino(), found.len(), found.ctime(), found.ctime_nsec()))
}

fn stamps(root: &Path) -> io::Result<BTreeMap<PathBuf, Stamp>> {
    let stamped = |entry: Result<walkdir::DirEntry, walkdir::Error>| {
        let entry = entry?;
        Ok((
            entry.path().strip_prefix(root).unwrap_or(entry.path()).to_owned(),
            stamp(&entry.path().symlink_metadata()?),
        ))
    };
    WalkDir::new(root).min_depth(1).into_iter().map(stamped).collect()
}
