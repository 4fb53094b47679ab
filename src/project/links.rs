//! Completes a snapshot, so that each path which leads to a file of the user's leads to the copy of that file.
//!
//! Each folder is first copied on its own, without what another one has brought. That leaves gaps where links join them.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::mirror::Place;
use super::{Mirror, TempFolder};

/// The copy holds what a link led to in the place of that link. This makes its own path lead there too.
pub(super) fn add_own_paths(mirror: &Mirror, mut followed: Vec<Place>) -> io::Result<()> {
    // A folder sorts before what it holds.
    followed.sort_by(|one, other| one.original.cmp(&other.original));
    followed.dedup_by(|inner, outer| inner.original.starts_with(&outer.original));
    for Place { original, position } in followed {
        let own_path = mirror.at_own_path(&original);
        if own_path.symlink_metadata().is_err() {
            fs::create_dir_all(own_path.parent().unwrap_or(&own_path))?;
            link(&own_path, &mirror.base.join(position))?;
        }
    }
    Ok(())
}

/// Points each link in the user's `folder` at the copy of what it leads to. Gives the entries that the copy still lacks.
pub(super) fn mend(mirror: &Mirror, folder: &Path) -> io::Result<Vec<PathBuf>> {
    let root = &mirror.places[0].original;
    let mut lacking = Vec::new();
    let mut walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        // What cannot be read was excluded, or copying it would have failed.
        let Ok(entry) = entry else { continue };
        let copy = mirror.at_own_path(entry.path());
        let found = copy.symlink_metadata().ok();
        // Within the project, a link without a copy is one that was excluded.
        let may_link = found.as_ref().map_or(!entry.path().starts_with(root), |found| found.is_symlink());
        let destination = if may_link && entry.path_is_symlink() { destination(mirror, entry.path()) } else { None };
        match (destination, &found) {
            (Some(destination), Some(_)) => fs::remove_file(&copy).and_then(|()| link(&copy, &destination))?,
            (Some(destination), None) => link(&copy, &destination)?,
            (None, None) if !TempFolder::is_one(entry.path()) => lacking.push(entry.path().to_owned()),
            (None, _) => {}
        }
        // A history is copied whole, and has no links.
        let is_entered = found.is_some_and(|found| found.is_dir()) && entry.file_name() != ".git";
        if entry.file_type().is_dir() && !is_entered {
            walk.skip_current_dir();
        }
    }
    Ok(lacking)
}

/// Removes each broken link that leads out of the copy, since writing through it would make a file of the user's.
pub(super) fn remove_strays(mirror: &Mirror) -> io::Result<()> {
    let base = mirror.base.canonicalize()?;
    let is_held = |path: PathBuf| mirror.places.iter().any(|place| path.starts_with(base.join(&place.position)));
    for entry in WalkDir::new(&base) {
        let entry = entry?;
        if entry.path_is_symlink() && !entry.path().exists() {
            let destination = entry.path().with_file_name(fs::read_link(entry.path())?);
            let nearest_existing = destination.ancestors().find_map(|part| part.canonicalize().ok());
            if !nearest_existing.is_some_and(is_held) {
                fs::remove_file(entry.path())?;
            }
        }
    }
    Ok(())
}

/// What the copy has in place of what a link of the user's leads to.
fn destination(mirror: &Mirror, link: &Path) -> Option<PathBuf> {
    match link.canonicalize() {
        Ok(real) => Some(mirror.at_own_path(&real)).filter(|copy| copy.exists()),
        // Writing through a broken link makes the file that it names.
        Err(_) => mirror.locate(&fs::read_link(link).ok()?),
    }
}

/// The link is relative, so that it holds in each working copy, and where that is mounted over the user's files.
fn link(at: &Path, destination: &Path) -> io::Result<()> {
    let folder = at.parent().unwrap_or(at);
    let relative = pathdiff::diff_paths(destination, folder).ok_or(io::ErrorKind::InvalidInput)?;
    symlink(Path::new(".").join(relative), at)
}
