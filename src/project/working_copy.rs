//! A copy of a snapshot that tests may write to, and that is restored between executions.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::stamps::Stamps;
use super::tree::copy_entry;
use super::{Files, Mirror};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WorkingCopy {
    pub mirror: Mirror,
    /// The snapshot's own copy, from which files are restored.
    pub pristine: Mirror,
    stamps: Stamps,
    laid: Files,
}

impl WorkingCopy {
    /// Fills the empty folder `base`.
    pub(super) fn create(pristine: &Mirror, base: &Path) -> Result<Self> {
        let mirror = Mirror { base: base.to_owned(), ..pristine.clone() };
        let mut copy = Self { mirror, pristine: pristine.clone(), stamps: Stamps::default(), laid: Files::new() };
        for entry in WalkDir::new(&pristine.base).min_depth(1) {
            copy.copy_again(entry?.path().strip_prefix(&pristine.base)?)?;
        }
        Ok(copy)
    }

    /// Adds files to the project, which stay there through each [`Self::restore`].
    pub(super) fn lay(&mut self, files: Files) -> Result<()> {
        self.laid = files;
        let root = self.mirror.root();
        self.laid.iter().try_for_each(|(path, bytes)| self.write(&root.join(path), bytes))
    }

    /// Replaces each copy of the user's file `original`, which is absolute and free of links.
    pub(crate) fn replace(&self, original: &Path, bytes: &[u8]) -> Result<()> {
        let copies: Vec<_> = self.mirror.locate_all(original).into_iter().filter(|copy| copy.is_file()).collect();
        ensure!(!copies.is_empty(), "the copy of the project lacks {}", original.display());
        copies.iter().try_for_each(|copy| self.write(copy, bytes))
    }

    /// The one way in which the tool writes to a copy. It refuses a path that a link leads out of the copy.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let write = || -> Result<()> {
            let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(path);
            ensure!(existing.canonicalize()?.starts_with(&self.mirror.base), "a link leads out of the copy");
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            Ok(fs::write(path, bytes)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Undoes all that an execution did.
    pub(crate) fn restore(&mut self) -> Result<()> {
        let laid = std::mem::take(&mut self.laid);
        self.clear()?;
        self.lay(laid)
    }

    /// Makes this a copy of the snapshot alone again.
    pub(super) fn clear(&mut self) -> Result<()> {
        self.laid.clear();
        let missing = self.stamps.remove_changes(&self.mirror.base)?;
        missing.iter().try_for_each(|path| self.copy_again(path))
    }

    fn copy_again(&mut self, path: &Path) -> Result<()> {
        let from = self.pristine.base.join(path);
        let to = self.mirror.base.join(path);
        match fs::read_link(&from) {
            Ok(link) => symlink(link, &to)?,
            Err(_) => copy_entry(&from, &to)?,
        }
        self.stamps.note(&self.mirror.base, path)
    }
}
