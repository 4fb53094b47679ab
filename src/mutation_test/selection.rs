//! Which files, functions and lines `mutate` plants its faults in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use globset::{GlobBuilder, GlobSet};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::Changes;
use super::test_files::{has_test_name, holds_tests};
use crate::exec::{Observations, Target};
use crate::mutate::{self, Mutant, Operators};
use crate::project::{ProjectPath, roles};
use crate::source::{Bounds, Function, LogCalls, Source};

pub(crate) struct Wanted<'a> {
    /// Files and folders.
    pub paths: &'a [PathBuf],
    pub exclude: GlobSet,
    pub function: Option<&'a str>,
    pub changes: Option<Changes>,
    pub log_calls: LogCalls,
    pub operators: &'a Operators,
    /// Each is a mutant's id, alone or behind `FILE:`. Without any, all mutants are wanted.
    pub ids: &'a [String],
    /// Which part, from 1, of how many.
    pub shard: (usize, usize),
}

/// As in `.gitignore`, a glob without a `/` in it is for a name at any depth, and any other starts at the root.
pub(crate) fn exclusions(globs: &[String]) -> Result<GlobSet> {
    let compile = |glob: &String| {
        let glob = glob.trim_end_matches('/');
        let from_root = glob.trim_start_matches("./").trim_start_matches('/');
        let whole = if glob.contains('/') { from_root.to_owned() } else { format!("**/{glob}") };
        GlobBuilder::new(&whole).literal_separator(true).build().context("--exclude has a bad glob")
    };
    Ok(GlobSet::new(globs.iter().map(compile).collect::<Result<Vec<_>>>()?)?)
}

pub(super) struct Selected {
    /// From the project's root, or absolute.
    pub path: PathBuf,
    pub source: Source,
    /// `None` for the whole file.
    pub function: Option<Function>,
    /// Named outright, not found in a folder.
    pub is_named: bool,
}

impl Selected {
    pub(super) fn target(&self) -> Target<'_> {
        Target { file: &self.path, source: &self.source, function: self.function.as_ref() }
    }

    /// An id that no mutant of another file has.
    pub(super) fn full_id(&self, mutant: &Mutant) -> String {
        format!("{}:{}", self.path.display(), mutant.id)
    }

    fn is_id_of(&self, id: &str, mutant: &Mutant) -> bool {
        id == mutant.id.0 || id == self.full_id(mutant)
    }
}

impl Wanted<'_> {
    /// The wanted files, and why some others were skipped. `tests` are real paths.
    pub(super) fn select(
        &self,
        root: &Path,
        tests: &[PathBuf],
        bounds: Bounds,
    ) -> Result<(Vec<Selected>, Vec<anyhow::Error>)> {
        let mut files = self.files(root, tests)?;
        let is_only_file = files.len() == 1;
        files.retain(|(path, _)| !path.ancestors().any(|part| self.exclude.is_match(part)));
        files.retain(|(path, _)| self.changes.as_ref().is_none_or(|changes| changes.include(path)));
        let sources: Vec<_> = files.par_iter().map(|(path, _)| Source::read(path, bounds)).collect();
        let mut selected = Vec::new();
        let mut skipped = Vec::new();
        for ((path, is_named), source) in files.into_iter().zip(sources) {
            let is_in_suite = path.canonicalize().is_ok_and(|real| tests.contains(&real));
            let source = match source {
                Ok(source) if is_in_suite || has_test_name(&path) && holds_tests(&path, &source) => {
                    skipped
                        .extend(is_named.then(|| anyhow!("{} is a test, and tests are never mutated", path.display())));
                    continue;
                }
                // Code may have an `it` or a `test` of its own, so the user has the last word.
                Ok(source) if !is_named && holds_tests(&path, &source) => {
                    skipped.push(anyhow!("{} looks like a test; name it to mutate it", path.display()));
                    continue;
                }
                Ok(source) => source,
                // Without a changed file, a pull request could pass its floor on no mutants.
                Err(error) if is_named || self.changes.is_some() => return Err(error),
                Err(error) => {
                    skipped.push(error);
                    continue;
                }
            };
            let function = match self.function.map(|selector| source.function(selector)).transpose() {
                Ok(function) => function.cloned(),
                Err(error) if is_only_file => return Err(error),
                Err(_) => continue,
            };
            selected.push(Selected { path, source, function, is_named });
        }
        match self.function {
            _ if !selected.is_empty() || self.changes.is_some() => Ok((selected, skipped)),
            Some(name) => bail!("none of these files has exactly one function `{name}`; name its file to see more"),
            None => Err(skipped
                .pop()
                .unwrap_or_else(|| anyhow!("these paths hold no Lua file but tests and what is excluded"))),
        }
    }

    pub(super) fn plant(&self, file: &Selected, observations: &Observations) -> Result<Vec<Mutant>> {
        let source = &file.source;
        let mut mutants = mutate::plant(source, file.function.as_ref(), &self.log_calls, self.operators, observations);
        if let Some(changes) = &self.changes {
            let lines = changes.lines(&file.path, source)?;
            let spanned = |mutant: &Mutant| source.line(mutant.span.start)..=source.line(mutant.span.end);
            mutants.retain(|mutant| lines.iter().any(|line| spanned(mutant).contains(line)));
        }
        if !self.ids.is_empty() {
            mutants.retain(|mutant| self.ids.iter().any(|id| file.is_id_of(id, mutant)));
        }
        Ok(mutants)
    }

    /// Refuses an id that is none of these mutants'.
    pub(super) fn check_ids(&self, files: &[Selected], mutants: &[Vec<Mutant>]) -> Result<()> {
        for id in self.ids {
            let is_known =
                files.iter().zip(mutants).any(|(file, own)| own.iter().any(|mutant| file.is_id_of(id, mutant)));
            ensure!(
                is_known,
                "there is no mutant `{id}`; give the --operators that it came from, or see --list, as an id changes with its code"
            );
        }
        Ok(())
    }

    /// Deals the mutants out in turn, so that the shards cost about the same.
    pub(super) fn keep_shard(&self, mutants: &mut [Vec<Mutant>]) {
        let (index, count) = self.shard;
        let mut turns = (1..=count).cycle();
        mutants.iter_mut().for_each(|own| own.retain(|_| turns.next() == Some(index)));
    }

    /// Each file once, by any path to it, and whether it was named outright.
    fn files(&self, root: &Path, tests: &[PathBuf]) -> Result<Vec<(PathBuf, bool)>> {
        let is_test = |entry: &DirEntry| entry.path().canonicalize().is_ok_and(|real| tests.contains(&real));
        let is_wanted = |entry: &DirEntry| roles::is_own_code(entry) && (entry.depth() == 0 || !is_test(entry));
        let mut by_real_path = BTreeMap::new();
        for path in self.paths {
            for entry in
                WalkDir::new(root.join(shown_path(root, path)?)).follow_links(true).into_iter().filter_entry(is_wanted)
            {
                let entry = match entry {
                    Err(error) if error.path().is_some_and(Path::is_symlink) => continue,
                    entry => entry?,
                };
                let is_named = entry.depth() == 0;
                if entry.file_type().is_file() && (is_named || roles::role(entry.path()).is_some()) {
                    let shown = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_owned();
                    by_real_path.entry(entry.path().canonicalize()?).or_insert((shown, false)).1 |= is_named;
                }
            }
        }
        let mut files: Vec<_> = by_real_path.into_values().collect();
        files.sort();
        Ok(files)
    }
}

/// The real path, unless that is outside the project and `path` leads there through a link within it.
fn shown_path(root: &Path, path: &Path) -> Result<PathBuf> {
    let real = path.canonicalize().with_context(|| format!("cannot open {}", path.display()))?;
    let through_link = ProjectPath::new(path).ok().filter(|_| !real.starts_with(root));
    Ok(through_link.map_or(real, |path| path.to_path_buf()))
}
