//! `bench scan`: every function of a tree with its facts. It holds a few files at a time, however large the tree.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::facts::{Exports, Facts};
use super::history::History;
use super::{archetype, foreign};
use crate::benchset::{Admission, Benchset, Question, Rejected};
use crate::document::{known, row};
use crate::project::roles;
use crate::source::{Bounds, Function, LogCalls, Source};

const FILES_AT_ONCE: usize = 64;

#[derive(Default)]
pub(crate) struct Scan {
    /// What is walked. Files are named from `root`.
    start: PathBuf,
    pub(super) root: PathBuf,
    checkout: (PathBuf, Option<String>),
    pub admission: Admission,
    bounds: Bounds,
    log_calls: LogCalls,
    questions: Vec<Question>,
    rejected: Vec<Rejected>,
}

pub(crate) struct Candidate {
    pub file: PathBuf,
    /// Its name, or else what it is assigned or handed to, or else its line.
    pub function: String,
    /// What names it alone in its file.
    pub(super) selector: String,
    pub line: u32,
    /// Whether it is inside another function.
    pub(super) is_nested: bool,
    pub archetype: &'static str,
    /// Commits that fixed it, if that was looked up.
    pub fixes: Option<usize>,
    pub facts: Facts,
    pub status: CandidateStatus,
    /// Each miss, each doubt, or the curator's word.
    pub reasons: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum CandidateStatus {
    Admitted,
    Missed,
    Question,
    Rejected,
}

impl Scan {
    /// Of `path` or else the benchset's project. Outside that project only the benchset's settings apply.
    pub(crate) fn new(benchset: Option<&Benchset>, path: Option<&Path>) -> Result<Self> {
        let path = path
            .or(benchset.map(|benchset| &*benchset.root))
            .context("give the folder to scan, or go to an evaluation folder")?;
        let start = path.canonicalize().with_context(|| format!("cannot open {}", path.display()))?;
        let root = if start.is_file() { start.with_file_name("") } else { start.clone() };
        let mut scan = Self { start, checkout: (root.clone(), None), root, ..Self::default() };
        if let Some(benchset) = benchset {
            (scan.admission, scan.bounds, scan.log_calls) =
                (benchset.admission, benchset.setup.limits.bounds(), benchset.log_calls.clone());
            if let Ok(inner) = scan.start.strip_prefix(&benchset.checkout.0) {
                scan.start = benchset.root.components().chain(inner.components()).collect();
            }
            if scan.start.starts_with(&benchset.root) {
                (scan.root, scan.checkout) = (benchset.root.clone(), benchset.checkout.clone());
                (scan.questions, scan.rejected) = (benchset.questions.clone(), benchset.rejected.clone());
            }
        }
        Ok(scan)
    }

    /// Tells each file's functions, or why it was skipped, in the order of the paths.
    pub(crate) fn run(&self, tell: impl FnMut(Result<Vec<Candidate>>) -> Result<()>) -> Result<()> {
        self.walk(&|path| self.file(path, &Source::read(path, self.bounds)?, true), tell)
    }

    /// The same without vendored, generated and test code, and without looking at the history.
    pub(super) fn run_on_own_code(&self, tell: impl FnMut(Result<Vec<Candidate>>) -> Result<()>) -> Result<()> {
        let own = |path: &Path| {
            let is_foreign = path.strip_prefix(&self.start).is_ok_and(|file| foreign::is_foreign(&self.start, file));
            if is_foreign || foreign::is_generated(&crate::files::read(path)?) {
                return Ok(Vec::new());
            }
            self.file(path, &Source::read(path, self.bounds)?, false)
        };
        self.walk(&own, tell)
    }

    pub(super) fn add_history(&self, candidates: &mut [Candidate]) {
        candidates.par_iter_mut().for_each(|candidate| {
            let Ok(source) = Source::read(&self.root.join(&candidate.file), self.bounds) else { return };
            let history = History::of(&self.checkout, &candidate.file, self.bounds);
            if let Some((history, function)) = history.zip(source.function(&candidate.selector).ok()) {
                candidate.facts.changes = history.changes(function);
                candidate.fixes = history.fixes(function);
            }
        });
    }

    fn walk(
        &self,
        read: &(dyn Fn(&Path) -> Result<Vec<Candidate>> + Sync),
        mut tell: impl FnMut(Result<Vec<Candidate>>) -> Result<()>,
    ) -> Result<()> {
        let entries = walkdir::WalkDir::new(&self.start)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(roles::is_own_code);
        let is_lua = |entry: &walkdir::DirEntry| entry.file_type().is_file() && roles::role(entry.path()).is_some();
        let mut files = entries.filter(|entry| entry.as_ref().map_or(true, is_lua)).peekable();
        while files.peek().is_some() {
            let some: Vec<_> = files.by_ref().take(FILES_AT_ONCE).collect();
            some.into_par_iter()
                .map(|entry| read(entry?.path()))
                .collect::<Vec<_>>()
                .into_iter()
                .try_for_each(&mut tell)?;
        }
        Ok(())
    }

    fn file(&self, path: &Path, source: &Source, with_history: bool) -> Result<Vec<Candidate>> {
        let file = path.strip_prefix(&self.root)?;
        let exports = Exports::of(source);
        let history = LazyCell::new(|| with_history.then(|| History::of(&self.checkout, file, self.bounds)).flatten());
        let candidate = |function: &Function| {
            let mut facts = Facts::of(source, function, &self.log_calls, &exports);
            let is_it = |named: &Path, name: &str| {
                named.components().eq(file.components())
                    && source.function(name).is_ok_and(|found| found.span == function.span)
            };
            let mut reasons = facts.misses(&self.admission);
            let mut status = if reasons.is_empty() { CandidateStatus::Admitted } else { CandidateStatus::Missed };
            if status == CandidateStatus::Admitted {
                facts.changes = history.as_ref().and_then(|history| history.changes(function));
                reasons.extend(facts.doubts(&self.admission).into_iter().map(|doubt| format!("warning: {doubt}")));
            }
            if let Some(rejected) =
                self.rejected.iter().find(|old| is_it(old.file.strip_prefix(".").unwrap_or(&old.file), &old.function))
            {
                (status, reasons) = (CandidateStatus::Rejected, vec![rejected.reason.clone()]);
            } else if self.questions.iter().any(|question| is_it(&question.file, &question.function)) {
                status = CandidateStatus::Question;
            }
            let (node, line) = (function.node(source), *function.lines.start());
            let name = function.alias.as_ref().unwrap_or(&function.name);
            let is_admitted = status == CandidateStatus::Admitted;
            Candidate {
                file: file.to_owned(),
                function: name.clone(),
                selector: if is_admitted && is_it(file, name) { name.clone() } else { line.to_string() },
                line,
                is_nested: node.enclosing_function() != source.root(),
                archetype: if status == CandidateStatus::Missed { "" } else { archetype::suggest(node) },
                fixes: None,
                facts,
                status,
                reasons,
            }
        };
        Ok(source.functions().iter().map(candidate).collect())
    }
}

impl std::fmt::Display for CandidateStatus {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}

impl Candidate {
    pub(crate) const COLUMNS: [&str; 13] = [
        "file",
        "function",
        "line",
        "status",
        "lines",
        "branches",
        "sites",
        "changes",
        "visibility",
        "dependencies",
        "side_effects",
        "operators",
        "reasons",
    ];

    pub(crate) fn is_eligible(&self) -> bool {
        self.status == CandidateStatus::Admitted
    }

    /// In the order of `COLUMNS`.
    pub(crate) fn cells(&self) -> Vec<String> {
        let Facts { lines, branches, sites, dependencies, effects, exported, changes } = &self.facts;
        let operators: Vec<_> = sites.iter().map(|(operator, count)| format!("{operator}={count}")).collect();
        let [dependencies, effects] = [dependencies, effects].map(|set| Vec::from_iter(set.iter().cloned()).join("; "));
        let visibility = if *exported { "exported" } else { "local" };
        row![
            self.file.display(),
            self.function,
            self.line,
            self.status,
            lines,
            branches,
            self.facts.site_count(),
            known(*changes),
            visibility,
            dependencies,
            effects,
            operators.join(" "),
            self.reasons.join("; "),
        ]
    }
}
