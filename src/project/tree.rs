//! Walking and copying a folder so that the copy stands on its own: no link in it leads back out.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use globset::{Glob, GlobSet, GlobSetBuilder};
use walkdir::WalkDir;

use super::{ProjectPath, TempFolder};
use crate::files;

/// A copied file is dated at least this long ago, so that any write changes its date, however coarse dates are.
const LEAST_AGE: Duration = Duration::from_secs(10);

/// What stays out of a copy, besides `.git`, the tool's temporary folders, and the folders of runs, which hold answers
/// and mutants.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exclude {
    /// Absolute files and folders.
    pub paths: Vec<PathBuf>,
    /// Matched against paths relative to the root.
    pub globs: Vec<String>,
}

impl Exclude {
    /// Every file, folder and link of `root` that is not excluded; parents come first.
    ///
    /// Links that lead out of `root` are followed, but never to what is excluded.
    pub(crate) fn walk(&self, root: &Path) -> Result<Vec<ProjectPath>> {
        let root = root.canonicalize().with_context(|| format!("cannot open the project {}", root.display()))?;
        let is_excluded = self.matcher(&root)?;
        let walk = WalkDir::new(&root).min_depth(1).follow_links(true).sort_by_file_name();
        let mut walk = walk.into_iter().filter_entry(|entry| !is_excluded(entry.path()));
        let mut found = Vec::new();
        while let Some(entry) = walk.next() {
            let path = match &entry {
                Ok(entry) => entry.path(),
                Err(error) => match error.path().filter(|path| path.is_symlink()) {
                    Some(circular_or_broken) => circular_or_broken,
                    None => bail!("cannot read the project: {error}"),
                },
            };
            let is_folder = entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir());
            if is_folder && kept_link(&root, path).is_some() {
                walk.skip_current_dir();
            }
            found.push(ProjectPath::from_root(&root, path)?);
        }
        Ok(found)
    }

    /// A digest of the names and contents of the files that a copy would hold.
    pub(crate) fn digest(&self, root: &Path) -> Result<String> {
        let mut parts = Vec::new();
        for path in self.walk(root)?.iter().filter(|path| root.join(path).is_file()) {
            let file = root.join(path);
            let digest = File::open(&file).and_then(|opened| files::digest_file(path, opened));
            parts.push(digest.with_context(|| format!("cannot read {}", file.display()))?);
        }
        Ok(files::digest(parts))
    }

    fn matcher<'a>(&self, root: &'a Path) -> Result<impl Fn(&Path) -> bool + use<'a>> {
        let globs = self.glob_set()?;
        let real_paths = self.paths.iter().filter_map(|path| path.canonicalize().ok());
        let paths: Vec<_> = real_paths.filter(|path| !root.starts_with(path)).collect();
        Ok(move |path: &Path| {
            let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let matches_glob = |path: &Path| path.strip_prefix(root).is_ok_and(|path| globs.is_match(path));
            let is_run = path.join("summary.json").exists() && path.join("attempts.csv").exists();
            path.ends_with(".git")
                || is_run
                || TempFolder::is_one(&real)
                || paths.iter().any(|excluded| real.starts_with(excluded))
                || matches_glob(path)
                || matches_glob(&real)
        })
    }

    fn glob_set(&self) -> Result<GlobSet> {
        let mut set = GlobSetBuilder::new();
        for glob in &self.globs {
            set.add(Glob::new(glob.trim_start_matches("./").trim_end_matches('/'))?);
        }
        Ok(set.build()?)
    }
}

/// Copies `root` into a folder that need not exist yet. Gives the links in whose place the copy has what they led to.
pub(crate) fn copy_folder(root: &Path, exclude: &Exclude, to: &Path) -> Result<Vec<ProjectPath>> {
    let entries = exclude.walk(root)?;
    let root = root.canonicalize()?;
    fs::create_dir_all(to)?;
    let mut followed = Vec::new();
    for entry in entries {
        if copy_within(&root, &entry, to)? {
            followed.push(entry);
        }
    }
    Ok(followed)
}

/// Copies one entry of `root` to its place in the folder `to`. True if it is a link, and was followed.
pub(super) fn copy_within(root: &Path, entry: &Path, to: &Path) -> Result<bool> {
    let from = root.join(entry);
    let link = kept_link(root, &from);
    let copied = match &link {
        Some(link) => symlink(link, to.join(entry)),
        None => copy_entry(&from, &to.join(entry)),
    };
    copied.with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(link.is_none() && from.is_symlink())
}

/// What a link is to point to in a copy, if it stays a link: when it is broken, or leads into or above the project.
fn kept_link(root: &Path, path: &Path) -> Option<PathBuf> {
    let written = fs::read_link(path).ok()?;
    let Ok(real) = path.canonicalize() else { return Some(written) };
    let from_root = if root.starts_with(&real) { Path::new("") } else { real.strip_prefix(root).ok()? };
    let depth = path.strip_prefix(root).ok()?.iter().count() - 1;
    Some(Path::new(".").join("../".repeat(depth)).join(from_root))
}

/// Copies a file, writable and with its date, or makes an empty folder. Sockets, pipes and devices are left out.
pub(super) fn copy_entry(from: &Path, to: &Path) -> io::Result<()> {
    let found = from.metadata()?;
    if found.is_dir() {
        fs::create_dir_all(to)?;
    } else if found.is_file() {
        let mut copy = File::create_new(to)?;
        io::copy(&mut File::open(from)?, &mut copy)?;
        copy.set_permissions(Permissions::from_mode(found.permissions().mode() | 0o600))?;
        copy.set_modified(found.modified()?.min(SystemTime::now() - LEAST_AGE))?;
    }
    Ok(())
}

#[test]
fn a_write_changes_the_date_of_a_new_copy_even_where_dates_have_whole_seconds() {
    let folder = TempFolder::new().unwrap();
    let [original, copy] = ["original", "copy"].map(|name| folder.path().join(name));
    let second =
        || copy.metadata().unwrap().modified().unwrap().duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs();
    fs::write(&original, "+").unwrap();
    copy_entry(&original, &copy).unwrap();
    let before = second();
    fs::write(&copy, "-").unwrap();
    assert!(second() > before + 2);
}
