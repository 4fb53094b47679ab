//! A suite of tests with all that decides how it runs.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Harness, Setup, TestId};
use crate::project::{Contents, Exclude};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Suite {
    /// The project: absolute, and free of links. The tests' working folder is this one, or a copy of it.
    pub root: PathBuf,
    /// Files, relative to the root. The `spec` harness also takes folders, and none for its default.
    pub tests: Vec<PathBuf>,
    pub selection: Selection,
    pub setup: Setup,
    pub seed: u64,
    /// How often the suite is executed, each time with another order of `pairs` and other random numbers.
    pub repeats: u32,
    /// Whether the tests see the user's environment variables and installed modules, as they would under busted.
    pub ambient: bool,
    /// What stays out of reach whatever is granted.
    pub forbidden: Vec<PathBuf>,
}

/// Which tests run. All fields but the last are for the `spec` harness.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Selection {
    /// In the place of `.busted`.
    pub config_file: Option<PathBuf>,
    pub task: Option<String>,
    /// By their keys in `.busted`, whose values they overrule.
    pub options: BTreeMap<String, BustedOption>,
    /// Tests, blocks, hooks and files that are skipped. A test command cannot skip any.
    pub left_out: BTreeSet<TestId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum BustedOption {
    Flag(bool),
    Text(String),
    List(Vec<String>),
}

/// What a suite is made of, by its `.busted` and its options.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Survey {
    /// The test files and the helper, from the root.
    pub files: Vec<PathBuf>,
    /// Where Lua and C modules are looked for, as a list such as `LUA_PATH`.
    pub templates: String,
}

impl Suite {
    /// Whether the tests may write files or start programs. Their mutants then need a private copy of the project,
    /// with the mutant on disk.
    pub(crate) fn needs_private_copy(&self) -> bool {
        let Setup { harness, allow, .. } = &self.setup;
        matches!(harness, Harness::Command(_)) || allow.programs || !allow.write.is_empty()
    }

    /// What a snapshot has to hold for this suite: all that its tests may read, less the system's own files.
    pub(crate) fn contents(&self, exclude: &Exclude) -> Contents {
        let mut surroundings = self.setup.allow.read.clone();
        surroundings.extend(self.setup.module_folders(&self.root));
        // An outer folder comes first, so that it brings the inner ones along.
        surroundings.sort();
        let files = self.setup.prelude.iter().cloned().collect();
        Contents { root: self.root.clone(), exclude: exclude.clone(), files, surroundings }
    }

    pub(crate) fn is_trusted(&self) -> bool {
        self.forbidden.is_empty() && self.setup.allow.write.iter().any(|path| path == Path::new("/"))
    }

    /// What decides the order of `pairs` and the numbers of `math.random` in one repeat.
    pub(super) fn seed_of(&self, repeat: u32) -> u32 {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut seeds = std::iter::repeat_with(|| random.u32(..i32::MAX as u32));
        seeds.nth(repeat as usize).expect("the seeds never end")
    }

    /// The whole environment of an execution in the working folder `folder`.
    pub(super) fn environment(&self, folder: &Path, scratch: &Path) -> Vec<(OsString, OsString)> {
        let mut own = vec![("TZ", self.setup.timezone.as_ref()), ("TMPDIR", scratch), ("PWD", folder)];
        if !self.ambient {
            own.push(("HOME", scratch));
        }
        let is_inherited = |name: &OsString| (self.ambient || name == "PATH") && own.iter().all(|(set, _)| name != set);
        let mut environment: Vec<_> = std::env::vars_os().filter(|(name, _)| is_inherited(name)).collect();
        environment.extend(own.into_iter().map(|(name, value)| (name.into(), value.into())));
        environment
    }
}
