//! A suite of tests with all that decides how it runs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Setup;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Suite {
    /// Absolute; the working folder of the tests.
    pub root: PathBuf,
    /// Files, relative to the root. The `spec` harness also takes folders, and none for its default.
    pub tests: Vec<PathBuf>,
    pub selection: Selection,
    pub setup: Setup,
    pub seed: u64,
    /// How many states there are; each gives one execution.
    pub repeats: u32,
    /// Whether the tests see the user's environment variables and installed modules, as they would under busted.
    pub ambient: bool,
    /// What stays out of reach whatever is granted.
    pub secret: Vec<PathBuf>,
}

/// Which tests of the `spec` harness run, as busted's options of the same names say.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Selection {
    pub task: Option<String>,
    pub tags: Vec<String>,
    pub exclude_tags: Vec<String>,
    pub filter: Vec<String>,
    pub filter_out: Vec<String>,
}

impl Suite {
    pub(super) fn is_trusted(&self) -> bool {
        self.secret.is_empty() && self.setup.allow.write.iter().any(|path| path == Path::new("/"))
    }

    /// The whole environment of an execution.
    pub(super) fn environment(&self, scratch: &Path) -> Vec<(OsString, OsString)> {
        let mut own = vec![("TZ", self.setup.timezone.as_ref()), ("TMPDIR", scratch), ("PWD", &self.root)];
        if !self.ambient {
            own.push(("HOME", scratch));
        }
        let passes = |name: &OsString| (self.ambient || name == "PATH") && own.iter().all(|(set, _)| name != set);
        let inherited: Vec<_> = std::env::vars_os().filter(|(name, _)| passes(name)).collect();
        inherited.into_iter().chain(own.into_iter().map(|(name, value)| (name.into(), value.into()))).collect()
    }
}
