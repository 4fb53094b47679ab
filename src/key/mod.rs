//! A benchset's frozen mutants, reference tests and rulings. No generator ever sees them.

mod frozen;
pub(crate) mod rulings;
mod standing;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

pub(crate) use frozen::{Frozen, Stored};
pub(crate) use rulings::{Finding, Ruling, Stage};
pub(crate) use standing::Standing;

use crate::benchset::{Answer, Benchset, Evaluation, Question, Subject};
use crate::grade::{Grade, Grader, Outcome};
use crate::mutate::{Mutant, MutantId};
use crate::process::Infra;
use crate::{files, lint, text};

pub(crate) struct Key {
    pub benchset: Benchset,
    folder: PathBuf,
    /// By question.
    frozen: BTreeMap<String, Frozen>,
    rulings: HashMap<(String, MutantId), Vec<Ruling>>,
}

/// A question whose mutants fit today's code.
pub(crate) struct Entry {
    pub subject: Subject,
    pub mutants: Vec<(Mutant, Standing)>,
}

impl Entry {
    pub(crate) fn id(&self) -> &str {
        &self.subject.question.id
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
            let frozen = Frozen::read(&key.frozen_path(&question.id))?;
            key.frozen.extend(frozen.map(|frozen| (question.id.clone(), frozen)));
        }
        let path = key.folder.join("rulings.csv");
        if path.exists() {
            let text = files::read_text(&path)?;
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

    pub(crate) fn frozen(&self, question: &Question) -> Option<&Frozen> {
        self.frozen.get(&question.id)
    }

    pub(crate) fn freeze(&self, question: &Question, frozen: &Frozen) -> Result<()> {
        frozen.write(&self.frozen_path(&question.id))
    }

    pub(crate) fn record(&self, rulings: &[Ruling]) -> Result<()> {
        if rulings.is_empty() { Ok(()) } else { rulings::append(&self.folder.join("rulings.csv"), rulings) }
    }

    pub(crate) fn standing(&self, question: &str, mutant: &Stored) -> Standing {
        let of = |id: &MutantId| self.rulings.get(&(question.to_owned(), id.clone())).into_iter().flatten();
        let old = Standing::of(mutant.was.iter().flat_map(of));
        Standing { to_confirm: old.screen.into_iter().chain(old.human).collect(), ..Standing::of(of(&mutant.id)) }
    }

    pub(crate) fn subject(&self, question: &Question) -> Result<Subject> {
        self.benchset.subject(question, self.frozen(question).map(|frozen| frozen.fingerprint.as_str()))
    }

    /// Fails if the question has no mutants, or its function has changed since they were planted.
    pub(crate) fn entry(&self, question: &Question) -> Result<Entry> {
        let entry = || {
            let subject = self.subject(question)?;
            let frozen = self.frozen(question).context("it has no mutants; run `evalsuite bench inject`")?;
            ensure!(
                frozen.fingerprint == subject.function.fingerprint(&subject.source),
                "the code of `{}` has changed since its mutants were planted (drift); run `evalsuite bench inject`",
                question.function
            );
            let thaw = |stored: &Stored| Ok((stored.thaw(&subject)?, self.standing(&question.id, stored)));
            let mutants = frozen.mutants.iter().map(thaw).collect::<Result<_>>()?;
            Ok(Entry { subject, mutants })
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

    /// The question's reference test, with the helpers beside it: the Lua files that are no `_spec`.
    fn reference(&self, question: &Question) -> Result<Answer> {
        let folder = self.folder.join("reference");
        let own =
            files::read(&folder.join(format!("{}_spec.lua", question.id))).context("it needs a reference test")?;
        let mut answer = Answer::from([(self.benchset.test_file(question), own)]);
        for entry in walkdir::WalkDir::new(&folder).into_iter().flatten() {
            let name = entry.file_name().to_string_lossy();
            if name.ends_with(".lua") && !name.contains("_spec") && !name.starts_with('.') {
                answer.insert(
                    self.benchset.test_dir.join(entry.path().strip_prefix(&folder)?),
                    files::read(entry.path())?,
                );
            }
        }
        Ok(answer)
    }

    /// Fails unless the reference passes every gate.
    pub(crate) fn grade_reference(&self, grader: &Grader, entry: &Entry, mutants: &[Mutant]) -> Result<Grade> {
        let grade = || {
            let grade = grader.grade(&entry.subject, &self.reference(&entry.subject.question)?, mutants)?;
            if let Some((path, lost)) = grade.lint.iter().find(|(_, finding)| finding.rule == lint::LOST_LOCAL) {
                bail!("its reference has a lint error: {}", lost.describe(path));
            }
            let red = grade.tests.iter().find(|test| test.status.is_red()).and_then(|test| test.message.as_deref());
            match grade.outcome {
                Outcome::Scored => Ok(grade),
                Outcome::InfraError => Err(Infra(grade.message).into()),
                outcome => bail!("its reference is {outcome}: {}\n{}", grade.message, red.unwrap_or_default()),
            }
        };
        grade().with_context(|| format!("question `{}`", entry.id()))
    }
}
