//! Judges a project's mutants in rounds, and looks out for failures that its runner only prints.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::checkpoint::{Checkpoint, Verdicts};
use super::pace::Pace;
use super::selection::Selected;
use super::{Event, MutationTest};
use crate::exec::{Cause, Engine, FailurePattern, Green, Halt, Harness, Judged, Judging, Traced, Verdict};
use crate::mutate::Mutant;
use crate::source::Class;
use crate::{process, text};

/// How many survivors are executed again, to see whether they change what the tests print.
const SURVIVORS_WATCHED: usize = 12;

/// A mutant, with the index of its file.
pub(super) type Planted<'a> = (usize, &'a Mutant);

pub(super) struct Trial<'a> {
    pub test: &'a MutationTest<'a>,
    pub engine: &'a Engine<'a>,
    pub green: &'a Green,
    pub traced: &'a Traced<'a>,
    pub files: &'a [Selected],
}

impl Trial<'_> {
    /// The verdicts on all the mutants, or on some if the tool is interrupted.
    pub(super) fn judge(&self, mutants: &[Planted], checkpoint: &Checkpoint, mut pace: Pace) -> Result<Verdicts, Halt> {
        let mut verdicts = if self.test.resume { self.stored_verdicts(checkpoint) } else { Verdicts::new() };
        let waiting: Vec<_> =
            mutants.iter().copied().filter(|&mutant| !verdicts.contains_key(&self.id(mutant))).collect();

        let repeats = self.engine.suite.repeats as usize;
        let executions = AtomicUsize::new((mutants.len() - waiting.len()) * repeats);
        let progress = |more| {
            let done = executions.fetch_add(more, Relaxed) + more;
            (self.test.tell)(Event::Progress(done / repeats, mutants.len()));
        };
        let pattern = self.failure_pattern();
        let judging = Judging {
            shortcuts: self.test.shortcuts,
            reds: self.test.reds,
            failure_pattern: pattern.as_ref(),
            progress: &progress,
        };

        let mut rest = waiting.as_slice();
        let mut can_save = true;
        while !rest.is_empty() {
            let round;
            (round, rest) = rest.split_at(pace.size.min(rest.len()));
            let judged = match self.execute(round, judging) {
                Ok(judged) => judged,
                Err(_) if process::is_stopping() => return Ok(verdicts),
                Err(halt @ Halt::Unsteady { .. }) => {
                    checkpoint.remove();
                    return Err(halt);
                }
                Err(halt) => return Err(halt),
            };
            verdicts.extend(round.iter().map(|&mutant| self.id(mutant)).zip(judged));
            if can_save
                && !rest.is_empty()
                && let Err(error) = checkpoint.save(&verdicts)
            {
                self.test.warn(format!("this call cannot be resumed: {error:#}"));
                can_save = false;
            }
            pace.end_round();
        }
        checkpoint.remove();
        self.warn_of_printing(mutants, &verdicts);
        Ok(verdicts)
    }

    fn id(&self, (file, mutant): Planted) -> String {
        self.files[file].full_id(mutant)
    }

    fn stored_verdicts(&self, checkpoint: &Checkpoint) -> Verdicts {
        let stored = checkpoint.load();
        match &stored {
            Ok(verdicts) => (self.test.tell)(Event::Resumed(verdicts.len())),
            Err(why) => self.test.warn(format!("starting anew, as {why:#}")),
        }
        stored.unwrap_or_default()
    }

    fn execute(&self, mutants: &[Planted], judging: Judging) -> Result<Vec<Judged>, Halt> {
        let patch = |&(file, mutant): &Planted| mutant.patch(file, &self.files[file].source);
        let patches: Vec<_> = mutants.par_iter().map(patch).collect();
        self.engine.judge(self.green, self.traced, &patches, judging)
    }

    /// The user's, or else the usual one, unless the code under test has such words of its own to print.
    fn failure_pattern(&self) -> Option<FailurePattern> {
        if self.engine.suite.setup.harness == Harness::Spec {
            return None;
        }
        let usual = FailurePattern::usual();
        let has_such_words = |Selected { source, .. }: &Selected| {
            let strings = source.tokens(source.root().span()).iter().filter(|token| token.class == Class::String);
            strings.map(|token| String::from_utf8_lossy(source.text(token.span))).any(|string| usual.matches(&string))
        };
        let is_telling = !self.files.iter().any(has_such_words);
        self.test.failure_pattern.clone().or(is_telling.then_some(usual))
    }

    /// Without a pattern of the user's, says that the usual one has made kills, or that another one might.
    fn warn_of_printing(&self, mutants: &[Planted], verdicts: &Verdicts) {
        if self.engine.suite.setup.harness == Harness::Spec || self.test.failure_pattern.is_some() {
            return;
        }
        let lines: Vec<_> = verdicts.values().filter_map(printed_line).collect();
        if let Some(line) = lines.first() {
            return self.test.warn(format!(
                "on {} the tests exit with 0 but print a failure, such as `{line}`, which counts as a kill. \
                 `--failure-pattern` says which lines are failures, and '' that none is",
                text::count(lines.len(), "mutant")
            ));
        }

        let has_survived = |&mutant: &Planted| verdicts[&self.id(mutant)].verdict == Verdict::Survived;
        let survivors: Vec<_> = mutants.iter().copied().filter(has_survived).collect();
        let step = survivors.len().div_ceil(SURVIVORS_WATCHED).max(1);
        let watched: Vec<_> = survivors.into_iter().step_by(step).collect();
        let any_line = FailurePattern::any_line();
        let judging = Judging { failure_pattern: Some(&any_line), ..Judging::quietly(self.test.shortcuts) };
        // The verdicts stand without this, so what keeps it from a result is no error.
        let judged = self.execute(&watched, judging).unwrap_or_default();
        if let Some(line) = judged.iter().find_map(printed_line) {
            self.test.warn(format!(
                "survivors change what the tests print, such as `{line}`. If that is a failure, the kill rate is too \
                 low: make the tests exit with another code than 0, or match such lines with `--failure-pattern`"
            ));
        }
    }
}

/// The line for which a mutant was killed, if it was for one.
fn printed_line(judged: &Judged) -> Option<&str> {
    match &judged.verdict {
        Verdict::Killed { cause: Cause::Output, test } => Some(test),
        _ => None,
    }
}
