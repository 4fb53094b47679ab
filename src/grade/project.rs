//! Mutation testing of a project's own files against its own tests.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::trial::{self, Reach, Trial};
use super::{Coverage, Verdict};
use crate::exec::{Budget, Execution, Executor};
use crate::mutate::Mutant;
use crate::source::{Function, Source};

/// A file with the mutants planted in it.
pub(crate) struct Planted {
    /// Relative to the project's root.
    pub path: PathBuf,
    pub source: Source,
    /// `None` for the whole file.
    pub function: Option<Function>,
    pub mutants: Vec<Mutant>,
    /// Named outright, not found in a folder.
    pub named: bool,
    /// Traced beside the original, so a failure matters only once that is known to be green.
    pub(super) reach: Result<Reach>,
}

pub(crate) struct FileVerdicts {
    pub path: PathBuf,
    pub source: Source,
    pub mutants: Vec<(Mutant, Verdict)>,
    pub coverage: Option<Coverage>,
    /// False for a file of a folder that no test loads. None of its mutants is covered.
    pub loaded: bool,
}

/// The verdicts of a suite that is green on the `originals`. Stops where the tests do not see the file.
pub(crate) fn judge(
    executor: &Executor,
    originals: &[Execution],
    files: Vec<Planted>,
    exhaustive: bool,
    in_diff: bool,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Vec<FileVerdicts>> {
    let budget = Budget::mutant(&executor.suite().setup.limits, originals);
    let paths: Vec<_> = files.iter().filter_map(|file| file.path.canonicalize().ok()).collect();
    let judge = |Planted { path, source, function, mutants, named, reach }| {
        let trial = Trial::new(executor, &path, &source, function.as_ref(), budget, reach?);
        let loaded = trial.loads_the_file()?;
        let verdicts = if loaded {
            trial.verdicts(&trial::patches(&source, &mutants), exhaustive, progress)?
        } else {
            let own_folder = executor.suite().root.join(path.iter().next().unwrap_or_default());
            let is_other = |other: PathBuf| !paths.contains(&other) && (named || !other.starts_with(&own_folder));
            let is_copy = |other: &&Path| other.canonicalize().is_ok_and(is_other);
            let copy = trial.namesake().filter(is_copy);
            if named || copy.is_some() {
                bail!(not_under_test(&path, copy));
            }
            progress(mutants.len());
            vec![Verdict::NoCoverage; mutants.len()]
        };
        let (coverage, mutants) = (trial.coverage(), mutants.into_iter().zip(verdicts).collect());
        Ok(FileVerdicts { path, source, mutants, coverage, loaded })
    };
    let judged: Vec<_> = files.into_iter().map(judge).collect::<Result<_>>()?;
    match judged.first() {
        // A pull request may well touch only files that have no tests yet.
        Some(first) if !in_diff && !judged.iter().any(|file| file.loaded) => bail!(not_under_test(&first.path, None)),
        _ => Ok(judged),
    }
}

fn not_under_test(file: &Path, copy: Option<&Path>) -> String {
    let instead = copy.map_or("They may load an installed copy".to_owned(), |copy| {
        format!("They load the copy {} instead", copy.display())
    });
    format!(
        "{} is not the file under test: the tests never load it, so even a fault that must die (an error on its first \
         line) survives. {instead}. Put its folder first on the module path (`--lpath`, `lpath` in .busted or LUA_PATH), \
         or name the tests that use it with `--tests`",
        file.display()
    )
}
