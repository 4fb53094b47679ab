//! What the tool asks of a worker process, and what it hears back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::access::Access;
use super::execution::{Red, Refusal};
use super::plan::Leg;
use super::printed::UsualLines;
use super::target::{Mark, Marked};
use super::trace::{Checkpoint, Note};
use super::{Execution, FailurePattern, Observations, Obstacle, Patch, Reds, Suite, Survey};
use crate::project::WorkingCopy;
use crate::sys::lua::meter::Budget;

/// How many bytes of a target's loads stay alive for swaps. A suite that loads more is forked before it does.
const MOST_KEPT_BYTES: usize = 2 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Job {
    pub suite: Suite,
    pub work: Work,
    pub access: Access,
    /// Where mutants are written, if the suite needs them on disk.
    pub copy: Option<WorkingCopy>,
    /// The bytecode of the tool's own Lua files, by name without the extension.
    pub library: BTreeMap<String, BString>,
    /// Where the worker writes its [`Reply`].
    pub reply: PathBuf,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Work {
    pub task: Task,
    /// The suite is executed once in each of these.
    pub repeats: Vec<u32>,
    pub targets: Vec<TargetFile>,
    pub budget: Budget,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TargetFile {
    /// The user's file: absolute, and free of links.
    pub path: PathBuf,
    pub text: BString,
    /// The name under which its patches were compiled.
    pub chunk: Option<Vec<u8>>,
}

impl TargetFile {
    /// How many loaded copies of it a swap can change.
    pub(super) fn most_swapped(&self) -> usize {
        (MOST_KEPT_BYTES / self.text.len().max(4 << 10)).max(1)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Task {
    /// Find the test files, and run none.
    Survey,
    /// Keep every test's result.
    Report,
    /// Load each target as its text in `marked`, and take notes.
    Trace { marked: Vec<Marked>, marks: Vec<Mark> },
    /// Load each target as its text here, and count what that hands to the observer.
    Observe(Vec<BString>),
    /// Be the trunk from which patches are forked.
    Fork(Batch),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Batch {
    /// By their index among all the patches.
    pub patches: BTreeMap<usize, CompiledPatch>,
    pub branches: Vec<Branch>,
    pub reds: Reds,
    /// Whether a failed assertion may leave out its message, which nobody reads.
    pub skips_messages: bool,
    /// What the sandbox refuses the original too.
    pub usual_refusals: BTreeSet<Refusal>,
    pub usual_lines: UsualLines,
    pub failure_pattern: Option<FailurePattern>,
}

/// A patch with bytecode that all its executions share. What is missing here, each compiles for itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CompiledPatch {
    pub patch: Patch,
    pub whole_file: Option<BString>,
    /// With the index of its function.
    pub excerpt: Option<(usize, BString)>,
}

/// The execution of one patch in one repeat.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Branch {
    pub patch: usize,
    pub repeat: u32,
    /// There is at least one.
    pub legs: Vec<Leg>,
}

/// Why an execution gave no result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum NoResult {
    /// The suite cannot be run as it was asked for.
    BadSuite(String),
    Obstacle(Obstacle),
    /// It cannot be forked where that was planned.
    CannotFork,
    /// It paused in another state than the trunk's, so the trunk cannot stand in for it.
    CannotRejoin,
}

impl NoResult {
    pub(super) fn lost(why: impl ToString) -> Self {
        Self::Obstacle(Obstacle::Lost(why.to_string()))
    }
}

/// What one execution did.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub execution: Execution,
    pub survey: Survey,
    pub notes: Vec<(Checkpoint, Note)>,
    /// By target.
    pub observations: BTreeMap<usize, Observations>,
    /// The reds of the branches that it forked, by their index in the batch.
    pub branches: BTreeMap<usize, Result<Vec<Red>, NoResult>>,
}

/// One entry for each of the work's repeats.
pub(super) type Reply = Vec<Result<Record, NoResult>>;
