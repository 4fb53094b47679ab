//! Launches the attempts that a run lacks, grades them, and stores each as it ends.

use std::sync::{Mutex, MutexGuard, OnceLock, mpsc};
use std::time::Duration;

use anyhow::Context;

use super::record::Stage;
use super::{Event, Folder, Order, Plan, QuestionRecord, Run, Tell};
use crate::benchset::Answer;
use crate::error::{Error, Result, bail};
use crate::generate::{self, Audit, Generator, Kind, LaunchFailure, Request};
use crate::grade::{Grade, Outcome};
use crate::{process, stats};

pub(super) struct Work<'a> {
    pub folder: &'a Folder,
    pub plan: &'a Plan,
    pub generator: &'a Generator<'a>,
    pub order: &'a Order,
    pub tell: Tell<'a>,
}

/// How a run stands, for the person who waits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outlook {
    pub spent_usd: Option<f64>,
    /// For the attempts that are still to be launched or to end, at the pace of those before them.
    pub time_left: Option<Duration>,
}

/// The attempts that a run lacks at one `k`, while they are made.
struct Round<'a> {
    work: &'a Work<'a>,
    tally: Mutex<Tally>,
    /// Why the run stopped early.
    stopped: OnceLock<String>,
}

struct Tally {
    spent_usd: Option<f64>,
    /// Of each attempt that has its answer.
    seconds: Vec<f64>,
    unfinished: usize,
}

/// A question and the number of an attempt at it.
type Slot<'a> = (&'a QuestionRecord, u32);

impl Work<'_> {
    /// Gives why it stopped early, if it did.
    pub(super) fn finish_attempts(&self, run: &Run) -> Option<String> {
        let mut slots: Vec<_> = run.share().collect();
        slots.retain(|&(question, number)| run.measured(question).all(|attempt| attempt.attempt != number));
        // A run that is cut short then says something of every question.
        slots.sort_by_key(|&(_, number)| number);
        (self.tell)(Event::Started(run, slots.len()));

        let answered = run.attempts.iter().filter(|attempt| attempt.answered);
        let seconds = answered.filter_map(|attempt| attempt.audit.seconds).collect();
        let tally = Mutex::new(Tally { spent_usd: run.spent_usd(), seconds, unfinished: slots.len() });
        let round = Round { work: self, tally, stopped: OnceLock::new() };
        round.finish(slots);
        round.stopped.into_inner().or(process::check_running().err().map(|error| error.to_string()))
    }
}

impl Round<'_> {
    /// Agents mostly wait for a model, so they have threads of their own, and hand their answers to the pool.
    fn finish(&self, slots: Vec<Slot>) {
        let agents = self.work.order.agents.min(slots.len());
        let to_launch = Mutex::new(slots.into_iter());
        let (hand_in, to_grade) = mpsc::channel();
        let to_grade = Mutex::new(to_grade.into_iter());
        std::thread::scope(|scope| {
            for hand_in in vec![hand_in; agents] {
                let to_launch = &to_launch;
                scope.spawn(move || {
                    while let Some(slot) = take_next(to_launch) {
                        match self.get_answer(slot) {
                            Ok(true) => _ = hand_in.send(slot),
                            Ok(false) => {}
                            Err(error) => self.stop(&error),
                        }
                    }
                });
            }
            rayon::broadcast(|_| {
                while let Some(slot) = take_next(&to_grade) {
                    self.grade(slot).unwrap_or_else(|error| self.stop(&error));
                }
            });
        });
    }

    fn stop(&self, error: &Error) {
        let _ = self.stopped.set(error.to_string());
        process::stop();
    }

    /// Launches the generator, unless the folder has its answer already. True if there is an answer to grade.
    fn get_answer(&self, (question, number): Slot) -> Result<bool> {
        let Work { folder, plan, generator, tell, .. } = *self.work;
        let mut earlier = match folder.attempt(question, number)? {
            Some((Stage::LaunchFailed, attempt)) => Some(attempt.audit),
            Some(_) => return Ok(true),
            None => None,
        };
        let code = &plan.entry(&question.id).code;
        let try_out = |answer: &Answer| plan.grader.try_out(code, answer);
        let prompt = generate::prompt(generator, code)?;
        let request = Request { code, name: number.to_string(), prompt, try_out: Some(&try_out) };

        let mut last_failure = None;
        for retries in (0..).take_while(|_| self.may_launch()) {
            let mut generated = generator.launch(&request);
            if let Some(cost) = generated.audit.cost_usd {
                *self.tally().spent_usd.get_or_insert_default() += cost;
            }
            earlier.iter().for_each(|earlier| generated.audit.count_in(earlier));
            // A failed launch is stored too, so that what it spent is known whatever ends the tool.
            folder.store_launch(&question.id, number, &request.prompt, &generated)?;
            if generated.failure.is_none() {
                self.tally().seconds.extend(generated.audit.seconds);
                if generator.runner.kind == Kind::Replay && generated.answer.is_empty() {
                    let slot = format!("attempt {number} at `{}`", question.id);
                    tell(Event::Warning(format!("there is no recording of {slot}, so it is no-output")));
                }
                self.warn_of((question, number), &generated.audit);
                return Ok(true);
            }
            last_failure.clone_from(&generated.failure);
            if !generator.waits_to_retry(&generated, retries) {
                break;
            }
            earlier = Some(generated.audit);
        }

        let Some(failure) = last_failure else { return Ok(false) };
        self.store_grade((question, number), &Grade::new(Outcome::InfraError, failure.to_string()))?;
        match failure {
            LaunchFailure::Transient(_) => Ok(false),
            LaunchFailure::Fatal(why) => bail!("{why}"),
        }
    }

    fn warn_of(&self, (question, number): Slot, audit: &Audit) {
        let Work { order, tell, .. } = self.work;
        let has_spent = audit.has_spent_tokens() || audit.turns.is_some_and(|turns| turns > 0);
        let is_uncounted = order.max_cost_usd.is_some() && audit.cost_usd.is_none() && has_spent;
        let uncounted = is_uncounted
            .then_some("--max-cost cannot count it, as it told neither a cost nor tokens that have a `price`");
        for warning in audit.warnings.iter().map(String::as_str).chain(uncounted) {
            tell(Event::Warning(format!("{}/{number}: {warning}", question.id)));
        }
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().expect("no holder of the lock panics")
    }

    fn may_launch(&self) -> bool {
        let Some(why) = self.work.order.over_budget(self.tally().spent_usd) else { return true };
        let _ = self.stopped.set(why);
        false
    }

    fn grade(&self, (question, number): Slot) -> Result<()> {
        let Work { folder, plan, .. } = self.work;
        let (_, attempt) =
            folder.attempt(question, number)?.context("an attempt's folder was removed during the run")?;
        let grade = match plan.grade(&question.id, &folder.intact_answer(&attempt)?) {
            Err(error @ Error::Unmeasured(_)) => Grade::new(Outcome::InfraError, error.to_string()),
            graded => graded?,
        };
        self.store_grade((question, number), &grade)
    }

    fn store_grade(&self, (question, number): Slot, grade: &Grade) -> Result<()> {
        let Work { folder, tell, .. } = self.work;
        folder.store_grade(&question.id, number, grade)?;
        if let Some((_, attempt)) = folder.attempt(question, number)? {
            tell(Event::Finished(&attempt, grade, self.count_finished()));
        }
        Ok(())
    }

    fn count_finished(&self) -> Outlook {
        let mut tally = self.tally();
        tally.unfinished -= 1;
        let turns = tally.unfinished.div_ceil(self.work.order.agents);
        let pace = stats::mean(tally.seconds.iter().copied()).filter(|_| turns > 0);
        let time_left = pace.and_then(|seconds| Duration::try_from_secs_f64(seconds * turns as f64).ok());
        Outlook { spent_usd: tally.spent_usd, time_left }
    }
}

/// The next item of a queue that threads share, unless the tool is stopping.
fn take_next<T>(queue: &Mutex<impl Iterator<Item = T>>) -> Option<T> {
    let next = queue.lock().ok()?.next();
    next.filter(|_| !process::is_stopping())
}
