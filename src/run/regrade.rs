//! `regrade`: scores stored answers against today's key, with no launch.

use std::path::Path;

use rayon::prelude::*;

use super::record::Manifest;
use super::{Attempt, Event, Folder, Outlook, Plan, Purpose, QuestionRecord, Run, Tell};
use crate::benchset::{Evaluation, read_answer};
use crate::error::{Result, ensure};
use crate::grade::{Grade, Options, Outcome};
use crate::text;

/// The options of `regrade`.
#[derive(Default)]
pub(crate) struct Regrading<'a> {
    /// Without it, the run is replaced.
    pub out: Option<&'a Path>,
    pub repeats: Option<u32>,
    pub accept_worse: bool,
}

/// A stored answer as it was graded, and as it is today.
pub(super) struct Regraded<'a> {
    pub question: &'a QuestionRecord,
    pub old: &'a Attempt,
    pub new: Attempt,
    pub grade: Grade,
}

pub(crate) fn regrade(evaluation: &Evaluation, path: &Path, regrading: &Regrading, tell: Tell) -> Result<Run> {
    let from = if path.is_dir() { Folder(path.to_owned()) } else { Run::read(path)?.stored()?.1.clone() };
    let (old, _lock) = match regrading.out {
        Some(out) => (Run::read(path)?, Folder::create(out)?.1),
        None => {
            let lock = from.lock()?;
            (Run::recover(&from)?, lock)
        }
    };
    let (manifest, _) = old.stored()?;

    // A question that has left the benchset leaves the run, so that it can be compared with new ones.
    let benchset = evaluation.benchset(Some(&manifest.benchset))?;
    let (kept, gone): (Vec<_>, Vec<_>) = old
        .questions
        .iter()
        .map(|question| question.id.clone())
        .partition(|id| benchset.questions.iter().any(|known| known.id == *id));
    ensure!(!kept.is_empty(), "the benchset `{}` has none of the questions of {}", benchset.name, old.name);
    ensure!(
        gone.is_empty() || regrading.out.is_some(),
        "the benchset no longer has {}; give --out for a copy of the run without them",
        gone.join(", ")
    );
    let options = Options { repeats: regrading.repeats.unwrap_or(manifest.repeats), seed: manifest.seed };
    let mut hidden: Vec<_> = manifest.hidden.iter().map(|path| benchset.checkout.0.join(path)).collect();
    hidden.push(from.0.join(".").canonicalize()?);
    let plan = Plan::new(evaluation, Some(&manifest.benchset), &kept, options, &hidden, Purpose::Scoring)?;
    for new in plan.questions() {
        ensure!(
            old.question(&new.id).is_some_and(|old| old.fingerprint == new.fingerprint),
            "question `{}`: its function has changed since these answers were written for it. `evalsuite run --reuse \
             {}` launches it again, and takes over the other answers",
            new.id,
            old.name
        );
    }
    plan.check_references()?;
    plan.warnings().into_iter().for_each(|warning| tell(Event::Warning(warning)));
    regrade_by(&plan, &old, regrading, tell)
}

/// Writes the run with its new grades once every answer has one. The caller holds the lock.
pub(super) fn regrade_by(plan: &Plan, old: &Run, regrading: &Regrading, tell: Tell) -> Result<Run> {
    let (launched, from) = old.stored()?;
    let mut questions = plan.questions();
    questions.retain(|question| old.question(&question.id).is_some());
    let mut manifest = plan.manifest(launched.clone())?;
    manifest.digests.note_code_seen(&launched.digests);
    let stored: Vec<_> = questions
        .iter()
        .flat_map(|question| old.attempts_at(question).map(move |attempt| (question, attempt)))
        .collect();
    if !regrading.accept_worse {
        stored.iter().try_for_each(|(_, attempt)| from.answer(attempt).map(drop))?;
    }
    let regraded = grade_again(plan, old, &questions, tell)?;
    let doubts: Vec<_> = regraded.iter().filter_map(|one| one.doubt(launched, &manifest)).collect();
    ensure!(
        doubts.is_empty() || regrading.accept_worse,
        "nothing was changed, as {} would score worse than it was stored:\n  {}\nRestore a damaged answer. After a \
         change of code, `evalsuite run --reuse {}` launches again only what that broke. `evalsuite regrade \
         --accept-worse` stores these grades",
        text::count(doubts.len(), "answer"),
        text::shorten(&doubts.join("\n  "), 4000),
        old.name
    );
    for Regraded { old, .. } in regraded.iter().filter(|one| one.is_altered()) {
        tell(Event::Warning(format!("the answer {}/{} has changed since its launch", old.question, old.attempt)));
    }

    let mut run = Run::new(manifest, questions.clone());
    let mut answered = regraded.iter().map(|one| one.new.clone());
    for &(question, attempt) in &stored {
        let failed = || Some(Attempt::new(question, attempt.attempt, None, None, attempt.audit.clone()));
        run.attempts.extend(if attempt.answered { answered.next() } else { failed() });
    }
    let to = regrading.out.map_or(from.clone(), |out| Folder(out.to_owned()));
    run.name = regrading.out.map_or(old.name.clone(), |out| out.display().to_string());
    run.baseline = old.baseline;
    run.folder = Some(to);
    run.write_with(|staged| {
        if regrading.out.is_some() {
            stored.iter().try_for_each(|(_, attempt)| from.copy_attempt(attempt, staged))?;
        }
        for Regraded { new, grade, .. } in regraded.iter().filter(|_| !old.baseline) {
            staged.store_record(new)?;
            staged.store_grade(&new.question, new.attempt, grade)?;
        }
        Ok(())
    })?;
    Ok(run)
}

/// Grades the answers that `run` has to these questions, as they are on disk and in their order.
pub(super) fn grade_again<'a>(
    plan: &Plan,
    run: &'a Run,
    questions: &'a [QuestionRecord],
    tell: Tell,
) -> Result<Vec<Regraded<'a>>> {
    let (_, folder) = run.stored()?;
    let answered = |question| run.attempts_at(question).filter(|old| old.answered).map(move |old| (question, old));
    let stored: Vec<_> = questions.iter().flat_map(answered).collect();
    tell(Event::Started(run, stored.len()));
    let grade = |&(question, old): &(&'a QuestionRecord, &'a Attempt)| {
        let answer = read_answer(&folder.answer_root(old))?;
        let failure = format!("{}/{} could not be graded, so nothing was changed", old.question, old.attempt);
        let grade = plan.grade(&old.question, &answer).map_err(|error| error.context(failure))?;
        let new = Attempt::new(question, old.attempt, Some(&grade), Some(&answer), old.audit.clone());
        tell(Event::Finished(&new, &grade, Outlook::default()));
        Ok(Regraded { question, old, new, grade })
    };
    stored.par_iter().with_max_len(1).map(grade).collect()
}

impl Regraded<'_> {
    fn is_altered(&self) -> bool {
        match self.old.digest {
            Some(_) => self.old.digest != self.new.digest,
            // The first release stored no digest, but no setting makes an answer vanish.
            None => self.old.outcome == Outcome::Scored && self.new.outcome == Outcome::NoOutput,
        }
    }

    /// How the new grade is worse, on the mutants that both were given for.
    fn loss(&self) -> Option<String> {
        let Self { question, old, new, .. } = self;
        if old.outcome == Outcome::Scored && new.outcome != Outcome::Scored {
            return Some(format!("was scored, and is {}", new.outcome));
        }
        let counted = question.mutants.iter().map(|mutant| &mutant.id);
        let lost = counted.filter(|id| old.kills.contains(id) && !new.kills.contains(id)).count();
        (lost > 0).then(|| format!("has lost {}", text::count(lost, "kill")))
    }

    /// A loss that may not be the generator's, with its likely cause. Only a change in how answers are graded excuses
    /// one.
    fn doubt(&self, before: &Manifest, today: &Manifest) -> Option<String> {
        let loss = self.loss()?;
        // The first release stored no digest of an answer or of a prelude, so it cannot vouch for them.
        let is_vouched_for = before.digests.tool.is_some();
        // Other repeats can show an answer to be unsteady, and nothing else.
        let is_unsteady = matches!(self.new.outcome, Outcome::Scored | Outcome::Unstable);
        let repeats = if is_unsteady { before.repeats } else { today.repeats };
        let before = &Manifest { repeats, ..before.clone() };
        let is_graded_alike = before.changes_of_grading(today).is_empty() && before.changes_of_tool(today).is_empty();
        let cause = if self.is_altered() {
            "the stored answer has changed"
        } else if !before.changes_of_code(today).is_empty() {
            "the project's code has changed"
        } else if is_vouched_for && !is_graded_alike {
            return None;
        } else {
            "the stored answer or this machine may have changed"
        };
        Some(format!("{}/{} {loss}: {cause}", self.old.question, self.old.attempt))
    }
}
