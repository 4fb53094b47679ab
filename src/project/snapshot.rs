//! A project as it was at one moment, and working copies of that, which are lent to one job at a time.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use walkdir::WalkDir;

use super::mirror::Place;
use super::temporary::drop_together;
use super::tree::copy_entry;
use super::{Exclude, Files, Mirror, TempFolder, WorkingCopy, copy_folder, links};
use crate::error::{OrUnmeasured, Result};
use crate::files;

/// A folder around the project is left out if it has more files or more bytes than this.
const MOST_FILES: usize = 10_000;
const MOST_BYTES: u64 = 256 << 20;

/// What a snapshot holds. All paths are absolute.
pub(crate) struct Contents {
    pub root: PathBuf,
    pub exclude: Exclude,
    /// Files that it must hold wherever they are, such as the prelude.
    pub files: Vec<PathBuf>,
    /// What the tests may need beside the project, such as the rest of its checkout. Each is held unless it is large.
    pub surroundings: Vec<PathBuf>,
}

/// Later edits to the user's files change nothing here, and nothing done in a working copy reaches them.
pub(crate) struct Snapshot {
    pristine: Mirror,
    /// Holds `pristine`, until the snapshot is dropped.
    folder: Option<TempFolder>,
    /// Copies are reused, so that there are only as many as there are jobs at once.
    idle: Mutex<Vec<(TempFolder, WorkingCopy)>>,
    /// The surroundings that were too large, or could not be read.
    pub left_out: Vec<PathBuf>,
    /// What it does not hold of the folders that it holds.
    pub lacking: Vec<PathBuf>,
}

impl Snapshot {
    pub(crate) fn take(contents: &Contents) -> Result<Self> {
        let root = contents.root.canonicalize()?;
        Self::copy(&root, contents).or_unmeasured(&format!("cannot copy {} to a temporary folder", root.display()))
    }

    fn copy(root: &Path, contents: &Contents) -> anyhow::Result<Self> {
        let folder = TempFolder::new()?;
        let pristine = Mirror { base: folder.path().to_owned(), places: Vec::new() };
        let mut snapshot =
            Self { pristine, folder: Some(folder), idle: Mutex::default(), left_out: Vec::new(), lacking: Vec::new() };
        let mut followed = snapshot.add(Place::at_own_path(root), &contents.exclude)?;
        let mut outermost = vec![root.to_owned()];
        for path in contents.surroundings.iter().filter_map(|path| path.canonicalize().ok()) {
            let is_history = path.ends_with(".git");
            if snapshot.pristine.locate(&path).is_some() && !is_history {
                continue;
            }
            let held = snapshot.pristine.originals().into_iter().filter(|held| held.starts_with(&path));
            let exclude =
                Exclude { paths: contents.exclude.paths.iter().cloned().chain(held).collect(), globs: Vec::new() };
            let is_excluded = contents.exclude.paths.iter().any(|excluded| path.starts_with(excluded));
            if is_excluded {
                continue;
            } else if is_small(&path, &exclude.paths) {
                followed.extend(snapshot.add(Place::at_own_path(&path), &exclude)?);
                outermost.retain(|folder| !folder.starts_with(&path));
                outermost.extend((!is_history).then_some(path));
            } else {
                snapshot.left_out.push(path);
            }
        }
        for (number, file) in contents.files.iter().enumerate() {
            let mut place = Place::at_own_path(&file.canonicalize()?);
            match snapshot.pristine.locate(&place.original) {
                Some(copy) if copy.exists() => continue,
                // The file is excluded from a folder that is copied, and must not show there.
                Some(_) => place.position = Path::new(".aside").join(number.to_string()).join(place.position),
                None => {}
            }
            snapshot.add(place, &Exclude::default())?;
        }
        links::add_own_paths(&snapshot.pristine, followed)?;
        for folder in outermost {
            snapshot.lacking.extend(links::mend(&snapshot.pristine, &folder)?);
        }
        links::remove_strays(&snapshot.pristine)?;
        Ok(snapshot)
    }

    /// Copies a file or folder. Gives the places of what its links led to.
    fn add(&mut self, place: Place, exclude: &Exclude) -> anyhow::Result<Vec<Place>> {
        let copy = self.pristine.base.join(&place.position);
        let mut followed_links = Vec::new();
        if place.original.is_dir() {
            followed_links = copy_folder(&place.original, exclude, &copy)?;
        } else {
            fs::create_dir_all(copy.parent().unwrap_or(&copy))?;
            copy_entry(&place.original, &copy)?;
        }
        let mut followed = Vec::new();
        for link in followed_links.iter().filter(|link| copy.join(link).exists()) {
            let original = place.original.join(link).canonicalize()?;
            followed.push(Place { original, position: place.position.join(link) });
        }
        self.pristine.places.push(place);
        self.pristine.places.extend(followed.iter().cloned());
        Ok(followed)
    }

    /// The copy that no job gets, for reading only.
    pub(crate) fn pristine(&self) -> &Mirror {
        &self.pristine
    }

    /// A digest of what it holds beside the project, wherever that lies on this machine.
    pub(crate) fn digest_surroundings(&self, exclude: &Exclude) -> anyhow::Result<String> {
        let mut digests = Vec::new();
        let root = &self.pristine.places[0].original;
        for place in self.pristine.places.iter().filter(|place| !place.original.starts_with(root)) {
            let copy = self.pristine.base.join(&place.position);
            if copy.is_dir() {
                digests.push(exclude.digest(&copy)?);
            } else if copy.is_file() {
                digests.push(files::digest_file(Path::new(""), fs::File::open(copy)?)?);
            }
        }
        digests.sort();
        Ok(files::digest(digests))
    }

    /// Calls `work` with a copy that holds the snapshot and `files`, and nothing else.
    pub(crate) fn lend<T>(&self, files: &Files, work: impl FnOnce(&WorkingCopy) -> Result<T>) -> Result<T> {
        let idle = self.idle.lock().expect("no holder of the lock panics").pop();
        let prepare = || -> anyhow::Result<_> {
            let (folder, mut copy) = match idle {
                Some(idle) => idle,
                None => self.new_copy()?,
            };
            copy.lay(files.clone())?;
            Ok((folder, copy))
        };
        let (folder, mut copy) = prepare().or_unmeasured("cannot prepare a copy of the project")?;
        let result = work(&copy);
        // A copy that cannot be restored is dropped.
        if copy.clear().is_ok() {
            self.idle.lock().expect("no holder of the lock panics").push((folder, copy));
        }
        result
    }

    fn new_copy(&self) -> anyhow::Result<(TempFolder, WorkingCopy)> {
        let folder = TempFolder::new()?;
        let copy = WorkingCopy::create(&self.pristine, folder.path())?;
        Ok((folder, copy))
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        let idle = self.idle.get_mut().map(std::mem::take).unwrap_or_default();
        drop_together(idle.into_iter().map(|(folder, _)| folder).chain(self.folder.take()));
    }
}

/// Whether all of `path` can be read, and is within the limits. It stops looking as soon as it is not.
fn is_small(path: &Path, excluded: &[PathBuf]) -> bool {
    let is_copied = |entry: &walkdir::DirEntry| {
        let is_history = entry.depth() > 0 && entry.file_name() == ".git";
        !is_history && !TempFolder::is_one(entry.path()) && !excluded.iter().any(|path| path == entry.path())
    };
    let mut bytes = 0;
    for (count, entry) in WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_copied).enumerate() {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                match fs::File::open(entry.path()).and_then(|file| file.metadata()) {
                    Ok(found) => bytes += found.len(),
                    Err(_) => return false,
                }
            }
            Err(error) if !error.path().is_some_and(Path::is_symlink) => return false,
            _ => {}
        }
        if count > MOST_FILES || bytes > MOST_BYTES {
            return false;
        }
    }
    true
}
