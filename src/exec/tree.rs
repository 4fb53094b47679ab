//! Private copies of a project, so that the user's files are never written.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::{Glob, GlobSet, GlobSetBuilder};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::process::Infra;

/// What stays out of a copy, besides `.git`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exclude {
    /// Absolute files and folders.
    pub paths: Vec<PathBuf>,
    /// Matched against paths relative to the root.
    pub globs: Vec<String>,
}

impl Exclude {
    /// Every file, folder and broken link of `root` that is not excluded, as a relative path; parents come first.
    ///
    /// Links are followed, so that a copy stands on its own, but never to what is excluded.
    pub(crate) fn walk(&self, root: &Path) -> Result<Vec<PathBuf>> {
        let root = root.canonicalize().with_context(|| format!("cannot open the project {}", root.display()))?;
        let globs = self.globs()?;
        let paths: Vec<_> = self.paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let excluded = |path: &Path| {
            let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            path.file_name().is_some_and(|name| name == ".git")
                || paths.iter().any(|out| real.starts_with(out) && !root.starts_with(out))
                || [path, &real].iter().any(|path| path.strip_prefix(&root).is_ok_and(|path| globs.is_match(path)))
        };
        let mut found = Vec::new();
        let walk = WalkDir::new(&root).min_depth(1).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| !excluded(entry.path())) {
            let path = match &entry {
                Ok(entry) => entry.path(),
                Err(error) => match error.path().filter(|path| path.is_symlink()) {
                    Some(circular_or_broken) => circular_or_broken,
                    None => anyhow::bail!("cannot read the project: {error}"),
                },
            };
            found.push(path.strip_prefix(&root)?.to_owned());
        }
        Ok(found)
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
            for entry in &entries {
                copy_entry(&root.join(entry), &path.join(entry))?;
            }
            Ok(Self { _folder: folder, path })
        };
        copy().with_context(|| Infra(format!("cannot copy {} to a temporary folder", root.display())))
    }

    /// Absolute, and free of links.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

/// Sockets, pipes and devices are left out.
pub(super) fn copy_entry(from: &Path, to: &Path) -> std::io::Result<()> {
    match from.metadata() {
        Ok(found) if found.is_dir() => fs::create_dir_all(to),
        Ok(found) if found.is_file() => {
            fs::copy(from, to)?;
            fs::set_permissions(to, fs::Permissions::from_mode(found.permissions().mode() | 0o600))
        }
        Ok(_) => Ok(()),
        Err(_) => symlink(fs::read_link(from)?, to),
    }
}
