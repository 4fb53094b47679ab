//! The key's own tests, whose kills show that a mutant is killable.
//!
//! A question may have a *reference*, which a curator wrote, and *proofs*: answers of generators that `bench harden`
//! or `bench propose` kept. Each proof is a folder `proofs/QUESTION/NAME`, whose name is the start of its digest.

use std::path::PathBuf;

use super::{Key, QuestionKey, Standing};
use crate::benchset::{self, Answer, Question, QuestionCode};
use crate::error::{Error, Result, bail, ensure};
use crate::exec::Verdict;
use crate::grade::{Grade, Grader, Outcome};
use crate::mutate::{Mutant, MutantId};
use crate::project::roles;
use crate::{files, lint};

const REFERENCE: &str = "reference";
const NAME_DIGITS: usize = 10;

/// The reference, or a proof.
pub(crate) struct KeyTest {
    /// As in `rulings.csv`.
    pub name: String,
    pub answer: Answer,
}

impl KeyTest {
    fn is_reference(&self) -> bool {
        self.name == REFERENCE
    }

    /// A generator's kill must not rest on log calls. A curator answers for those of the reference.
    pub(crate) fn run(&self, grader: &Grader, code: &QuestionCode, mutants: &[Mutant]) -> Result<Grade> {
        if self.is_reference() {
            grader.grade(code, &self.answer, mutants)
        } else {
            grader.prove(code, &self.answer, mutants)
        }
    }
}

/// What the key's tests do to some mutants.
pub(crate) struct Verification {
    /// For each mutant, the name of the test that decided its verdict, and that verdict.
    pub verdicts: Vec<(MutantId, String, Verdict)>,
    /// Why some proofs fail a gate, as they do once the function has changed.
    pub failed_proofs: Vec<String>,
}

impl Key {
    /// The reference if there is one, and then the proofs.
    pub(crate) fn tests(&self, question: &Question) -> Result<Vec<KeyTest>> {
        let mut tests = Vec::from_iter(self.reference(question)?);
        let entries = self.proofs(question).read_dir().into_iter().flatten().flatten();
        let mut folders: Vec<_> = entries.filter(|entry| entry.path().is_dir()).collect();
        folders.sort_by_key(|folder| folder.file_name());
        for folder in folders {
            let name = format!("proof {}", folder.file_name().display());
            tests.push(KeyTest { name, answer: benchset::read_answer(&folder.path())? });
        }
        Ok(tests)
    }

    pub(crate) fn reference(&self, question: &Question) -> Result<Option<KeyTest>> {
        let folder = self.folder.join(REFERENCE);
        let file = folder.join(format!("{}_spec.lua", question.id));
        if !file.exists() {
            return Ok(None);
        }
        let mut answer = roles::helpers(&folder, &self.benchset.test_dir)?;
        answer.insert(self.benchset.test_file(question), files::read(&file)?);
        Ok(Some(KeyTest { name: REFERENCE.to_owned(), answer }))
    }

    fn proofs(&self, question: &Question) -> PathBuf {
        self.folder.join("proofs").join(&question.id)
    }

    pub(crate) fn keep_proof(&self, question: &Question, answer: &Answer) -> Result<()> {
        let folder = self.proofs(question).join(&benchset::answer_digest(answer)[..NAME_DIGITS]);
        Ok(answer.iter().try_for_each(|(path, bytes)| files::write(&folder.join(path), bytes))?)
    }

    /// Whether each counted mutant still dies to the test that is recorded as its killer, and the reference is sound.
    /// That is much quicker than [`Self::verify`], which also finds another killer and says what is wrong.
    pub(crate) fn has_the_same_killers(&self, grader: &Grader, entry: &QuestionKey) -> Result<bool> {
        let is_proven = |standing: &Standing| standing.counts() && standing.is_killed();
        let mut kills = 0;
        for test in self.tests(&entry.code.question)? {
            let is_its_own = |standing: &Standing| standing.execution.as_ref().is_some_and(|own| own.by == test.name);
            let mutants = entry.mutants_where(|standing| is_proven(standing) && is_its_own(standing));
            if mutants.is_empty() && !test.is_reference() {
                continue;
            }
            let grade = test.run(grader, &entry.code, &mutants)?;
            if test.is_reference() && require_sound_reference(&grade).is_err() {
                return Ok(false);
            }
            kills += grade.mutants_where(Verdict::is_kill).len();
        }
        Ok(kills > 0 && kills == entry.count(is_proven))
    }

    /// Runs the key's tests on the `wanted` mutants, each test on those that are still alive.
    ///
    /// It fails if the reference fails a gate, or if every test does.
    pub(crate) fn verify(
        &self,
        grader: &Grader,
        entry: &QuestionKey,
        wanted: fn(&Standing) -> bool,
    ) -> Result<Verification> {
        self.run_tests(grader, entry, wanted).map_err(|error| error.context(format!("question `{}`", entry.id())))
    }

    fn run_tests(&self, grader: &Grader, entry: &QuestionKey, wanted: fn(&Standing) -> bool) -> Result<Verification> {
        let tests = self.tests(&entry.code.question)?;
        ensure!(
            !tests.is_empty(),
            "it needs a reference test, {}, or proofs from `evalsuite bench harden`",
            self.folder.join(REFERENCE).join(format!("{}_spec.lua", entry.id())).display()
        );
        let mut found = Verification { verdicts: Vec::new(), failed_proofs: Vec::new() };
        let mut has_passed = false;
        for test in &tests {
            // A generator's test does not overturn the ruling that a mutant is out.
            let may_try = |standing: &Standing| test.is_reference() || !standing.is_ruled_out();
            let mut alive = entry.mutants_where(|standing| wanted(standing) && may_try(standing));
            alive.retain(|mutant| !found.kills(mutant));
            if alive.is_empty() && has_passed {
                break;
            }
            let grade = test.run(grader, &entry.code, &alive)?;
            if test.is_reference() {
                require_sound_reference(&grade)?;
            }
            if grade.outcome == Outcome::Scored {
                has_passed = true;
                found.add(&test.name, grade.verdicts);
            } else {
                found.failed_proofs.push(format!("its {} is {}", test.name, failure(&grade)));
            }
        }
        if !has_passed {
            let advice = "Fix the environment, or if the code has changed, run `evalsuite bench harden` again";
            return Err(Error::BadInput(anyhow::anyhow!("{}\n{advice}", found.failed_proofs.join("\n"))));
        }
        Ok(found)
    }
}

impl Verification {
    fn kills(&self, mutant: &Mutant) -> bool {
        self.verdicts.iter().any(|(id, _, verdict)| *id == mutant.id && verdict.is_kill())
    }

    /// A mutant's first verdict stands, unless a later test kills it.
    fn add(&mut self, test: &str, verdicts: Vec<(MutantId, Verdict)>) {
        for (id, verdict) in verdicts {
            match self.verdicts.iter_mut().find(|(known, ..)| *known == id) {
                None => self.verdicts.push((id, test.to_owned(), verdict)),
                Some(earlier) if verdict.is_kill() => *earlier = (id, test.to_owned(), verdict),
                Some(_) => {}
            }
        }
    }
}

fn require_sound_reference(grade: &Grade) -> Result<()> {
    if let Some((path, lost)) = grade.lint.iter().find(|(_, finding)| finding.rule == lint::LOST_LOCAL) {
        bail!("its reference has a lint error: {}", lost.describe(path));
    }
    ensure!(grade.outcome == Outcome::Scored, "its reference is {}", failure(grade));
    Ok(())
}

/// The outcome, why, and what the first red test said.
fn failure(grade: &Grade) -> String {
    let red = grade.tests.iter().find(|test| test.status.is_red()).and_then(|test| test.message.as_deref());
    format!("{}: {}\n{}", grade.outcome, grade.message, red.unwrap_or_default())
}
