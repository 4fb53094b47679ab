//! The folders of one launch, and what the generator changed in them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Generator;
use crate::files;
use crate::project::{Exclude, Loan, ProjectPath, TempFolder};
use crate::sys::linux::file;

/// A copy of the benchset's prelude, in the workspace's root.
pub(super) const PRELUDE: &str = "evalsuite-prelude.lua";

pub(super) struct Workspace<'a> {
    generator: &'a Generator<'a>,
    /// The copy of the project at `root`. It comes before `base`, so that it is given back before that is removed.
    copy: Loan<'a>,
    /// Holds the others. The generator cannot write to it, so it cannot replace them.
    base: TempFolder,
    pub root: PathBuf,
    pub home: PathBuf,
    pub temp: PathBuf,
}

impl<'a> Workspace<'a> {
    pub(super) fn new(generator: &'a Generator<'a>) -> Result<Self> {
        let base = TempFolder::new()?;
        let [root, home, temp] = ["workspace", "home", "tmp"].map(|name| base.path().join(name));
        let copy = generator.workspaces.lend(generator.project, &Exclude::default(), &root)?;
        generator.agent_files.withhold(&root)?;
        [&root.join(&generator.benchset.test_dir), &home, &temp].into_iter().try_for_each(fs::create_dir_all)?;
        generator.benchset.prelude.iter().try_for_each(|prelude| files::write(&root.join(PRELUDE), prelude))?;
        Ok(Self { generator, copy, base, root, home, temp })
    }

    /// A new folder beside the workspace.
    pub(super) fn beside(&self, name: &str) -> Result<PathBuf> {
        fs::create_dir(self.base.path().join(name))?;
        Ok(self.base.path().join(name))
    }

    /// Fails on a full disk, where the generator may have lost what it wrote.
    pub(super) fn check_room(&self) -> std::io::Result<()> {
        fs::write(self.base.path().join("room"), [1; 32 << 10])
    }

    /// The project's files that differ here.
    pub(super) fn edited(&self) -> Result<Vec<String>> {
        let mut edited = Vec::new();
        for path in self.copy.touched() {
            let original = self.generator.project.join(&path);
            if original.symlink_metadata()?.is_file()
                && path != Path::new(super::run_tests::NAME)
                && !self.generator.agent_files.withheld.contains(&ProjectPath::new(&path)?)
                && !self.holds(&path, File::open(original)?)?
            {
                edited.push(path.to_string_lossy().into_owned());
            }
        }
        Ok(edited)
    }

    /// Whether the workspace's own file at `path` has the bytes of `original`.
    fn holds(&self, path: &Path, original: File) -> std::io::Result<bool> {
        let Some(own) = file::open_unlinked(&self.root.join(path)) else { return Ok(false) };
        let is_as_long = own.metadata()?.len() == original.metadata()?.len();
        Ok(is_as_long && files::digest_file(path, own)? == files::digest_file(path, original)?)
    }
}
