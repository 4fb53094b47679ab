//! What the tool asks of a worker process, and what it hears back.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Cost, Execution, Limits, Red, Suite};

/// The limits of one kind of execution; all but `suite_cpu_s` hold for each test.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Budget {
    pub steps: u64,
    /// For a patch that has run out of `steps` in another state, while only the order of `pairs` tells the two apart.
    pub steps_again: u64,
    pub cpu_s: f64,
    pub suite_cpu_s: f64,
    pub wall_s: f64,
}

impl Budget {
    pub(super) fn original(limits: &Limits) -> Self {
        Self {
            steps: limits.steps,
            steps_again: limits.steps,
            cpu_s: limits.cpu_s,
            suite_cpu_s: limits.suite_cpu_s,
            wall_s: limits.wall_s,
        }
    }

    /// Relative to the costliest test, not to the same one: a mutant may move cached work from one test to another.
    pub(crate) fn mutant(limits: &Limits, originals: &[Execution]) -> Self {
        let cost = originals.iter().map(|original| original.cost).fold(Cost::default(), Cost::max);
        let steps = cost.steps.saturating_mul(limits.step_factor);
        let cpu_s = (cost.cpu_s * limits.step_factor as f64).max(limits.cpu_floor_s);
        Self {
            steps: steps.max(limits.step_floor),
            steps_again: steps.max(limits.step_floor / 20),
            cpu_s,
            suite_cpu_s: limits.suite_cpu_s * 2.0,
            wall_s: limits.wall_s.max(cpu_s * 2.0),
        }
    }

    /// A line hook and the marks that it needs make a suite several times slower.
    pub(super) fn traced(self) -> Self {
        Self {
            steps: self.steps.saturating_mul(4),
            cpu_s: self.cpu_s * 20.0,
            suite_cpu_s: self.suite_cpu_s * 10.0,
            wall_s: self.wall_s * 10.0,
            ..self
        }
    }
}

/// A file of the project, and the bytes that loaders get for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Target {
    /// Relative to the suite's root.
    pub file: PathBuf,
    pub bytes: Vec<u8>,
}

impl Target {
    pub(super) fn name(&self, patch: &Patch) -> String {
        let line = crate::source::line_starts(&self.bytes[..patch.span.start]).len();
        format!("no verdict on the change at {}:{line}", self.file.display())
    }
}

/// A change to the target.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Patch {
    pub span: Range<usize>,
    pub replacement: Vec<u8>,
    /// The line of a statement that starts before the change can matter. `None`: as soon as the file loads.
    pub reach: Option<u32>,
    /// The number of the outermost function that it changes, and a chunk with that function alone, as changed.
    pub excerpt: Option<(usize, Vec<u8>)>,
}

impl Patch {
    pub(super) fn apply(&self, bytes: &[u8]) -> Vec<u8> {
        [&bytes[..self.span.start], &self.replacement, &bytes[self.span.end..]].concat()
    }
}

/// A point at which an execution can be forked: its start, the start of each test or hook, and the target's first load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Checkpoint(pub u32);

/// When an execution first did what, each as the last checkpoint before it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trace {
    /// Of the target.
    pub(super) lines: BTreeMap<u32, Checkpoint>,
    /// The target's first load, with the chunk's name.
    pub(super) load: Option<(Checkpoint, Vec<u8>)>,
    pub(super) reloaded: bool,
    /// The first object with a finalizer. Lua calls no hooks in one, so from here on any line may have run unseen.
    pub(super) finalizer: Option<Checkpoint>,
    /// Something that a fork would share or disturb, such as an open file, the clock or a suspended coroutine.
    pub(super) horizon: Option<Checkpoint>,
    /// Whether the function that was asked about ran.
    pub entered: bool,
    /// A file of the target's name that was loaded from elsewhere.
    pub namesake: Option<PathBuf>,
    pub(super) green: bool,
}

impl Trace {
    pub(crate) fn loaded(&self) -> bool {
        self.load.is_some()
    }

    pub(crate) fn saw_everything(&self) -> bool {
        self.finalizer.is_none()
    }

    /// Makes every patch that is reached start by the target's first load.
    pub(crate) fn without_swaps(self) -> Self {
        Self { horizon: self.horizon.into_iter().chain(self.load.as_ref().map(|load| load.0)).min(), ..self }
    }

    pub(crate) fn ran(&self, line: u32) -> bool {
        self.lines.contains_key(&line)
    }

    /// Whether an execution that starts there never loads the target, and only has its code swapped.
    pub(super) fn only_swaps(&self, start: Checkpoint) -> bool {
        !self.reloaded && self.load.as_ref().is_some_and(|(load, _)| start > *load)
    }

    /// The last checkpoint at which the patched program is still in the original's state. `None`: it stays so.
    pub(super) fn start(&self, patch: &Patch) -> Option<Checkpoint> {
        if !self.green {
            return Some(Checkpoint(0));
        }
        let reached = patch.reach.map_or(self.load.as_ref().map(|load| &load.0), |line| self.lines.get(&line));
        let reached = reached.into_iter().chain(self.finalizer.iter().filter(|_| self.loaded())).min();
        reached.map(|&reached| self.horizon.map_or(reached, |horizon| horizon.min(reached)))
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Task {
    /// Runs the whole suite and keeps every result.
    Report,
    /// Runs the whole suite and notes the target's lines, and whether the function defined on these is entered.
    Trace(Option<(u32, u32)>),
    /// Runs the suite, and forks from it an execution of each patch, which stops at its first red.
    Split {
        /// With a checkpoint for each state; `None` leaves that execution out.
        patches: Vec<(Patch, Vec<Option<Checkpoint>>)>,
        /// The name under which the target is expected to load.
        chunk: Vec<u8>,
    },
}

/// One execution of a suite in each of its states.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Job {
    pub suite: Suite,
    pub target: Option<Target>,
    pub task: Task,
    pub budget: Budget,
    pub scratch: PathBuf,
    /// Where the worker writes its [`Reply`].
    pub reply: PathBuf,
}

/// Why an execution gave no result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Miss {
    /// The suite cannot be run as it was asked for.
    Refused(String),
    WallTimeout(String),
    /// Ended from outside, or by a fault of this tool.
    Lost(String),
    /// It cannot be forked where that was planned.
    Unsplittable,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Stream {
    pub execution: Execution,
    pub trace: Trace,
    /// By the patch's index.
    pub splits: BTreeMap<usize, Result<Option<Red>, Miss>>,
}

/// A stream for each state.
pub(super) type Reply = Result<Vec<Stream>, Miss>;
