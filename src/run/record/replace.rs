//! Replaces several files of a run's folder together, or none of them, whatever ends the process.
//!
//! The new files are written to a folder inside the run's. Renaming that folder decides the change. Its files are then
//! moved to their places, and if that is cut short, the next command that opens the run moves the rest.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use super::Folder;
use super::folder::ATTEMPTS;
use crate::project::remove;

const STAGED: &str = ".tmp-next";
const DECIDED: &str = ".next";
/// A file among the new ones, which says that no old attempt stays.
const NO_OLD_ATTEMPTS: &str = ".no-old-attempts";

impl Folder {
    /// Lays the files that `fill` writes over this folder's. The caller holds the lock.
    pub(super) fn replace(&self, fill: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        let staged = Self(self.0.join(STAGED));
        let _ = remove(&staged.0);
        fill(&staged).inspect_err(|_| _ = remove(&staged.0))?;
        fs::rename(&staged.0, self.0.join(DECIDED)).with_context(|| format!("cannot write to {}", self.0.display()))?;
        self.finish_replacing()
    }

    /// For the folder that [`Self::replace`] gives to fill.
    pub(in crate::run) fn drop_old_attempts(&self) -> Result<()> {
        crate::files::write(&self.0.join(NO_OLD_ATTEMPTS), "")
    }

    pub(super) fn finish_replacing(&self) -> Result<()> {
        let decided = self.0.join(DECIDED);
        let finish = || -> io::Result<()> {
            // A command that only reads may come to this too, so they take turns.
            let turn = File::open(self.0.join("."))?;
            turn.lock()?;
            if decided.join(NO_OLD_ATTEMPTS).exists() {
                if self.has_attempts() {
                    remove(&self.0.join(ATTEMPTS))?;
                }
                fs::remove_file(decided.join(NO_OLD_ATTEMPTS))?;
            }
            if decided.exists() { move_over(&decided, &self.0.join(".")) } else { Ok(()) }
        };
        if !decided.exists() {
            return Ok(());
        }
        finish().with_context(|| format!("cannot move the files of {} to their places", decided.display()))
    }
}

fn move_over(from: &Path, to: &Path) -> io::Result<()> {
    if !(from.is_dir() && to.is_dir()) {
        return fs::rename(from, to);
    }
    for entry in from.read_dir()?.collect::<io::Result<Vec<_>>>()? {
        move_over(&entry.path(), &to.join(entry.file_name()))?;
    }
    fs::remove_dir(from)
}
