//! A path inside a project.

use std::fmt;
use std::ops::Deref;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

/// A path from a project's root. It is relative and has no `..`, so joining it to a folder never leaves that folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "PathBuf")]
pub(crate) struct ProjectPath(PathBuf);

impl ProjectPath {
    pub(crate) fn new(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut inside = PathBuf::new();
        for part in path.components() {
            match part {
                Component::Normal(name) => inside.push(name),
                Component::CurDir => {}
                _ => bail!("{} must be a path within `root`", path.display()),
            }
        }
        Ok(Self(inside))
    }

    /// The path of `file` from `root`, which must hold it.
    pub(crate) fn from_root(root: &Path, file: &Path) -> Result<Self> {
        Self::new(file.strip_prefix(root)?)
    }

    pub(crate) fn join(&self, rest: &Self) -> Self {
        Self(self.0.join(&rest.0))
    }
}

impl TryFrom<PathBuf> for ProjectPath {
    type Error = anyhow::Error;

    fn try_from(path: PathBuf) -> Result<Self> {
        Self::new(path)
    }
}

impl Deref for ProjectPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<Path> for ProjectPath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(f)
    }
}

#[test]
fn a_path_that_could_leave_the_project_is_refused() {
    assert_eq!(ProjectPath::new("./src//a.lua").unwrap().to_string(), "src/a.lua");
    for path in ["/etc/a.lua", "../a.lua", "src/../../a.lua"] {
        assert!(ProjectPath::new(path).is_err(), "{path}");
    }
}
