//! Executes a suite on the original, on a replacement, or on many patches, and tries again what gave no result.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;

use super::job::{Budget, Checkpoint, Miss, Patch, Stream, Target, Task, Trace};
use super::{Execution, Files, Harness, Pool, Red, Suite, command, worker};
use crate::process::Infra;

/// Each worker runs the original once for each state, so there are as few batches as keep every core busy.
const BATCH: std::ops::RangeInclusive<usize> = 16..=512;
/// Of source that a worker compiles and holds, which each fork pays for.
const BATCH_BYTES: usize = 4 << 20;

/// The original went red beside its mutants, after it had been green. None of their reds counts.
#[derive(Debug, thiserror::Error)]
#[error("the tests were green on the original at first, and later red at `{0}`")]
pub(crate) struct Unsteady(pub String);

/// The first red of each execution of a patch.
pub(crate) type Reds = Vec<Option<Red>>;

pub(crate) struct Executor<'a> {
    suite: Suite,
    /// For the `command` harness, which takes a copy for each execution.
    copies: Option<(&'a Pool, &'a Files)>,
}

impl Executor<'_> {
    /// Calls `work` with an executor of `suite`, on `files` laid over a copy from `pool` if one is given.
    ///
    /// The `command` harness needs the pool.
    pub(crate) fn with<T>(
        suite: Suite,
        copies: Option<(&Pool, &Files)>,
        work: impl FnOnce(&Executor) -> Result<T>,
    ) -> Result<T> {
        match (copies, &suite.setup.harness) {
            (Some((pool, files)), Harness::Spec | Harness::Script) => {
                pool.lend(files, |root| work(&Executor { suite: Suite { root: root.to_owned(), ..suite }, copies }))
            }
            _ => work(&Executor { suite, copies }),
        }
    }

    pub(crate) fn suite(&self) -> &Suite {
        &self.suite
    }

    /// An execution in each state, with every test's result.
    pub(crate) fn original(&self) -> Result<Vec<Execution>> {
        let budget = Budget::original(&self.suite.setup.limits);
        if self.is_external() {
            return (0..self.suite.repeats).map(|_| self.external(None, budget)).collect();
        }
        let streams = persist(|| worker::ask(&self.suite, None, Task::Report, budget))?;
        Ok(streams.into_iter().map(|stream| stream.execution).collect())
    }

    /// A trace in each state, of a target that has a mark before every statement. An external command gives none.
    pub(crate) fn trace(&self, marked: &Target, function: Option<(u32, u32)>) -> Result<Vec<Trace>> {
        if self.is_external() {
            return Ok(Vec::new());
        }
        let budget = Budget::original(&self.suite.setup.limits).traced();
        let streams = persist(|| worker::ask(&self.suite, Some(marked), Task::Trace(function), budget))?;
        Ok(streams.into_iter().map(|stream| stream.trace).collect())
    }

    /// Executes each patch in each state, and tells `progress` how many more are done.
    ///
    /// With `traces`, an execution starts at the last checkpoint before its patch is reached, or not at all.
    pub(crate) fn patched(
        &self,
        target: &Target,
        patches: &[Patch],
        traces: &[Trace],
        budget: Budget,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Reds>> {
        if self.is_external() {
            return self.patched_externally(target, patches, budget, progress);
        }
        let chunk = traces.iter().find_map(|trace| Some(trace.load.as_ref()?.1.clone())).unwrap_or_default();
        let start = |patch: &Patch, state: usize| {
            traces.get(state).map_or(Some(Checkpoint(0)), |trace: &Trace| trace.start(patch))
        };
        let plan = |patch: &Patch| {
            let starts: Vec<_> = (0..self.suite.repeats as usize).map(|state| start(patch, state)).collect();
            let only_swaps = |(state, at): (usize, &Option<_>)| {
                at.is_none_or(|at| traces.get(state).is_some_and(|trace| trace.only_swaps(at)))
            };
            let excerpt = patch.excerpt.clone().filter(|_| starts.iter().enumerate().all(only_swaps));
            (Patch { excerpt, ..patch.clone() }, starts)
        };
        let planned: Vec<_> = patches.iter().map(plan).collect();
        let bytes: usize =
            planned.iter().map(|(patch, _)| patch.excerpt.as_ref().map_or(&target.bytes, |(_, text)| text).len()).sum();
        let fewest = patches.len().div_ceil(*BATCH.end()).max(bytes.div_ceil(BATCH_BYTES));
        let count = fewest.next_multiple_of(rayon::current_num_threads()).min(patches.len().div_ceil(*BATCH.start()));
        let batch = |first: usize| {
            // Neighbours are alike in cost, so a batch takes every nth patch.
            let planned = planned.iter().skip(first).step_by(count).cloned();
            self.batch(target, planned.collect(), &chunk, budget).inspect(|done: &Vec<Reds>| progress(done.len()))
        };
        let mut done = (0..count).into_par_iter().with_max_len(1).map(batch).collect::<Result<Vec<_>>>()?;
        Ok((0..patches.len()).map(|index| std::mem::take(&mut done[index % count][index / count])).collect())
    }

    fn batch(
        &self,
        target: &Target,
        mut patches: Vec<(Patch, Vec<Option<Checkpoint>>)>,
        chunk: &[u8],
        budget: Budget,
    ) -> Result<Vec<Reds>> {
        let mut reds = vec![vec![None; self.suite.repeats as usize]; patches.len()];
        persist(|| {
            if patches.iter().flat_map(|(_, starts)| starts).all(Option::is_none) {
                return Ok(Ok(()));
            }
            let task = Task::Split { patches: patches.clone(), chunk: chunk.to_owned() };
            let streams = match worker::ask(&self.suite, Some(target), task, budget)? {
                Ok(streams) => streams,
                Err(miss) => return Ok(Err(miss)),
            };
            let mut worst = None;
            for (state, Stream { execution, mut splits, .. }) in streams.into_iter().enumerate() {
                if let Some(red) = execution.red {
                    return Err(Unsteady(red.test).into());
                }
                for (index, (patch, starts)) in
                    patches.iter_mut().enumerate().filter(|(_, (_, at))| at[state].is_some())
                {
                    starts[state] = match splits.remove(&index).unwrap_or(Err(Miss::Unsplittable)) {
                        Ok(red) => {
                            reds[index][state] = red;
                            None
                        }
                        Err(miss) => {
                            worst = worst.filter(|_| matches!(miss, Miss::Unsplittable)).or(Some(miss));
                            patch.excerpt = None;
                            Some(Checkpoint(0))
                        }
                    };
                }
            }
            Ok(worst.map_or(Ok(()), Err))
        })
        .with_context(|| {
            let left = patches.iter().find(|(_, starts)| starts.iter().any(Option::is_some));
            left.map(|(patch, _)| target.name(patch)).unwrap_or_default()
        })?;
        Ok(reds)
    }

    fn is_external(&self) -> bool {
        matches!(self.suite.setup.harness, Harness::Command(_))
    }

    fn external(&self, replaced: Option<Target>, budget: Budget) -> Result<Execution> {
        let (Harness::Command(command), Some((pool, files))) = (&self.suite.setup.harness, self.copies) else {
            return Err(anyhow!("a test command needs a copy of the project"));
        };
        let mut files = files.clone();
        files.extend(replaced.map(|target| (target.file, target.bytes)));
        let execute = |root: &std::path::Path| {
            command::execute(command, &Suite { root: root.to_owned(), ..self.suite.clone() }, budget)
        };
        persist(|| pool.lend(&files, execute))
    }

    fn patched_externally(
        &self,
        target: &Target,
        patches: &[Patch],
        budget: Budget,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Reds>> {
        let any_red = AtomicBool::new(false);
        let execute = |patch: &Patch| {
            let replaced = || Target { file: target.file.clone(), bytes: patch.apply(&target.bytes) };
            let reds = (0..self.suite.repeats).map(|_| Ok(self.external(Some(replaced()), budget)?.red));
            let reds: Reds = reds.collect::<Result<_>>().with_context(|| target.name(patch))?;
            any_red.fetch_or(reds.iter().any(Option::is_some), Relaxed);
            progress(1);
            Ok(reds)
        };
        let reds = patches.par_iter().with_max_len(1).map(execute).collect::<Result<_>>()?;
        // What the command needs may have gone away meanwhile, which would read as kills.
        match any_red.into_inner().then(|| self.external(None, budget)).transpose()?.and_then(|again| again.red) {
            Some(red) => Err(Unsteady(red.test).into()),
            None => Ok(reds),
        }
    }
}

/// Calls `attempt` until it has a result. A miss is never a kill: in the end it is an error.
fn persist<T>(mut attempt: impl FnMut() -> Result<Result<T, Miss>>) -> Result<T> {
    let (mut tries, mut timed_out) = (0, false);
    loop {
        tries += 1;
        let why = match attempt()? {
            Ok(result) => return Ok(result),
            Err(Miss::Refused(why)) => return Err(anyhow!(why)),
            Err(Miss::WallTimeout(test)) if std::mem::replace(&mut timed_out, true) => {
                format!("`{test}` twice ran out of wall time (the limit `wall_s`) while it used little CPU time")
            }
            Err(Miss::Lost(why)) if tries >= 5 => why,
            Err(miss) if tries >= 6 => format!("no execution gave a result: {miss:?}"),
            Err(_) => continue,
        };
        return Err(Infra(why).into());
    }
}
