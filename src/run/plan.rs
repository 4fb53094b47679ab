//! The questions of a run, checked against today's code and key before anything is spent.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use rayon::prelude::*;

use super::record::{Asked, Digests, Manifest};
use crate::benchset::{Answer, Evaluation};
use crate::exec::{self, Exclude};
use crate::grade::{Grade, Grader, Options};
use crate::key::{Entry, Key, Standing};
use crate::process::Infra;
use crate::{files, source, text};

pub(super) struct Plan {
    pub(super) key: Key,
    pub(super) entries: Vec<Entry>,
    pub(super) grader: Grader,
    options: Options,
}

impl Plan {
    /// `hidden` is kept from the tests, as the key is.
    pub(super) fn new(
        evaluation: &Evaluation,
        benchset: Option<&str>,
        ids: &[String],
        options: Options,
        hidden: &[PathBuf],
    ) -> Result<Self> {
        let key = Key::open(evaluation, benchset)?;
        let entries = all(key.benchset.select(ids)?.into_iter().map(|question| key.entry(question)).collect())?;
        let exclude = evaluation.exclude(&key.benchset, hidden);
        Ok(Self { grader: Grader::new(&key.benchset, &exclude, options)?, key, entries, options })
    }

    /// Refuses each question whose reference shows that the environment is broken.
    pub(super) fn check_references(&self) -> Result<()> {
        all(self
            .entries
            .par_iter()
            .with_max_len(1)
            .map(|entry| check_reference(&self.key, &self.grader, entry))
            .collect())
        .map(drop)
    }

    pub(super) fn open_mutants(&self) -> Option<String> {
        let open = |entry: &Entry| entry.mutants.iter().filter(|(_, standing)| standing.open().is_some()).count();
        let questions: Vec<_> = self.entries.iter().filter(|entry| open(entry) > 0).map(Entry::id).collect();
        let count = text::count(self.entries.iter().map(open).sum(), "open mutant");
        (!questions.is_empty())
            .then(|| format!("{count} in {}; `evalsuite bench rule` settles them", questions.join(", ")))
    }

    pub(super) fn questions(&self) -> Vec<Asked> {
        self.entries.iter().map(|entry| Asked::of(entry, self.key.benchset.encoding)).collect()
    }

    /// `launched`, with the part that says how answers are graded filled in.
    pub(super) fn manifest(&self, launched: Manifest) -> Result<Manifest> {
        let (benchset, setup) = (&self.key.benchset, &self.key.benchset.setup);
        let prelude = setup.prelude.as_deref().map(files::read).transpose()?.unwrap_or_default();
        let settings =
            serde_json::json!([setup.harness, setup.path, setup.cpath, setup.timezone, benchset.lint_command]);
        let settings = files::digest([settings.to_string().into_bytes(), prelude]);
        let digests = Digests {
            key: self.key.digest(),
            harness: files::digest([&exec::harness_digest(), &settings]),
            setup: settings,
            ..launched.digests
        };
        Ok(Manifest {
            evalsuite: env!("CARGO_PKG_VERSION").to_owned(),
            benchset: benchset.name.clone(),
            lua: source::DIALECT.to_owned(),
            repeats: self.options.repeats,
            seed: self.options.seed,
            limits: setup.limits.clone(),
            digests,
            ..launched
        })
    }

    /// Logs and prose, which come and go beside a project, are no code.
    pub(super) fn code_digest(&self) -> Result<String> {
        Exclude { globs: vec!["*.{log,md,out}".to_owned()], ..Exclude::default() }.digest(self.grader.project())
    }

    pub(super) fn entry(&self, id: &str) -> &Entry {
        self.entries.iter().find(|entry| entry.id() == id).expect("a run's questions are those of its plan")
    }

    pub(super) fn grade(&self, question: &str, answer: &Answer) -> Result<Grade> {
        let entry = self.entry(question);
        self.grader.grade(&entry.subject, answer, &entry.mutants_where(Standing::counts))
    }
}

/// Fails unless some mutant counts, and the reference passes every gate and keeps its recorded kills.
pub(crate) fn check_reference(key: &Key, grader: &Grader, entry: &Entry) -> Result<()> {
    let id = entry.id();
    ensure!(
        !entry.mutants_where(Standing::counts).is_empty(),
        "question `{id}`: no mutant counts; run `evalsuite bench verify`"
    );
    let grade = key.grade_reference(
        grader,
        entry,
        &entry.mutants_where(|standing| standing.counts() && standing.reference_kills()),
    )?;
    let lost: Vec<_> =
        grade.verdicts.iter().filter(|(_, verdict)| !verdict.is_kill()).map(|(id, _)| id.to_string()).collect();
    ensure!(
        lost.is_empty(),
        "question `{id}`: its reference no longer kills {}; mend the environment or the reference, or \
         run `evalsuite bench verify`",
        lost.join(", ")
    );
    Ok(())
}

/// Every failure at once, so that one try shows all that is to mend.
fn all<T>(results: Vec<Result<T>>) -> Result<Vec<T>> {
    let errors: Vec<_> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    let list: String = errors.iter().map(|error| format!("\n  {}", format!("{error:#}").trim_end())).collect();
    let message = format!("refused {}:{list}", text::count(errors.len(), "question"));
    match errors.iter().all(|error| error.is::<Infra>()) {
        _ if errors.is_empty() => results.into_iter().collect(),
        true => Err(Infra(message).into()),
        false => Err(anyhow!(message)),
    }
}
