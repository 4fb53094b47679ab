//! Copies of one folder that are restored and lent again, since making one of a large project takes long.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, ensure};

use super::stamps::Stamps;
use super::temporary::drop_together;
use super::tree::copy_within;
use super::{Exclude, TempFolder};

/// The copies that nobody uses at the moment, each in a temporary folder.
#[derive(Default)]
pub(crate) struct Spares(Mutex<Vec<(TempFolder, Stamps)>>);

/// A copy in use. When this is dropped, the copy is restored and becomes a spare.
pub(crate) struct Loan<'a> {
    spares: &'a Spares,
    original: PathBuf,
    place: PathBuf,
    mode: fs::Permissions,
    stamps: Stamps,
}

impl Spares {
    /// Puts a copy of `original` at the new path `place`, in a temporary folder. Each call gives the same `original`
    /// and `exclude`, and the original does not change.
    pub(crate) fn lend(&self, original: &Path, exclude: &Exclude, place: &Path) -> Result<Loan<'_>> {
        let original = original.canonicalize()?;
        let spare = self.0.lock().expect("no holder of the lock panics").pop();
        let stamps = match spare {
            Some((folder, stamps)) => {
                fs::rename(folder.path(), place)?;
                stamps
            }
            None => {
                let mut stamps = Stamps::default();
                fs::create_dir(place)?;
                for path in exclude.walk(&original)? {
                    copy_within(&original, &path, place)?;
                    stamps.note(place, &path)?;
                }
                stamps
            }
        };
        Ok(Loan { spares: self, original, place: place.to_owned(), mode: place.metadata()?.permissions(), stamps })
    }
}

impl Drop for Spares {
    fn drop(&mut self) {
        drop_together(self.0.get_mut().map(std::mem::take).unwrap_or_default());
    }
}

impl Loan<'_> {
    /// The entries of the original that were touched or removed in the copy.
    pub(crate) fn touched(&self) -> Vec<PathBuf> {
        self.stamps.touched(&self.place)
    }

    fn give_back(&mut self) -> Result<()> {
        ensure!(self.place.symlink_metadata()?.is_dir(), "the copy was replaced by a link");
        fs::set_permissions(&self.place, self.mode.clone())?;
        for path in self.stamps.remove_changes(&self.place)? {
            copy_within(&self.original, &path, &self.place)?;
            self.stamps.note(&self.place, &path)?;
        }
        let folder = TempFolder::new()?;
        fs::rename(&self.place, folder.path())?;
        let spare = (folder, std::mem::take(&mut self.stamps));
        self.spares.0.lock().expect("no holder of the lock panics").push(spare);
        Ok(())
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        // A copy that cannot be restored is removed with the folder that holds it.
        let _ = self.give_back();
    }
}
