//! `benchset.yaml` as it is written.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;

use super::yaml::Format;
use crate::exec::{Grants, Limits};
use crate::text::Encoding;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    pub format: Format,
    pub root: Option<Root>,
    pub lua: Option<String>,
    pub harness: HarnessName,
    pub test_command: Option<Words>,
    pub lint_command: Option<Words>,
    pub path: Vec<String>,
    pub cpath: Vec<String>,
    pub prelude: Option<PathBuf>,
    pub timezone: Option<String>,
    pub encoding: Encoding,
    pub limits: Limits,
    pub allow: Grants,
    pub log_calls: Vec<String>,
    pub test_dir: Option<PathBuf>,
    pub hide: Vec<String>,
    pub prompt: Option<PathBuf>,
    pub admission: Admission,
    pub questions: Vec<Question>,
    pub rejected: Vec<Rejected>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "`root` is a folder, or {path: FOLDER, rev: \"COMMIT\"}")]
pub(super) enum Root {
    Folder(PathBuf),
    Revision { path: PathBuf, rev: Option<String> },
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum HarnessName {
    #[default]
    Spec,
    Script,
    Command,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a command is a line for the shell, or a list of quoted words")]
pub(super) enum Words {
    Line(String),
    List(Vec<String>),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Question {
    pub id: String,
    /// Relative to the root.
    pub file: PathBuf,
    pub function: String,
    pub scenario: Option<String>,
    pub archetype: Option<String>,
    /// The curator's grades, such as `mocks: high`.
    #[serde(default)]
    pub difficulty: BTreeMap<String, String>,
}

/// A candidate that the curator turned down.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rejected {
    pub file: PathBuf,
    pub function: String,
    pub reason: String,
}

/// What a function needs to be a question. All ends are inclusive; the last two are proxies, and only warn.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Admission {
    pub min_lines: usize,
    pub max_lines: usize,
    pub min_branches: usize,
    pub min_sites: usize,
    pub max_dependencies: usize,
    /// Commits to the function in the last year.
    pub max_changes: usize,
}

impl Default for Admission {
    fn default() -> Self {
        Self { min_lines: 15, max_lines: 80, min_branches: 3, min_sites: 6, max_dependencies: 8, max_changes: 6 }
    }
}
