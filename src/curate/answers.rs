//! The stored answers that a curator's command learns from.

use anyhow::{Result, ensure};

use super::Bench;
use crate::benchset::{Answer, Question};
use crate::run::{Attempt, Run};

pub(crate) struct StoredAnswers {
    pub runs: Vec<Run>,
    /// Only the attempts up to this number are used.
    pub last_attempt: Option<u32>,
}

impl StoredAnswers {
    /// Refuses a run that has no answer to any of the questions, and names the answers that cannot be used.
    pub(crate) fn check(&self, bench: &Bench) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for run in &self.runs {
            run.stored()?;
            let asked: Vec<_> =
                bench.questions.iter().filter(|question| run.question(&question.id).is_some()).collect();
            ensure!(!asked.is_empty(), "{} has none of these questions of `{}`", run.name, bench.key.benchset.name);
            for question in asked {
                if !fits_today(bench, run, question)? {
                    warnings.push(format!(
                        "The answers to `{}` in {} were written for other code, and are not used.",
                        question.id, run.name
                    ));
                }
            }
        }
        Ok(warnings)
    }

    pub(super) fn uses(&self, attempt: &Attempt) -> bool {
        self.last_attempt.is_none_or(|last| attempt.attempt <= last)
    }

    /// Those of all runs that are used.
    pub(super) fn to(&self, bench: &Bench, question: &Question) -> Result<Vec<(&Attempt, Answer)>> {
        let mut used = Vec::new();
        for run in &self.runs {
            used.extend(answers(bench, run, question)?.into_iter().filter(|(attempt, _)| self.uses(attempt)));
        }
        Ok(used)
    }
}

/// A run's answers to the question as it is today.
pub(super) fn answers<'a>(bench: &Bench, run: &'a Run, question: &Question) -> Result<Vec<(&'a Attempt, Answer)>> {
    if !fits_today(bench, run, question)? {
        return Ok(Vec::new());
    }
    let (_, folder) = run.stored()?;
    let attempts = run.attempts.iter().filter(|attempt| attempt.question == question.id && attempt.answered);
    attempts.map(|attempt| Ok((attempt, folder.answer(attempt)?))).collect()
}

/// The digests by which the key remembers the answers that had a part in it.
pub(super) fn digests(attempts: &[(&Attempt, Answer)]) -> impl Iterator<Item = String> {
    attempts.iter().filter_map(|(attempt, answer)| Attempt::digest_of(answer, &attempt.audit))
}

fn fits_today(bench: &Bench, run: &Run, question: &Question) -> Result<bool> {
    let fingerprint = bench.key.code(question)?.fingerprint;
    Ok(run.question(&question.id).is_some_and(|asked| asked.fingerprint == fingerprint))
}
