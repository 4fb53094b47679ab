//! The engine's interface.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::execution::Refusal;
use super::job::{NoResult, Record, Reply, TargetFile, Task, Work};
use super::printed::UsualLines;
use super::trace::Trace;
use super::{
    Execution, FailurePattern, Harness, Judged, Limits, Observations, Patch, Suite, Survey, Target, Traced, Verdict,
    batch, command,
};
use crate::error::{Error, Result, bail};
use crate::project::{Files, Snapshot};
use crate::sys::lua::meter::{Budget, Cost};

/// Marks make a suite slower, so a trace may take this many times the original's limits on time.
const TRACE_SLOWDOWN: f64 = 10.0;

pub(crate) struct Engine<'a> {
    pub suite: Suite,
    pub location: Location<'a>,
}

/// Where a suite runs.
#[derive(Clone, Copy)]
pub(crate) enum Location<'a> {
    /// In the user's own folder. No patch is judged there if the suite [needs a copy](Suite::needs_private_copy).
    InPlace,
    /// In a private copy of the snapshot, with these files added.
    Copy(&'a Snapshot, &'a Files),
    /// In the user's own folder, but with no write reaching what the snapshot holds.
    ShieldedInPlace(&'a Snapshot),
}

/// How a suite does on the code as it is.
pub(crate) enum Original {
    Green(Box<Green>),
    /// One execution for each repeat in which it was red.
    Red(Vec<Execution>),
}

/// The proof that a suite is green on the original, without which no patch is judged.
pub(crate) struct Green {
    /// Of the first repeat.
    pub execution: Execution,
    /// For the execution of a patch.
    pub(super) budget: Budget,
    pub(super) usual_refusals: BTreeSet<Refusal>,
    pub(super) usual_lines: UsualLines,
}

#[derive(Clone, Copy)]
pub(crate) struct Judging<'a> {
    pub shortcuts: Shortcuts,
    pub reds: Reds,
    /// Makes a script or a command red for printing such a line, unless it does so on the original too.
    pub failure_pattern: Option<&'a FailurePattern>,
    /// Hears how many more executions are done. Each patch has one for each repeat.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

/// All choices give the same verdicts. `docs/speed.md` says why.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shortcuts {
    All,
    /// Every patch is in its file as that loads, so that not even a test which looks for a swap can tell them apart.
    NoSwaps,
    None,
}

/// Which red tests of a patch are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reds {
    /// An execution ends at its first.
    First,
    /// An execution goes on to the end of the suite, unless it reaches a limit or exits.
    Every,
}

impl Judging<'_> {
    /// For when only verdicts are wanted, and nobody watches.
    pub(crate) fn quietly(shortcuts: Shortcuts) -> Self {
        Self { shortcuts, reds: Reds::First, failure_pattern: None, progress: &|_| {} }
    }
}

/// Why no patch has a verdict.
pub(crate) enum Halt {
    /// The original went red beside its patches after it had been green, so none of their reds counts.
    Unsteady {
        test: String,
    },
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Engine<'_> {
    /// Reads the settings of the `spec` harness, and runs no test.
    pub(crate) fn survey(&self) -> Result<Survey> {
        let budget = original_budget(&self.suite.setup.limits);
        let work = Work { task: Task::Survey, repeats: vec![0], targets: Vec::new(), budget };
        Ok(self.persist(work)?.remove(0).map_err(NoResult::into_error)?.survey)
    }

    /// Executes the suite once in each repeat, and keeps every test's result.
    pub(crate) fn original(&self) -> Result<Original> {
        let limits = &self.suite.setup.limits;
        let budget = original_budget(limits);
        let mut executions = Vec::new();
        if let Harness::Command(words) = &self.suite.setup.harness {
            for _ in 0..self.suite.repeats {
                executions.push(command::original(self, words, budget)?);
            }
        } else {
            for record in self.each_repeat(Task::Report, Vec::new(), budget)? {
                executions.push(record.map_err(NoResult::into_error)?.execution);
            }
        }
        if executions.iter().any(|execution| !execution.reds.is_empty()) {
            executions.retain(|execution| !execution.reds.is_empty());
            return Ok(Original::Red(executions));
        }
        let cost = executions.iter().map(|execution| execution.cost).fold(Cost::default(), Cost::max);
        let usual_refusals = executions.iter().flat_map(|execution| execution.refusals.clone()).collect();
        let mut usual_lines = UsualLines::default();
        executions.iter().for_each(|execution| usual_lines.add(&execution.printed));
        let execution = executions.swap_remove(0);
        Ok(Original::Green(Box::new(Green {
            execution,
            budget: patch_budget(limits, cost),
            usual_refusals,
            usual_lines,
        })))
    }

    /// Executes the suite once in each repeat, with a mark before every statement of the targets.
    pub(crate) fn trace<'t>(&self, targets: &'t [Target<'t>]) -> Result<Traced<'t>> {
        if matches!(self.suite.setup.harness, Harness::Command(_)) || targets.is_empty() {
            return Ok(Traced { targets, traces: None });
        }
        let mut marks = Vec::new();
        let marked = targets.iter().enumerate().map(|(index, target)| target.marked(index, &mut marks)).collect();
        let budget = trace_budget(&self.suite.setup.limits);
        let records = self.each_repeat(Task::Trace { marked, marks }, self.target_files(targets), budget)?;
        let whole_trace = |record: Result<Record, NoResult>| {
            let green = record.ok().filter(|record| record.execution.reds.is_empty())?;
            Some(Trace::of(green.notes, targets.len(), self.suite.needs_private_copy()))
        };
        Ok(Traced { targets, traces: records.into_iter().map(whole_trace).collect() })
    }

    /// Executes the suite once, with each target as its text in `versions`, which calls the [`super::OBSERVER`].
    ///
    /// Red tests are observed too. A test command shows nothing.
    pub(crate) fn observe(&self, targets: &[Target], versions: Vec<Vec<u8>>) -> Result<Vec<Observations>> {
        let mut by_target = BTreeMap::new();
        if !matches!(self.suite.setup.harness, Harness::Command(_)) {
            let work = Work {
                task: Task::Observe(versions.into_iter().map(Into::into).collect()),
                repeats: vec![0],
                targets: self.target_files(targets),
                budget: trace_budget(&self.suite.setup.limits),
            };
            by_target = self.persist(work)?.remove(0).map_err(NoResult::into_error)?.observations;
        }
        Ok((0..targets.len()).map(|target| by_target.remove(&target).unwrap_or_default()).collect())
    }

    /// Whether the tests run this very target, and not a copy or a stub: they enter its function, or else load it.
    pub(crate) fn is_under_test(&self, green: &Green, traced: &Traced, target: usize) -> Result<bool, Halt> {
        if let Some(seen) = traced.is_under_test(target) {
            return Ok(seen);
        }
        for fault in traced.targets[target].fatal_patches(target) {
            let judged = self.judge(green, traced, &[fault], Judging::quietly(Shortcuts::None))?;
            if judged[0].verdict != Verdict::Survived {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Executes the suite on each patch once in each repeat. The results are in the order of the patches.
    pub(crate) fn judge(
        &self,
        green: &Green,
        traced: &Traced,
        patches: &[Patch],
        judging: Judging,
    ) -> Result<Vec<Judged>, Halt> {
        if self.suite.needs_private_copy() && !matches!(self.location, Location::Copy(..)) {
            return Err(Error::unmeasured("tests that may write files meet mutants only in a private copy").into());
        }
        let endings = match &self.suite.setup.harness {
            Harness::Command(words) => command::execute_patches(self, words, green, traced, patches, judging)?,
            Harness::Spec | Harness::Script => batch::execute_patches(self, green, traced, patches, judging)?,
        };
        let is_uncovered = |patch: &Patch| patch.line.is_some_and(|line| traced.never_ran(patch.target, line));
        Ok(patches.iter().zip(endings).map(|(patch, endings)| Judged::of(endings, is_uncovered(patch))).collect())
    }

    pub(super) fn target_files(&self, targets: &[Target]) -> Vec<TargetFile> {
        let file = |target: &Target| {
            let path = self.suite.root.join(target.file);
            TargetFile { path: path.canonicalize().unwrap_or(path), text: target.source.bytes().into(), chunk: None }
        };
        targets.iter().map(file).collect()
    }

    fn each_repeat(&self, task: Task, targets: Vec<TargetFile>, budget: Budget) -> Result<Reply> {
        self.persist(Work { task, repeats: (0..self.suite.repeats).collect(), targets, budget })
    }

    /// Has a worker do the work, and tries again while that may help.
    fn persist(&self, work: Work) -> Result<Reply> {
        let mut tries = 0;
        loop {
            tries += 1;
            let reply = self.ask_worker(work.clone())?;
            match reply.iter().find_map(|record| record.as_ref().err()) {
                Some(NoResult::Obstacle(obstacle)) if tries < obstacle.most_tries() => {}
                Some(NoResult::BadSuite(why)) => bail!("{why}"),
                _ => return Ok(reply),
            }
        }
    }
}

impl NoResult {
    fn into_error(self) -> Error {
        match self {
            Self::Obstacle(obstacle) => Error::unmeasured(obstacle.to_string()),
            other => Error::unmeasured(format!("the original gave no result: {other:?}")),
        }
    }
}

fn original_budget(limits: &Limits) -> Budget {
    Budget { steps: Some(limits.steps), cpu_s: limits.cpu_s, suite_cpu_s: limits.suite_cpu_s, wall_s: limits.wall_s }
}

fn trace_budget(limits: &Limits) -> Budget {
    Budget {
        steps: None,
        cpu_s: limits.cpu_s * TRACE_SLOWDOWN,
        suite_cpu_s: limits.suite_cpu_s * TRACE_SLOWDOWN,
        wall_s: limits.wall_s * TRACE_SLOWDOWN,
    }
}

/// Relative to the costliest test, not to the same one: a mutant may move cached work from one test to another.
fn patch_budget(limits: &Limits, costliest: Cost) -> Budget {
    let steps = costliest.steps.saturating_mul(limits.step_factor).max(limits.step_floor);
    let cpu_s = (costliest.cpu_s * limits.step_factor as f64).max(limits.cpu_floor_s);
    Budget { steps: Some(steps), cpu_s, suite_cpu_s: limits.suite_cpu_s * 2.0, wall_s: limits.wall_s.max(cpu_s * 2.0) }
}
