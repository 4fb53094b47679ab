//! Private copies of a project, so that the user's files are never written.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::{Glob, GlobSet, GlobSetBuilder};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::files;
use crate::process::Infra;

/// What stays out of a copy, besides `.git` and the folders of runs, which hold answers and mutants.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exclude {
    /// Absolute files and folders.
    pub paths: Vec<PathBuf>,
    /// Matched against paths relative to the root.
    pub globs: Vec<String>,
}

impl Exclude {
    /// Every file, folder and link of `root` that is not excluded, as a relative path; parents come first.
    ///
    /// Links that lead out of `root` are followed, so that a copy stands on its own, but never to what is excluded.
    pub(crate) fn walk(&self, root: &Path) -> Result<Vec<PathBuf>> {
        let root = root.canonicalize().with_context(|| format!("cannot open the project {}", root.display()))?;
        let globs = self.globs()?;
        let paths: Vec<_> = self.paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let excluded = |path: &Path| {
            let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            path.file_name().is_some_and(|name| name == ".git")
                || ["summary.json", "attempts.csv"].iter().all(|name| path.join(name).exists())
                || paths.iter().any(|out| real.starts_with(out) && !root.starts_with(out))
                || [path, &real].iter().any(|path| path.strip_prefix(&root).is_ok_and(|path| globs.is_match(path)))
        };
        let mut found = Vec::new();
        let walk = WalkDir::new(&root).min_depth(1).follow_links(true).sort_by_file_name();
        let mut walk = walk.into_iter().filter_entry(|entry| !excluded(entry.path()));
        while let Some(entry) = walk.next() {
            let path = match &entry {
                Ok(entry) => entry.path(),
                Err(error) => match error.path().filter(|path| path.is_symlink()) {
                    Some(circular_or_broken) => circular_or_broken,
                    None => anyhow::bail!("cannot read the project: {error}"),
                },
            };
            if entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()) && kept_link(&root, path).is_some() {
                walk.skip_current_dir();
            }
            found.push(path.strip_prefix(&root)?.to_owned());
        }
        Ok(found)
    }

    /// A digest of the names and contents of the files that a copy would hold.
    pub(crate) fn digest(&self, root: &Path) -> Result<String> {
        let mut parts = Vec::new();
        for path in self.walk(root)?.iter().filter(|path| root.join(path).is_file()) {
            parts.push(files::digest([path.as_os_str().as_encoded_bytes(), &files::read(&root.join(path))?]));
        }
        Ok(files::digest(parts))
    }

    fn globs(&self) -> Result<GlobSet> {
        let mut set = GlobSetBuilder::new();
        for glob in &self.globs {
            set.add(Glob::new(glob.trim_start_matches("./").trim_end_matches('/'))?);
        }
        Ok(set.build()?)
    }
}

/// A temporary, writable copy of a project, removed when dropped.
pub(crate) struct Tree {
    _folder: TempDir,
    path: PathBuf,
}

impl Tree {
    pub(crate) fn copy(root: &Path, exclude: &Exclude) -> Result<Self> {
        let entries = exclude.walk(root)?;
        let copy = || -> std::io::Result<Self> {
            let folder = tempfile::Builder::new().prefix("evalsuite-").tempdir()?;
            let path = folder.path().canonicalize()?;
            let root = root.canonicalize()?;
            entries.iter().try_for_each(|entry| copy_entry(&root, &path, entry))?;
            Ok(Self { _folder: folder, path })
        };
        copy().with_context(|| Infra(format!("cannot copy {} to a temporary folder", root.display())))
    }

    /// Copies `root` into a folder that need not exist yet.
    pub(crate) fn copy_to(root: &Path, to: &Path) -> Result<()> {
        let (entries, root) = (Exclude::default().walk(root)?, root.canonicalize()?);
        fs::create_dir_all(to)?;
        Ok(entries.iter().try_for_each(|entry| copy_entry(&root, to, entry))?)
    }

    /// Absolute, and free of links.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

/// What a link is to point to in a copy, if it stays a link: when it is broken, or leads into or above the project.
fn kept_link(root: &Path, path: &Path) -> Option<PathBuf> {
    let written = fs::read_link(path).ok()?;
    let Ok(real) = path.canonicalize() else { return Some(written) };
    let inside = if root.starts_with(&real) { Path::new("") } else { real.strip_prefix(root).ok()? };
    let up = path.strip_prefix(root).ok()?.iter().skip(1).map(|_| Path::new(".."));
    Some([Path::new(".")].into_iter().chain(up).chain([inside]).collect())
}

/// Sockets, pipes and devices are left out.
pub(super) fn copy_entry(root: &Path, copy: &Path, entry: &Path) -> std::io::Result<()> {
    let (from, to) = (root.join(entry), copy.join(entry));
    if let Some(link) = kept_link(root, &from) {
        return symlink(link, to);
    }
    let found = from.metadata()?;
    if found.is_dir() {
        fs::create_dir_all(to)?;
    } else if found.is_file() {
        fs::copy(from, &to)?;
        fs::set_permissions(to, fs::Permissions::from_mode(found.permissions().mode() | 0o600))?;
    }
    Ok(())
}
