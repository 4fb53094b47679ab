//! What is measured beside an answer's kill rate: how its green tests do alone, and whether it raises false alarms.

use std::collections::BTreeSet;

use super::grader::{TARGET, require_a_score};
use super::{Grade, Grader, Outcome};
use crate::benchset::{Answer, QuestionCode};
use crate::error::Result;
use crate::exec::Harness;
use crate::mutate::Mutant;
use crate::stats::Rate;

/// Leaving out red tests may show further ones, as a hang hides those after it. This is how often that is tried.
const MOST_ROUNDS: usize = 12;

/// The versions of a function that an answer is run on.
#[derive(Default)]
pub(crate) struct Versions {
    /// The faults that count.
    pub mutants: Vec<Mutant>,
    /// The changes that good tests survive.
    pub harmless: Vec<Mutant>,
    /// The mutants that mend a bug of the original. A test that is red on one asserts that bug.
    pub bug_fixes: Vec<Mutant>,
}

impl Grader {
    /// As [`Self::grade`], with all that a run tells beside the score.
    pub(crate) fn assess(&self, code: &QuestionCode, answer: &Answer, versions: &Versions) -> Result<Grade> {
        let Versions { mutants, harmless, bug_fixes } = versions;
        let all = [&mutants[..], harmless, bug_fixes].concat();
        let mut grade = self.verdicts(code, answer, &all)?;
        if grade.outcome == Outcome::Scored {
            grade.on_bug_fixes = grade.verdicts.split_off(mutants.len() + harmless.len());
            grade.on_harmless = grade.verdicts.split_off(mutants.len());
            require_a_score(&grade.verdicts)?;
        }
        if matches!(grade.outcome, Outcome::RunFailed | Outcome::Unstable) {
            grade.green_score = self.green_score(code, answer, mutants, &grade)?;
        }
        Ok(grade)
    }

    /// The score of an answer without its red and unsteady tests. A test command cannot leave any out.
    fn green_score(
        &self,
        code: &QuestionCode,
        answer: &Answer,
        mutants: &[Mutant],
        red: &Grade,
    ) -> Result<Option<Rate>> {
        if matches!(self.benchset.setup.harness, Harness::Command(_)) {
            return Ok(None);
        }
        let patches: Vec<_> = mutants.iter().map(|mutant| mutant.patch(TARGET, &code.source)).collect();
        let mut left_out = BTreeSet::new();
        let mut red_tests = red.red_tests.clone();
        for _ in 0..MOST_ROUNDS {
            if red_tests.is_subset(&left_out) {
                return Ok(Some(Rate(0.0)));
            }
            left_out.append(&mut red_tests);
            let mut trial = self.trial();
            trial.left_out.clone_from(&left_out);
            let (grade, judged) = self.judge(code, answer, &patches, trial)?;
            if grade.outcome == Outcome::Scored {
                let kills = judged.iter().filter(|one| one.verdict.is_kill()).count();
                return Ok(Rate::of(kills, judged.iter().filter(|one| one.verdict.is_judged()).count()));
            }
            red_tests = grade.red_tests;
        }
        Ok(None)
    }
}
