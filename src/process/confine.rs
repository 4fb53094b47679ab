//! Which files a process may touch, as Landlock enforces it.

use std::path::PathBuf;

use anyhow::Result;
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};
use serde::{Deserialize, Serialize};

/// An older kernel enforces the part of this that it knows.
const WANTED: ABI = ABI::V6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Confinement {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// Out of reach even where a folder above is granted.
    pub deny: Vec<PathBuf>,
}

impl Confinement {
    pub(crate) fn is_enforced() -> bool {
        let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        strict.handle_access(AccessFs::from_all(ABI::V1)).and_then(Ruleset::create).is_ok()
    }

    /// Binds this thread and all that it starts. They cannot signal any other process either.
    pub(crate) fn apply(&self) -> Result<()> {
        let ruleset = Ruleset::default().handle_access(AccessFs::from_all(WANTED))?.scope(Scope::Signal)?.create()?;
        ruleset
            .add_rules(path_beneath_rules(around(&self.read, &self.deny), AccessFs::from_read(WANTED)))?
            .add_rules(path_beneath_rules(around(&self.write, &self.deny), AccessFs::from_all(WANTED)))?
            .restrict_self()?;
        Ok(())
    }
}

/// Landlock can only grant, so a folder that holds something denied is granted entry by entry.
pub(crate) fn around(granted: &[PathBuf], denied: &[PathBuf]) -> Vec<PathBuf> {
    let real = |paths: &[PathBuf]| paths.iter().filter_map(|path| path.canonicalize().ok()).collect::<Vec<_>>();
    let (denied, mut waiting, mut kept) = (real(denied), real(granted), Vec::new());
    while let Some(path) = waiting.pop() {
        if denied.iter().any(|out| path.starts_with(out)) {
            continue;
        } else if denied.iter().any(|out| out.starts_with(&path)) {
            let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            waiting.extend(entries.filter(|entry| !entry.is_symlink()));
        } else {
            kept.push(path);
        }
    }
    kept
}
