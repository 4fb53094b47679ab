//! The verdicts of a call of `mutate` that has not ended, from which `--resume` goes on.
//!
//! They are kept in the user's cache, since nothing in the project is written but the reports that were asked for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::exec::Judged;
use crate::files;
use crate::project::roles;

/// In bytes. A larger file is known by its size and time, as reading it would slow every call down.
const LARGEST_READ: u64 = 1 << 20;
/// How many files and folders count of each folder outside the project.
const MOST_OUTSIDE: usize = 10_000;

/// By the mutants' full ids.
pub(super) type Verdicts = BTreeMap<String, Judged>;

/// A fingerprint of each file on which verdicts may depend, by its path.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Inputs(BTreeMap<String, String>);

impl Inputs {
    /// The project's files but for `reports` and this call's output, and the Lua files at or below the `others`.
    pub(super) fn read(root: &Path, others: &[PathBuf], reports: &[PathBuf]) -> Self {
        let streams = ["/dev/stdout", "/dev/stderr"].map(PathBuf::from);
        let outputs: Vec<_> = reports.iter().chain(&streams).filter_map(|output| output.canonicalize().ok()).collect();
        let is_output = |path: &Path| {
            // `tee` has emptied the log to which it passes this call's output.
            let is_log = path.extension().is_some_and(|ending| ending == "log");
            outputs.iter().any(|output| output == path) || is_log && path.metadata().is_ok_and(|found| found.len() == 0)
        };
        let mut paths: Vec<_> = walk(root).filter(|path| is_code(path) || !is_output(path)).collect();
        paths.extend(others.iter().flat_map(|other| walk(other).take(MOST_OUTSIDE)).filter(|path| is_code(path)));
        let entry =
            |path: PathBuf| Some((path.strip_prefix(root).unwrap_or(&path).display().to_string(), fingerprint(&path)?));
        Self(paths.into_par_iter().filter_map(entry).collect())
    }

    /// A file that has changed or gone since `earlier`, or code that is new.
    fn change_since<'a>(&'a self, earlier: &'a Self) -> Option<&'a String> {
        let changed = earlier.0.keys().find(|&path| self.0.get(path) != earlier.0.get(path));
        changed.or_else(|| self.0.keys().find(|&path| is_code(path.as_ref()) && !earlier.0.contains_key(path)))
    }
}

fn is_code(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "lua" || ending == "so") || path.ends_with(".busted")
}

/// The files at or below `start`, without hidden folders.
fn walk(start: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_hidden_folder = |entry: &DirEntry| entry.file_type().is_dir() && !roles::is_visible(entry);
    let entries =
        WalkDir::new(start).follow_links(true).into_iter().filter_entry(move |entry| !is_hidden_folder(entry));
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
}

fn fingerprint(path: &Path) -> Option<String> {
    let found = path.metadata().ok()?;
    if found.len() > LARGEST_READ {
        return Some(format!("{} {:?}", found.len(), found.modified().ok()?));
    }
    Some(files::digest([std::fs::read(path).ok()?]))
}

#[derive(Serialize, Deserialize)]
struct Stored {
    inputs: Inputs,
    verdicts: Verdicts,
}

pub(super) struct Checkpoint {
    /// `None` for a user without a home.
    file: Option<PathBuf>,
    inputs: Inputs,
}

impl Checkpoint {
    /// `call` says all that tells this call from another, so that each has a file of its own.
    pub(super) fn new(call: &str, inputs: Inputs) -> Self {
        let cache = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|cache| cache.is_absolute());
        let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        Self { file: cache.map(|cache| cache.join(format!("evalsuite/mutate/{}.json", files::digest([call])))), inputs }
    }

    fn file(&self) -> Result<&Path> {
        self.file.as_deref().context("neither HOME nor XDG_CACHE_HOME is set")
    }

    /// Fails with the reason for which there is nothing to go on from. A mutant without a verdict gets another try.
    pub(super) fn load(&self) -> Result<Verdicts> {
        ensure!(self.file()?.exists(), "no call with these options was interrupted here after its first verdicts");
        let Stored { inputs, mut verdicts } = files::read_json(self.file()?)?;
        if let Some(path) = self.inputs.change_since(&inputs) {
            bail!("{path} has changed");
        }
        verdicts.retain(|_, judged| judged.verdict.is_judged());
        Ok(verdicts)
    }

    pub(super) fn save(&self, verdicts: &Verdicts) -> Result<()> {
        let stored = Stored { inputs: self.inputs.clone(), verdicts: verdicts.clone() };
        files::write(self.file()?, serde_json::to_vec(&stored)?)
    }

    pub(super) fn remove(&self) {
        // Most calls end before they have stored anything.
        let _ = self.file.as_ref().map(std::fs::remove_file);
    }
}
