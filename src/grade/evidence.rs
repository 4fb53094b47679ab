//! What a curator wants to know of an answer beyond its grade: which tests kill what, and whether a kill is a proof.

use std::collections::BTreeSet;

use super::grader::{TARGET, Trial};
use super::{Grade, Grader, Outcome};
use crate::benchset::{Answer, QuestionCode};
use crate::error::Result;
use crate::exec::{Judged, Observations, Patch, Reds, Shortcuts, TestId, Verdict};
use crate::mutate::{self, Mutant};
use crate::source::Source;

impl Grader {
    /// For each mutant, the tests that are red on it. `None` if the answer fails a gate.
    ///
    /// It is made for thousands of mutants, so it executes each only once and proves nothing.
    pub(crate) fn survey(
        &self,
        code: &QuestionCode,
        answer: &Answer,
        patches: &[Patch],
    ) -> Result<Option<Vec<BTreeSet<TestId>>>> {
        let trial = Trial { repeats: 1, shortcuts: Shortcuts::All, reds: Reds::Every, ..self.trial() };
        let (grade, judged) = self.judge(code, answer, patches, trial)?;
        Ok((grade.outcome == Outcome::Scored).then(|| judged.into_iter().map(|judged| judged.red_tests).collect()))
    }

    /// As [`Self::grade`], but a mutant survives if its kill rests on log calls. A kill stands if some test is red on
    /// the mutant, and green on the original, when the file logs nothing.
    pub(crate) fn prove(&self, code: &QuestionCode, answer: &Answer, mutants: &[Mutant]) -> Result<Grade> {
        let Some(silent_original) = self.silenced(code, &code.source) else { return self.grade(code, answer, mutants) };
        let mut patches = vec![silent_original];
        for mutant in mutants {
            let patch = mutant.patch(TARGET, &code.source);
            let source = Source::parse("the mutant", mutant.apply(&code.source), self.benchset.setup.limits.bounds())?;
            patches.push(self.silenced(code, &source).unwrap_or(patch.clone()));
            patches.push(patch);
        }
        let (mut grade, judged) = self.judge(code, answer, &patches, Trial { reds: Reds::Every, ..self.trial() })?;
        if let Some((silent_original, pairs)) = judged.split_first() {
            let verdict = |pair: &[Judged]| match &pair[1].verdict {
                Verdict::Killed { .. } if pair[0].red_tests.is_subset(&silent_original.red_tests) => Verdict::Survived,
                verdict => verdict.clone(),
            };
            grade.verdicts = mutants.iter().map(|mutant| mutant.id.clone()).zip(pairs.chunks(2).map(verdict)).collect();
        }
        Ok(grade)
    }

    /// The patch that puts `version`, with its log calls made dead, in the place of the question's file.
    fn silenced(&self, code: &QuestionCode, version: &Source) -> Option<Patch> {
        let silenced = mutate::silenced(version, &self.benchset.log_calls)?;
        Some(Patch::anywhere(TARGET, 0..code.source.bytes().len(), silenced))
    }

    /// The values that the function's expressions have under these answers, of those that are green.
    pub(crate) fn observe<'a>(
        &self,
        code: &QuestionCode,
        answers: impl IntoIterator<Item = &'a Answer>,
    ) -> Result<Observations> {
        let observed = mutate::observed(TARGET, &code.source, Some(&code.function), &self.benchset.log_calls);
        let mut all = Observations::default();
        for answer in answers {
            Grade::through_gates(|grade| {
                let (engine, _) = self.pass_first_gates(code, answer, &Trial { repeats: 1, ..self.trial() }, grade)?;
                all.merge(engine.observe(&[code.target()], vec![observed.clone()])?.remove(TARGET));
                Ok(())
            })?;
        }
        Ok(all)
    }
}
