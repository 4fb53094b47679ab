//! Which files, functions and lines `mutate` plants its faults in.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::trial::Reach;
use super::{Changes, Planted};
use crate::exec::Executor;
use crate::mutate;
use crate::source::{LogCalls, Source};

/// Folders that hold tests or other people's code.
const NOT_OWN_CODE: [&str; 5] = ["spec", "test", "tests", "lua_modules", "node_modules"];

/// Whether a walk over a project should take this file or enter this folder.
pub(crate) fn is_own_code(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    // What a link within the walk leads to is met anyway.
    let start = || entry.path().ancestors().nth(entry.depth()).unwrap_or(entry.path());
    let is_repeat = entry.path_is_symlink() && entry.path().canonicalize().is_ok_and(|real| real.starts_with(start()));
    entry.depth() == 0
        || !(is_repeat || name.ends_with("_spec.lua") || name.starts_with('.') || NOT_OWN_CODE.contains(&&*name))
}

pub(crate) struct Wanted<'a> {
    /// Files and folders.
    pub paths: &'a [PathBuf],
    pub tests: &'a [PathBuf],
    pub function: Option<&'a str>,
    pub changes: Option<Changes>,
    pub log_calls: LogCalls,
}

impl Wanted<'_> {
    /// The files that have mutants, and why some that were found in folders could not be read.
    pub(crate) fn plant(&self, executor: &Executor) -> Result<(Vec<Planted>, Vec<anyhow::Error>)> {
        let (root, bounds) = (&executor.suite().root, executor.suite().setup.limits.bounds());
        let (mut planted, mut skipped, mut has_function) = (Vec::new(), Vec::new(), false);
        let files = self.files(root)?;
        for (path, named) in files.iter().filter(|(path, _)| self.changes.as_ref().is_none_or(|diff| diff.touch(path)))
        {
            let source = match Source::read(path, bounds) {
                Ok(source) => source,
                Err(error) if *named => return Err(error),
                Err(error) => {
                    skipped.push(error);
                    continue;
                }
            };
            let function = match self.function.map(|selector| source.function(selector)).transpose() {
                Ok(function) => function.cloned(),
                Err(error) if files.len() == 1 => return Err(error),
                Err(_) => continue,
            };
            has_function = true;
            let (reach, mut mutants) = rayon::join(
                || Reach::of(executor, path, &source, function.as_ref()),
                || mutate::plant(&source, function.as_ref(), &self.log_calls),
            );
            if let Some(changes) = &self.changes {
                let lines = changes.lines(path, &source)?;
                let spanned = |mutant: &mutate::Mutant| source.line(mutant.span.start)..=source.line(mutant.span.end);
                mutants.retain(|mutant| lines.iter().any(|line| spanned(mutant).contains(line)));
            }
            if !mutants.is_empty() {
                planted.push(Planted { path: path.clone(), source, function, mutants, named: *named, reach });
            }
        }
        match self.function {
            _ if has_function || self.changes.is_some() => Ok((planted, skipped)),
            Some(name) => bail!("none of these files has exactly one function `{name}`; name its file to see more"),
            None => Err(skipped.pop().unwrap_or_else(|| anyhow::anyhow!("these paths hold no Lua file but tests"))),
        }
    }

    /// Each file once, relative to `root` where it is inside, and whether it was named outright.
    fn files(&self, root: &Path) -> Result<Vec<(PathBuf, bool)>> {
        let tests: Vec<_> = self.tests.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let is_own_code = |entry: &DirEntry| {
            is_own_code(entry) && (entry.depth() == 0 || !tests.iter().any(|test| test == entry.path()))
        };
        let mut files = Vec::new();
        for path in self.paths {
            let real = path.canonicalize().with_context(|| format!("cannot open {}", path.display()))?;
            for entry in WalkDir::new(real).follow_links(true).into_iter().filter_entry(is_own_code) {
                let entry = match entry {
                    Err(error) if error.path().is_some_and(Path::is_symlink) => continue,
                    entry => entry?,
                };
                let named = entry.depth() == 0;
                if entry.file_type().is_file() && (named || entry.path().extension().is_some_and(|end| end == "lua")) {
                    files.push((entry.path().strip_prefix(root).unwrap_or(entry.path()).to_owned(), named));
                }
            }
        }
        files.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)));
        files.dedup_by(|a, b| a.0 == b.0);
        Ok(files)
    }
}
