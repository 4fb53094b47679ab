//! The folders of one launch, and what is taken back from them.

use std::fs;
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{Mode, OFlags};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::Generator;
use crate::benchset::Answer;
use crate::exec::{Exclude, Tree};

/// An answer's files, test files first; more are left behind.
const MOST_FILES: usize = 64;

pub(super) struct Workspace<'a> {
    generator: &'a Generator<'a>,
    _folder: TempDir,
    /// Holds the others. The generator cannot write to it, so it cannot replace them.
    base: PathBuf,
    pub root: PathBuf,
    pub home: PathBuf,
    pub temp: PathBuf,
}

impl<'a> Workspace<'a> {
    pub(super) fn new(generator: &'a Generator<'a>) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("evalsuite-").tempdir()?;
        let base = folder.path().canonicalize()?;
        let [root, home, temp] = ["workspace", "home", "tmp"].map(|name| base.join(name));
        Tree::copy_to(generator.project, &root)?;
        [&root.join(&generator.benchset.test_dir), &home, &temp].into_iter().try_for_each(fs::create_dir_all)?;
        Ok(Self { generator, _folder: folder, base, root, home, temp })
    }

    /// A new folder beside the workspace.
    pub(super) fn beside(&self, name: &str) -> Result<PathBuf> {
        fs::create_dir(self.base.join(name))?;
        Ok(self.base.join(name))
    }

    /// Fails on a full disk, where the generator may have lost what it wrote.
    pub(super) fn check_room(&self) -> Result<()> {
        fs::write(self.base.join("room"), [1; 32 << 10]).context("the workspace's disk is full")
    }

    /// The new regular `.lua` files under the test folder.
    pub(super) fn answer(&self) -> Answer {
        let Generator { benchset, project, .. } = self.generator;
        let entries = WalkDir::new(self.root.join(&benchset.test_dir)).sort_by_file_name().into_iter().flatten();
        let paths = entries.filter_map(|entry| Some(entry.path().strip_prefix(&self.root).ok()?.to_str()?.to_owned()));
        let mut new: Vec<_> =
            paths.filter(|path| path.ends_with(".lua") && project.join(path).symlink_metadata().is_err()).collect();
        new.sort_by_key(|path| !path.contains("_spec"));
        // One byte over the limit lets the lint gate name it.
        let most = benchset.setup.limits.test_file_kb.saturating_mul(1024).saturating_add(1);
        new.into_iter()
            .filter_map(|path| Some((PathBuf::from(&path), self.read(path.as_ref(), most)?)))
            .take(MOST_FILES)
            .collect()
    }

    /// The project's files that differ here.
    pub(super) fn edited(&self) -> Result<Vec<String>> {
        let (project, mut edited) = (self.generator.project, Vec::new());
        for path in Exclude::default().walk(project)? {
            if project.join(&path).symlink_metadata()?.is_file() && path != Path::new(super::run_tests::NAME) {
                let original = fs::read(project.join(&path))?;
                if self.read(&path, original.len() as u64 + 1) != Some(original) {
                    edited.push(path.to_string_lossy().into_owned());
                }
            }
        }
        Ok(edited)
    }

    /// The generator may be swapping files for links meanwhile, so it is the open file that is judged.
    fn read(&self, path: &Path, most: u64) -> Option<Vec<u8>> {
        let (path, flags) =
            (self.root.join(path), OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC);
        let file = fs::File::from(rustix::fs::open(&path, flags, Mode::empty()).ok()?);
        let is_own = file.metadata().is_ok_and(|found| found.is_file() && found.nlink() == 1)
            && fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).is_ok_and(|real| real == path);
        let mut bytes = Vec::new();
        is_own.then(|| file.take(most).read_to_end(&mut bytes))?.ok()?;
        Some(bytes)
    }
}
