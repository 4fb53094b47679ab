//! `run --reuse`: takes over the answers of an earlier run that still fit the code.
//!
//! A question is taken over or launched again as a whole. To launch only its bad attempts again would flatter the score.

use super::regrade::{Regraded, grade_again};
use super::{Event, Plan, Run, Tell};
use crate::error::{Result, ensure};
use crate::grade::Outcome;
use crate::text;

/// Refuses a run whose answers the `planned` run's generator did not write.
pub(super) fn check(earlier: &Run, planned: &Run) -> Result<()> {
    let (manifest, folder) = earlier.stored()?;
    let changes = planned.manifest.iter().flat_map(|planned| manifest.changes_of_author(planned));
    let changes: Vec<_> = changes.collect();
    ensure!(changes.is_empty(), "cannot reuse {}, as it had another {}", earlier.name, changes.join(", "));
    let mut wanted = earlier.attempts.iter().filter(|attempt| planned.question(&attempt.question).is_some());
    Ok(wanted.try_for_each(|attempt| folder.intact_answer(attempt).map(drop))?)
}

/// Stores in `run` the answers up to attempt `most_k`, for the questions at which it has launched nothing.
pub(super) fn take_over(earlier: &Run, run: &mut Run, most_k: u32, plan: &Plan, tell: Tell) -> Result<()> {
    let (written_with, from) = earlier.stored()?;
    let again = |id: &str, why: &str| tell(Event::Note(format!("`{id}` is launched again, as {why}")));
    let mut questions = Vec::new();
    for question in run.questions.iter().filter(|question| run.attempts_at(question).all(|one| one.audit.reused)) {
        match earlier.question(&question.id) {
            Some(old) if old.fingerprint == question.fingerprint => questions.push(question.clone()),
            Some(_) => again(&question.id, "its function has changed"),
            None => {}
        }
    }
    let mut taken = grade_again(plan, earlier, &questions, tell)?;
    for question in &questions {
        if let Some(broken) = taken.iter().find(|one| one.question.id == question.id && is_broken(one)) {
            again(
                &question.id,
                &format!("its attempt {} was green, and is {}", broken.new.attempt, broken.new.outcome),
            );
            taken.retain(|one| one.question.id != question.id);
        }
    }

    let k = run.k();
    let share: Vec<_> = run.share().map(|(question, number)| (question.id.clone(), number)).collect();
    let is_wanted = |Regraded { new, .. }: &Regraded| {
        let is_there = run.attempts.iter().any(|known| known.question == new.question && known.attempt == new.attempt);
        !is_there && (share.contains(&(new.question.clone(), new.attempt)) || (k + 1..=most_k).contains(&new.attempt))
    };
    taken.retain(is_wanted);
    tell(Event::Note(format!("Took over {} from {}", text::count(taken.len(), "answer"), earlier.name)));
    if earlier.k() > most_k {
        tell(Event::Warning(format!("--k {} would take over all the attempts of {}", earlier.k(), earlier.name)));
    }
    if let Some(manifest) = run.manifest.as_mut().filter(|_| !taken.is_empty()) {
        manifest.digests.note_code_seen(&written_with.digests);
    }
    run.write_with(|staged| {
        for Regraded { mut new, grade, .. } in taken {
            new.audit.reused = true;
            from.copy_attempt(&new, staged)?;
            staged.store_record(&new)?;
            // An attempt beyond `k` is graded when a round comes to it.
            if new.attempt <= k {
                staged.store_grade(&new.question, new.attempt, &grade)?;
            } else {
                staged.remove_grade(&new.question, new.attempt)?;
            }
        }
        Ok(())
    })?;
    Ok(run.refresh()?)
}

/// Whether an answer passed the gates, and no longer does. A stricter lint is the generator's loss, but only a digest
/// tells that from a damaged answer.
fn is_broken(Regraded { old, new, .. }: &Regraded) -> bool {
    let is_its_own_loss = new.outcome == Outcome::LintFailed && old.digest.is_some();
    old.outcome == Outcome::Scored && new.outcome != Outcome::Scored && !is_its_own_loss
}
