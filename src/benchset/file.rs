//! `benchset.yaml` as it is written.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::yaml::Format;
use crate::exec::{Grants, Limits};
use crate::project::ProjectPath;
use crate::text::Encoding;

/// It serializes as the settings that decide a grade. So a new key is in each run's manifest unless it is skipped here,
/// which is for keys that cannot move a grade, and for those that the manifest has in another form.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    #[serde(skip_serializing)]
    pub format: Format,
    #[serde(skip_serializing)]
    pub root: Option<Root>,
    #[serde(skip_serializing)]
    pub lua: Option<String>,
    pub harness: HarnessName,
    pub test_command: Option<Words>,
    pub lint_command: Option<Words>,
    pub path: Vec<String>,
    pub cpath: Vec<String>,
    #[serde(skip_serializing)]
    pub prelude: Option<PathBuf>,
    pub timezone: Option<String>,
    #[serde(skip_serializing)]
    pub encoding: Encoding,
    #[serde(skip_serializing)]
    pub limits: Limits,
    pub allow: Grants,
    pub log_calls: Vec<String>,
    #[serde(skip_serializing)]
    pub test_dir: Option<PathBuf>,
    #[serde(skip_serializing)]
    pub hide: Vec<String>,
    #[serde(skip_serializing)]
    pub prompt: Option<PathBuf>,
    #[serde(skip_serializing)]
    pub admission: Admission,
    #[serde(skip_serializing)]
    pub questions: Vec<Question>,
    #[serde(skip_serializing)]
    pub rejected: Vec<Rejected>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "`root` is a folder, or {path: FOLDER, rev: \"COMMIT\"}")]
pub(super) enum Root {
    Folder(PathBuf),
    Revision { path: PathBuf, rev: Option<String> },
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum HarnessName {
    #[default]
    Spec,
    Script,
    Command,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a command is a line for the shell, or a list of quoted words")]
pub(super) enum Words {
    Line(String),
    List(Vec<String>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Question {
    pub id: String,
    pub file: ProjectPath,
    pub function: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    pub archetype: Option<String>,
    /// It is scored, but no diagnosis shows its faults, so that a skill cannot be tuned to them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub holdout: bool,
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
