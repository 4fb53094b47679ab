//! A benchset's frozen mutants, the tests that kill them, and the rulings. No generator ever sees them.

pub(crate) mod drift;
mod example;
mod frozen;
mod proof;
pub(crate) mod rulings;
mod standing;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

pub(crate) use example::{KillingTest, TestFiles};
pub(crate) use frozen::{CUSTOM, FrozenMutant, KeyFile};
pub(crate) use proof::KeyTest;
pub(crate) use rulings::{Ruling, RulingVerdict, Stage};
pub(crate) use standing::{NEVER_RAN, Open, Standing};

use crate::benchset::{Benchset, Evaluation, Question, QuestionCode};
use crate::grade::Versions;
use crate::mutate::{self, Mutant, MutantId};
use crate::{files, text};

pub(crate) struct Key {
    pub benchset: Benchset,
    folder: PathBuf,
    /// By question.
    frozen: BTreeMap<String, KeyFile>,
    rulings: HashMap<(String, MutantId), Vec<Ruling>>,
}

/// A question whose mutants fit today's code.
pub(crate) struct QuestionKey {
    pub code: QuestionCode,
    pub mutants: Vec<(Mutant, Standing)>,
    /// The curator's refactorings, and the function with its log calls changed.
    variants: Vec<Mutant>,
    /// The digests of the answers that took part in choosing the mutants.
    pub calibration: BTreeSet<String>,
}

impl QuestionKey {
    /// For answers that only meet the gates.
    pub(crate) fn without_mutants(code: QuestionCode) -> Self {
        Self { code, mutants: Vec::new(), variants: Vec::new(), calibration: BTreeSet::new() }
    }

    pub(crate) fn versions(&self) -> Versions {
        Versions {
            mutants: self.mutants_where(Standing::counts),
            harmless: [self.variants.clone(), self.mutants_where(Standing::is_equivalent)].concat(),
            bug_fixes: self.mutants_where(Standing::mends_a_bug),
        }
    }

    pub(crate) fn id(&self) -> &str {
        &self.code.question.id
    }

    pub(crate) fn count(&self, wanted: fn(&Standing) -> bool) -> usize {
        self.mutants.iter().filter(|(_, standing)| wanted(standing)).count()
    }

    pub(crate) fn mutants_where(&self, wanted: impl Fn(&Standing) -> bool) -> Vec<Mutant> {
        self.mutants.iter().filter(|(_, standing)| wanted(standing)).map(|(mutant, _)| mutant.clone()).collect()
    }
}

impl Key {
    pub(crate) fn open(evaluation: &Evaluation, benchset: Option<&str>) -> Result<Self> {
        let benchset = evaluation.benchset(benchset)?;
        let folder = evaluation.root.join("mutants").join(&benchset.name);
        let mut key = Self { benchset, folder, frozen: BTreeMap::new(), rulings: HashMap::new() };
        for question in &key.benchset.questions {
            let frozen = KeyFile::read(&key.frozen_path(&question.id))?;
            key.frozen.extend(frozen.map(|frozen| (question.id.clone(), frozen)));
        }
        let path = key.folder.join("rulings.csv");
        if path.exists() {
            let text = rulings::read(&path, key.benchset.encoding)?;
            key.load_rulings(&text).with_context(|| path.display().to_string())?;
        }
        Ok(key)
    }

    fn load_rulings(&mut self, text: &str) -> Result<()> {
        // A spreadsheet may change the case of a question's id, and take `007` for 7.
        let plain = |id: &str| id.parse::<u64>().map_or(id.to_lowercase(), |number| number.to_string());
        let ids: HashMap<_, _> = self.frozen.keys().map(|id| (plain(id), id.clone())).collect();
        for (row, mut ruling) in rulings::parse(text)? {
            let Some(question) = ids.get(&plain(&ruling.question)) else {
                // A question that was taken out of the benchset leaves its mutants and its rulings behind.
                let near = text::suggest(&ruling.question, ids.values().map(String::as_str));
                ensure!(
                    self.frozen_path(&ruling.question).exists(),
                    "row {row}: no question `{}` has mutants{near}",
                    ruling.question
                );
                continue;
            };
            let known = || self.frozen[question].ids();
            if !known().any(|id| *id == ruling.mutant) {
                let near = text::suggest(&ruling.mutant.0, known().map(|id| id.0.as_str()));
                bail!("row {row}: `{question}` has no mutant `{}`{near}", ruling.mutant);
            }
            ruling.question.clone_from(question);
            self.rulings.entry((question.clone(), ruling.mutant.clone())).or_default().push(ruling);
        }
        Ok(())
    }

    fn frozen_path(&self, question: &str) -> PathBuf {
        self.folder.join(format!("{question}.yaml"))
    }

    pub(crate) fn frozen(&self, question: &Question) -> Option<&KeyFile> {
        self.frozen.get(&question.id)
    }

    pub(crate) fn freeze(&self, question: &Question, frozen: &KeyFile) -> Result<()> {
        frozen.write(&self.frozen_path(&question.id))
    }

    pub(crate) fn record(&self, rulings: &[Ruling]) -> Result<()> {
        if rulings.is_empty() {
            Ok(())
        } else {
            rulings::append(&self.folder.join("rulings.csv"), rulings, self.benchset.encoding)
        }
    }

    fn rulings_on(&self, question: &str, mutant: &MutantId) -> &[Ruling] {
        self.rulings.get(&(question.to_owned(), mutant.clone())).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn standing(&self, question: &str, mutant: &FrozenMutant) -> Standing {
        let of = |id: &MutantId| self.rulings_on(question, id);
        Standing::of(of(&mutant.id)).after(Standing::of(mutant.was.iter().flat_map(of)))
    }

    /// By its last execution, also if that was before its function changed.
    pub(crate) fn was_on_dead_line(&self, question: &str, mutant: &FrozenMutant) -> bool {
        let of = |id: &MutantId| self.rulings_on(question, id);
        Standing::of(mutant.was.iter().chain([&mutant.id]).flat_map(of)).is_on_dead_line()
    }

    pub(crate) fn code(&self, question: &Question) -> Result<QuestionCode> {
        let frozen = self.frozen(question);
        let mut code = self.benchset.code(question, frozen.map(|frozen| frozen.fingerprint.as_str()))?;
        if let Some(frozen) = frozen.filter(|frozen| frozen.fingerprint != code.fingerprint) {
            drift::overlook_logs(&self.benchset, frozen, &mut code);
        }
        Ok(code)
    }

    /// Fails if the question has no mutants, or its function has changed since they were planted.
    pub(crate) fn entry(&self, question: &Question) -> Result<QuestionKey> {
        let entry = || {
            let code = self.code(question)?;
            let frozen =
                self.frozen(question).context("it has no mutants; run `evalsuite bench inject` or `bench harden`")?;
            ensure!(
                frozen.fingerprint == code.fingerprint,
                "the code of `{}` has changed since its mutants were planted (drift); run `evalsuite bench inject` or `bench harden`",
                question.function
            );
            let thaw = |stored: &FrozenMutant| Ok((stored.thaw(&code)?, self.standing(&question.id, stored)));
            let mutants = frozen.mutants.iter().map(thaw).collect::<Result<_>>()?;
            let mut variants = mutate::log_variants(&code.source, &code.function, &self.benchset.log_calls);
            for refactoring in &frozen.harmless {
                variants.push(refactoring.thaw(&code)?);
            }
            Ok(QuestionKey { code, mutants, variants, calibration: frozen.calibration.clone() })
        };
        entry().with_context(|| format!("question `{}`", question.id))
    }

    /// Of the mutants that count. A new reason, layout or reference test leaves it the same.
    pub(crate) fn digest(&self) -> String {
        let parts = self.frozen.iter().flat_map(|(question, frozen)| {
            let counted = frozen.mutants.iter().filter(|mutant| self.standing(question, mutant).counts());
            let edits = counted.map(|mutant| serde_json::json!([mutant.id, mutant.edits]).to_string());
            [question.clone(), frozen.fingerprint.clone()].into_iter().chain(edits)
        });
        files::digest(parts)
    }
}
