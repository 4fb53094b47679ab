//! `regrade`: scores stored answers against today's key, with no launch.

use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::{Attempt, Event, Folder, Plan, Run};
use crate::benchset::Evaluation;
use crate::grade::{Grade, Options, Outcome};
use crate::process::Infra;

/// Writes to `out`, or else in place, and only once every answer has its new grade.
pub(crate) fn regrade(
    evaluation: &Evaluation,
    path: &Path,
    out: Option<&Path>,
    repeats: Option<u32>,
    tell: &(dyn Fn(Event) + Sync),
) -> Result<Run> {
    let found = Run::read(path)?;
    let (manifest, from) = found.stored()?;
    let (to, _lock) = out.map_or_else(|| Ok((from.clone(), from.lock()?)), Folder::create)?;
    let old = Run::read(path)?;

    // A question that has left the benchset leaves the run, so that it can be compared with new ones.
    let benchset = evaluation.benchset(Some(&manifest.benchset))?;
    let (kept, gone): (Vec<_>, Vec<_>) = old
        .questions
        .iter()
        .map(|question| question.id.clone())
        .partition(|id| benchset.questions.iter().any(|known| known.id == *id));
    ensure!(!kept.is_empty(), "the benchset `{}` has none of the questions of {}", benchset.name, old.name);
    ensure!(
        gone.is_empty() || out.is_some(),
        "the benchset no longer has {}; give --out for a copy of the run without them",
        gone.join(", ")
    );
    let options = Options { repeats: repeats.unwrap_or(manifest.repeats), seed: manifest.seed };
    let plan = Plan::new(evaluation, Some(&manifest.benchset), &kept, options, &[std::path::absolute(&from.0)?])?;
    let mut run = Run::new(plan.manifest(manifest.clone())?, plan.questions());
    for new in &run.questions {
        let is_same = old.question(&new.id).is_some_and(|old| old.fingerprint == new.fingerprint);
        ensure!(
            is_same,
            "question `{}`: its function has changed since these answers were written for it; make a new run",
            new.id
        );
    }
    plan.check_references()?;
    plan.open_mutants().into_iter().for_each(|open| tell(Event::Warning(open)));

    let stored: Vec<_> = run
        .questions
        .iter()
        .flat_map(|question| old.attempts_at(question).map(move |attempt| (question, attempt)))
        .collect();
    tell(Event::Started(&old, stored.len()));
    let grade = |&(question, old): &(_, &Attempt)| -> Result<(Attempt, Option<Grade>)> {
        let grade = old.answered.then(|| plan.grade(&old.question, &from.answer(old)?)).transpose()?;
        if let Some(failed) = grade.as_ref().filter(|grade| grade.outcome == Outcome::InfraError) {
            return Err(Infra(format!(
                "{}/{} could not be graded, so nothing was changed: {}",
                old.question, old.attempt, failed.message
            ))
            .into());
        }
        let shown = grade.clone().unwrap_or(Grade::new(Outcome::InfraError, "its launch failed"));
        let attempt = Attempt::new(question, old.attempt, &shown, old.answered, old.audit.clone());
        tell(Event::Finished(&attempt, &shown));
        Ok((attempt, grade))
    };
    let graded: Vec<_> = stored.par_iter().with_max_len(1).map(grade).collect::<Result<_>>()?;
    for (attempt, grade) in graded {
        if out.is_some() {
            from.copy_attempt(&attempt, &to)?;
        }
        if let Some(grade) = grade.filter(|_| !old.baseline) {
            to.store_grade(&attempt.question, attempt.attempt, &grade)?;
        }
        run.attempts.push(attempt);
    }
    (run.name, run.baseline, run.folder) = (out.unwrap_or(path).display().to_string(), old.baseline, Some(to));
    run.write()?;
    Ok(run)
}
