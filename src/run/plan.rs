//! The questions of a run, checked against today's code and key before anything is spent.

use std::path::PathBuf;

use rayon::prelude::*;

use super::record::{Digests, Manifest, QuestionRecord};
use crate::benchset::{Answer, Evaluation};
use crate::error::{self, Result, ensure};
use crate::exec;
use crate::grade::{Grade, Grader, Options};
use crate::key::{Key, QuestionKey, Standing};
use crate::project::Exclude;
use crate::{files, source, text};

pub(super) struct Plan {
    pub(super) key: Key,
    pub(super) entries: Vec<QuestionKey>,
    pub(super) grader: Grader,
    options: Options,
}

/// What the answers are for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Scoring,
    /// For `bench harden` to choose mutants by. They only meet the gates, so the questions need no key yet.
    Calibration,
}

impl Plan {
    /// `hidden` is kept from the tests, as the key is.
    pub(super) fn new(
        evaluation: &Evaluation,
        benchset: Option<&str>,
        ids: &[String],
        options: Options,
        hidden: &[PathBuf],
        purpose: Purpose,
    ) -> Result<Self> {
        let key = Key::open(evaluation, benchset)?;
        let entry = |question| match purpose {
            Purpose::Scoring => Ok(key.entry(question)?),
            Purpose::Calibration => Ok(QuestionKey::without_mutants(key.code(question)?)),
        };
        let entries = error::all("question", key.benchset.select(ids)?.into_iter().map(entry).collect())?;
        let exclude = evaluation.exclude(&key.benchset, hidden);
        Ok(Self { grader: Grader::new(&key.benchset, &exclude, options)?, key, entries, options })
    }

    /// Tries to load each question's file, so that the prompt says only what is true.
    pub(super) fn try_loading(&mut self) -> Result<()> {
        self.entries.par_iter_mut().try_for_each(|QuestionKey { code, .. }| {
            code.load_error = self.grader.load(code, "")?.map(|failure| failure.message);
            Ok(())
        })
    }

    /// Refuses each question whose tests in the key show that the environment is broken.
    pub(super) fn check_references(&self) -> Result<()> {
        let check = |entry| check_reference(&self.key, &self.grader, entry);
        error::all("question", self.entries.par_iter().with_max_len(1).map(check).collect())?;
        Ok(())
    }

    /// What does not stop a run, but may change its meaning.
    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let open = |entry: &QuestionKey| entry.count(Standing::is_open);
        let questions: Vec<_> = self.entries.iter().filter(|entry| open(entry) > 0).map(QuestionKey::id).collect();
        if !questions.is_empty() {
            let count = text::count(self.entries.iter().map(open).sum(), "open mutant");
            warnings.push(format!("{count} in {}; `evalsuite bench rule` settles them", questions.join(", ")));
        }
        for QuestionKey { code, .. } in &self.entries {
            warnings.extend(code.load_error.as_ref().map(|error| {
                format!("the file of `{}` does not load, so the prompt asks for fakes: {error}", code.question.id)
            }));
        }
        for path in &self.grader.snapshot.left_out {
            warnings
                .push(format!("{} is too large to copy, so edits to it during the run would count", path.display()));
        }
        warnings
    }

    pub(super) fn questions(&self) -> Vec<QuestionRecord> {
        self.entries.iter().map(|entry| QuestionRecord::of(&self.key, entry)).collect()
    }

    /// `launched`, with the part that says how answers are graded filled in.
    pub(super) fn manifest(&self, launched: Manifest) -> Result<Manifest> {
        let benchset = &self.key.benchset;
        let setup = &benchset.setup;
        let prelude = setup.prelude.as_deref().and_then(|path| self.grader.snapshot.pristine().locate(path));
        let prelude = prelude.as_deref().map(files::read).transpose()?.unwrap_or_default();
        let settings =
            serde_json::json!([setup.harness, setup.path, setup.cpath, setup.timezone, benchset.lint_command]);
        let settings = files::digest([settings.to_string().into_bytes(), prelude]);
        // Logs and prose, which come and go beside a project, are no code.
        let mut no_code = Exclude { globs: vec!["*.{log,md,out}".to_owned()], ..Exclude::default() };
        let code = no_code.digest(&self.grader.project())?;
        no_code.globs.push("**/benchset.yaml".to_owned());
        let digests = Digests {
            code,
            code_seen: None,
            surroundings: Some(self.grader.snapshot.digest_surroundings(&no_code)?),
            tool: Some(env!("SOURCE_DIGEST").to_owned()),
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
            limits: serde_json::from_value(serde_json::json!(setup.limits))?,
            settings: benchset.settings.clone(),
            digests,
            ..launched
        })
    }

    pub(super) fn entry(&self, id: &str) -> &QuestionKey {
        self.entries.iter().find(|entry| entry.id() == id).expect("a run's questions are those of its plan")
    }

    pub(super) fn grade(&self, question: &str, answer: &Answer) -> Result<Grade> {
        let entry = self.entry(question);
        self.grader.assess(&entry.code, answer, &entry.versions())
    }
}

/// Fails unless some mutant counts, and the key's tests keep their recorded kills.
pub(crate) fn check_reference(key: &Key, grader: &Grader, entry: &QuestionKey) -> Result<()> {
    let id = entry.id();
    ensure!(entry.count(Standing::counts) > 0, "question `{id}`: no mutant counts; run `evalsuite bench verify`");
    if key.has_the_same_killers(grader, entry)? {
        return Ok(());
    }
    let found = key.verify(grader, entry, |standing| standing.counts() && standing.is_killed())?;
    let lost = found.verdicts.iter().filter(|(.., verdict)| !verdict.is_kill());
    let lost: Vec<_> = lost.map(|(mutant, ..)| mutant.0.as_str()).collect();
    ensure!(
        lost.is_empty(),
        "question `{id}`: its reference no longer kills {}, nor does a proof; fix the environment or the reference, \
         or run `evalsuite bench verify`\n{}",
        lost.join(", "),
        found.failed_proofs.join("\n")
    );
    Ok(())
}
