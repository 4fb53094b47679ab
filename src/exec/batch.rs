//! Shares the executions of patches out among workers, and tries again those that gave no result.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::execution::Red;
use super::job::{Batch, Branch, CompiledPatch, NoResult, TargetFile, Task, Work};
use super::plan::{self, Leg};
use super::verdict::Ending;
use super::{Engine, Green, Halt, Judging, Obstacle, Patch, Shortcuts, Traced};
use crate::source;
use crate::sys::lua::swap;

/// A worker runs the whole suite once for each repeat that it has, so it gets at least this many branches.
const FEWEST_BRANCHES: usize = 48;
/// Each fork pays for the code that its worker holds, so a worker gets at most this many patches...
const MOST_PATCHES: usize = 512;
/// ...and this many bytes of source to compile.
const MOST_BYTES: usize = 4 << 20;

/// By the index of the patch.
type Compiled = BTreeMap<usize, CompiledPatch>;

/// A branch that has no ending yet.
struct Pending {
    branch: Branch,
    /// How often it has met an obstacle.
    tries: u32,
}

struct Scheduler<'a> {
    engine: &'a Engine<'a>,
    green: &'a Green,
    traced: &'a Traced<'a>,
    targets: Vec<TargetFile>,
    patches: &'a [Patch],
    judging: Judging<'a>,
}

/// For each patch, its ending in each repeat.
pub(super) fn execute_patches(
    engine: &Engine,
    green: &Green,
    traced: &Traced,
    patches: &[Patch],
    judging: Judging,
) -> Result<Vec<Vec<Ending>>, Halt> {
    let mut targets = engine.target_files(traced.targets);
    if let Some(trace) = traced.traces.iter().flatten().next() {
        targets.iter_mut().zip(&trace.targets).for_each(|(target, trace)| target.chunk.clone_from(&trace.chunk));
    }
    let scheduler = Scheduler { engine, green, traced, targets, patches, judging };

    // A patch that the tests never reach stays green.
    let mut endings = vec![vec![Ok(Vec::new()); engine.suite.repeats as usize]; patches.len()];
    let mut pending = scheduler.plan();
    (judging.progress)(patches.len() * engine.suite.repeats as usize - pending.len());
    while !pending.is_empty() {
        let groups = scheduler.group_by_size(std::mem::take(&mut pending));
        let workers_each = rayon::current_num_threads().div_ceil(groups.len());
        let done = groups.into_par_iter().with_max_len(1).map(|group| scheduler.execute_group(group, workers_each));
        for progress in done.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
            match progress {
                Progress::Ended(branch, ending) => endings[branch.patch][branch.repeat as usize] = ending,
                Progress::Again(again) => pending.push(again),
            }
        }
    }
    Ok(endings)
}

enum Progress {
    Ended(Branch, Ending),
    Again(Pending),
}

impl Scheduler<'_> {
    fn plan(&self) -> Vec<Pending> {
        let mut pending = Vec::new();
        for (index, patch) in self.patches.iter().enumerate() {
            let can_swap = swap::SUPPORTED && self.judging.shortcuts == Shortcuts::All;
            let most_swapped = if can_swap { self.targets[patch.target].most_swapped() } else { 0 };
            for repeat in 0..self.engine.suite.repeats {
                let legs = match &self.traced.traces {
                    Some(traces) if self.judging.shortcuts != Shortcuts::None => {
                        plan::legs(&traces[repeat as usize], patch, most_swapped)
                    }
                    _ => vec![Leg::WHOLE_SUITE],
                };
                if !legs.is_empty() {
                    pending.push(Pending { branch: Branch { patch: index, repeat, legs }, tries: 0 });
                }
            }
        }
        pending
    }

    /// Groups of branches whose patches one worker can hold. A branch that keeps failing is alone, as it may be the
    /// one that takes its worker down.
    fn group_by_size(&self, pending: Vec<Pending>) -> Vec<Vec<Pending>> {
        let (suspects, mut others): (Vec<_>, Vec<_>) = pending.into_iter().partition(|pending| pending.tries > 1);
        others.sort_by_key(|pending| pending.branch.patch);
        let mut groups: Vec<Vec<Pending>> = Vec::new();
        let mut patch_count = 0;
        let mut bytes = 0;
        for pending in others {
            let last = groups.last().and_then(|group| group.last());
            if last.is_none_or(|last| last.branch.patch != pending.branch.patch) {
                if groups.is_empty() || patch_count == MOST_PATCHES || bytes > MOST_BYTES {
                    groups.push(Vec::new());
                    patch_count = 0;
                    bytes = 0;
                }
                patch_count += 1;
                bytes += self.bytes_to_compile(&pending.branch);
            }
            groups.last_mut().expect("the first branch starts a group").push(pending);
        }
        groups.extend(suspects.into_iter().map(|suspect| vec![suspect]));
        groups
    }

    fn bytes_to_compile(&self, branch: &Branch) -> usize {
        let patch = &self.patches[branch.patch];
        match &patch.excerpt {
            Some(excerpt) if !self.needs_whole_file(branch) => excerpt.text.len(),
            _ => self.targets[patch.target].text.len(),
        }
    }

    /// False if the branch only swaps an excerpt into a target that never loads again.
    fn needs_whole_file(&self, branch: &Branch) -> bool {
        let patch = &self.patches[branch.patch];
        let trace = self.traced.traces.as_ref().map(|traces| &traces[branch.repeat as usize].targets[patch.target]);
        let loads_once = trace.is_some_and(|trace| trace.loads.len() == 1);
        !(loads_once && patch.excerpt.is_some() && branch.legs.iter().all(|leg| leg.swaps))
    }

    /// Compiles the group's patches, and cuts its branches into batches with as few trunks among them as can be.
    fn execute_group(&self, mut group: Vec<Pending>, most_workers: usize) -> Result<Vec<Progress>, Halt> {
        let by_patch = group.par_chunk_by(|one, next| one.branch.patch == next.branch.patch);
        let compiled: BTreeMap<_, _> = by_patch.map(|own| (own[0].branch.patch, self.compile(own))).collect();
        // Neighbours are alike in cost, so they are spread over the batches that share their repeat.
        fastrand::Rng::with_seed(0).shuffle(&mut group);
        group.sort_by_key(|pending| pending.branch.repeat);
        let workers = most_workers.min(group.len().div_ceil(FEWEST_BRANCHES));
        let mut batches: Vec<Vec<_>> = Vec::new();
        for workers_left in (1..=workers).rev() {
            batches.push(group.drain(..group.len() / workers_left).collect());
        }
        let done = batches.into_par_iter().with_max_len(1).map(|batch| self.execute_batch(batch, &compiled));
        Ok(done.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    fn execute_batch(&self, pending: Vec<Pending>, compiled: &Compiled) -> Result<Vec<Progress>, Halt> {
        let work = self.work(&pending, compiled);
        let repeats = work.repeats.clone();
        let mut trunks: BTreeMap<_, _> = repeats.into_iter().zip(self.engine.ask_worker(work)?).collect();
        let reads_clock = self.traced.traces.iter().flatten().any(|trace| trace.reads_clock);
        let has_waited = pending.iter().any(|pending| pending.branch.legs != [Leg::WHOLE_SUITE]);
        let mut progress = Vec::new();
        for (index, pending) in pending.into_iter().enumerate() {
            let result = match trunks.get_mut(&pending.branch.repeat).expect("each repeat has a trunk") {
                Ok(trunk) => match trunk.execution.reds.first() {
                    None => trunk.branches.remove(&index).unwrap_or(Err(NoResult::CannotFork)),
                    // The time that the trunk spent waiting for its forks may be what turned it red.
                    Some(_) if reads_clock && has_waited => Err(NoResult::CannotFork),
                    Some(red) => return Err(Halt::Unsteady { test: red.name.clone() }),
                },
                Err(no_result) => Err(no_result.clone()),
            };
            progress.push(pending.advance(result));
        }
        (self.judging.progress)(progress.iter().filter(|one| matches!(one, Progress::Ended(..))).count());
        Ok(progress)
    }

    fn work(&self, pending: &[Pending], compiled: &Compiled) -> Work {
        let branches: Vec<_> = pending.iter().map(|pending| pending.branch.clone()).collect();
        let patches = branches.iter().map(|branch| (branch.patch, compiled[&branch.patch].clone())).collect();
        let mut repeats: Vec<_> = branches.iter().map(|branch| branch.repeat).collect();
        repeats.dedup();
        let batch = Batch {
            patches,
            branches,
            reds: self.judging.reds,
            skips_messages: self.judging.shortcuts != Shortcuts::None,
            usual_refusals: self.green.usual_refusals.clone(),
            usual_lines: self.green.usual_lines.clone(),
            failure_pattern: self.judging.failure_pattern.cloned(),
        };
        Work { task: Task::Fork(batch), repeats, targets: self.targets.clone(), budget: self.green.budget }
    }

    /// Compiles what the branches of one patch need.
    fn compile(&self, own: &[Pending]) -> CompiledPatch {
        let patch = &self.patches[own[0].branch.patch];
        let target = &self.targets[patch.target];
        let chunk = target.chunk.as_deref().map(String::from_utf8_lossy);
        let compile = |text: &[u8]| Some(source::compile(chunk.as_deref()?, text, false).ok()?.into());
        let mut compiled =
            CompiledPatch { patch: Patch { excerpt: None, ..patch.clone() }, whole_file: None, excerpt: None };
        // LuaJIT's bytecode drops a constant table's last `nil`s, so `#` would differ from the original's.
        if cfg!(feature = "luajit") {
            return compiled;
        }
        if own.iter().any(|pending| self.needs_whole_file(&pending.branch)) {
            compiled.whole_file = compile(&patch.apply(&target.text));
        }
        if let Some(excerpt) = &patch.excerpt
            && own.iter().flat_map(|pending| &pending.branch.legs).any(|leg| leg.swaps)
        {
            compiled.excerpt = compile(&excerpt.text).map(|bytecode| (excerpt.index, bytecode));
        }
        compiled
    }
}

impl Pending {
    /// A branch without a result is tried again with fewer shortcuts, until its obstacle has proved itself.
    fn advance(mut self, result: Result<Vec<Red>, NoResult>) -> Progress {
        let took_shortcuts = self.branch.legs != [Leg::WHOLE_SUITE];
        let mut legs = vec![Leg::WHOLE_SUITE];
        let obstacle = match result {
            Ok(reds) => return Progress::Ended(self.branch, Ok(reds)),
            Err(NoResult::CannotRejoin) => {
                legs = vec![Leg { last_file: None, ..self.branch.legs[0] }];
                None
            }
            Err(NoResult::CannotFork) if took_shortcuts => None,
            Err(NoResult::CannotFork) => Some(Obstacle::Lost("its execution never started".to_owned())),
            Err(NoResult::BadSuite(why)) => Some(Obstacle::Sandbox(why)),
            Err(NoResult::Obstacle(obstacle)) => Some(obstacle),
        };
        if let Some(obstacle) = obstacle {
            self.tries += 1;
            if self.tries >= obstacle.most_tries() {
                return Progress::Ended(self.branch, Err(obstacle));
            }
        }
        self.branch.legs = legs;
        Progress::Again(self)
    }
}
