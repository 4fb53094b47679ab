//! Traces: what a green execution reached in the targets and when, and what rules out a shortcut.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Target;

/// A moment of an execution: the start of a test file, a test, a block or a hook, or just before a target loads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Checkpoint {
    /// How many test files have started.
    pub file: u32,
    /// How many checkpoints there were before it in that file.
    pub step: u32,
}

impl Checkpoint {
    /// Before the Lua state exists.
    pub(super) const START: Self = Self { file: 0, step: 0 };
}

/// Something that a test does which a fork would share or disturb.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Hazard {
    /// It read a clock. A fork waits for its turn, so a later reading would not fit this one.
    Clock,
    /// It opened a file, or counted memory. That is over when the test file ends, unless a file is left behind.
    Passing,
    /// It changed something outside the Lua state.
    Lasting,
    /// It made an object with a finalizer, which can run any code at any moment.
    Finalizer,
    /// It started a program or loaded a C module, which can run a target on disk unseen.
    ForeignCode,
}

impl Hazard {
    /// Whether what it did outside the Lua state may outlast its test file.
    pub(super) fn is_lasting(self) -> bool {
        matches!(self, Self::Lasting | Self::ForeignCode)
    }
}

/// What a traced execution tells, each with the last checkpoint before it.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Note {
    /// The checkpoint is the start of a test file, a test, a block or a hook.
    Unit,
    Hazard(Hazard),
    Target(usize, TargetNote),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum TargetNote {
    /// The checkpoint is just before the target loads under this chunk name.
    Load(Vec<u8>),
    /// The first statement on this line that ran in this test file.
    Line(u32),
    Entered,
    RanInCoroutine,
    /// A test opened the file, and may compile its text in any way.
    Read,
    /// `require` found this other file for a name that fits the target.
    Namesake(PathBuf),
}

/// The trace of an execution that was green to its end. There is no other kind.
#[derive(Debug, Default)]
pub(super) struct Trace {
    /// In order.
    pub units: Vec<Checkpoint>,
    /// By test file, its first hazard.
    pub first_hazards: BTreeMap<u32, Checkpoint>,
    /// The first hazard that outlasts its test file.
    pub lasting_hazard: Option<Checkpoint>,
    pub reads_clock: bool,
    pub targets: Vec<TargetTrace>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct TargetTrace {
    /// In order.
    pub loads: Vec<Checkpoint>,
    /// The name under which it loaded first.
    pub chunk: Option<Vec<u8>>,
    /// For each line that ran, the first time that it did in each test file.
    pub lines: BTreeMap<u32, Vec<Checkpoint>>,
    pub entered: bool,
    /// From here on a coroutine may be suspended in its code, which no swap reaches.
    pub in_coroutine_from: Option<Checkpoint>,
    /// From here on any of its code may have run unseen.
    pub unseen_from: Option<Checkpoint>,
    pub namesake: Option<PathBuf>,
}

impl Trace {
    /// `on_disk` says whether mutants will be written to the targets' files.
    pub(super) fn of(notes: Vec<(Checkpoint, Note)>, target_count: usize, on_disk: bool) -> Self {
        let mut trace = Self { targets: vec![TargetTrace::default(); target_count], ..Self::default() };
        let mut first_finalizer = None;
        for (at, note) in notes {
            match note {
                Note::Unit => trace.units.push(at),
                Note::Target(target, note) => trace.targets[target].add(at, note),
                Note::Hazard(Hazard::Finalizer) => _ = first_finalizer.get_or_insert(at),
                Note::Hazard(hazard) => trace.add_hazard(at, hazard, on_disk),
            }
        }
        for target in trace.targets.iter_mut().filter(|target| !target.loads.is_empty()) {
            target.unseen_from = target.unseen_from.into_iter().chain(first_finalizer).min();
        }
        trace
    }

    fn add_hazard(&mut self, at: Checkpoint, hazard: Hazard, on_disk: bool) {
        self.first_hazards.entry(at.file).or_insert(at);
        self.reads_clock |= hazard == Hazard::Clock;
        if hazard.is_lasting() {
            self.lasting_hazard.get_or_insert(at);
        }
        if hazard == Hazard::ForeignCode && on_disk {
            self.targets.iter_mut().for_each(|target| _ = target.unseen_from.get_or_insert(at));
        }
    }
}

impl TargetTrace {
    fn add(&mut self, at: Checkpoint, note: TargetNote) {
        match note {
            TargetNote::Load(chunk) => {
                self.loads.push(at);
                self.chunk.get_or_insert(chunk);
            }
            TargetNote::Line(line) => self.lines.entry(line).or_default().push(at),
            TargetNote::Entered => self.entered = true,
            TargetNote::RanInCoroutine => _ = self.in_coroutine_from.get_or_insert(at),
            TargetNote::Read => _ = self.unseen_from.get_or_insert(at),
            TargetNote::Namesake(path) => _ = self.namesake.get_or_insert(path),
        }
    }
}

/// Lines on which a statement starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Coverage {
    pub hit: u32,
    pub total: u32,
}

/// Targets, with what a suite reaches in them.
pub(crate) struct Traced<'a> {
    pub(super) targets: &'a [Target<'a>],
    /// One for each repeat. `None` under a test command, and unless every traced execution was green to its end.
    pub(super) traces: Option<Vec<Trace>>,
}

impl Traced<'_> {
    fn of_target(&self, target: usize) -> impl Iterator<Item = &TargetTrace> {
        self.traces.iter().flatten().map(move |trace| &trace.targets[target])
    }

    /// Whether the tests enter the target's function, or load the target if it has none. `None` if traces cannot tell.
    pub(super) fn is_under_test(&self, target: usize) -> Option<bool> {
        let is_seen = |trace: &TargetTrace| match self.targets[target].function {
            Some(_) => trace.entered,
            None => !trace.loads.is_empty() || !trace.lines.is_empty(),
        };
        if self.of_target(target).any(is_seen) {
            return Some(true);
        }
        let saw_everything = self.traces.is_some() && self.of_target(target).all(|trace| trace.unseen_from.is_none());
        saw_everything.then_some(false)
    }

    fn ran(&self, target: usize, line: u32) -> bool {
        self.of_target(target).any(|trace| trace.lines.contains_key(&line))
    }

    /// Whether it is known that no statement on this line ran in the tests' own process.
    pub(super) fn never_ran(&self, target: usize, line: u32) -> bool {
        self.is_under_test(target).is_some() && !self.ran(target, line)
    }

    /// `None` if the tests may run the target only where no trace sees it.
    pub(crate) fn coverage(&self, target: usize) -> Option<Coverage> {
        self.is_under_test(target)?;
        let lines = self.targets[target].statement_lines();
        let hit = lines.iter().filter(|&&line| self.ran(target, line)).count();
        Some(Coverage { hit: hit as u32, total: lines.len() as u32 })
    }

    /// A file of the target's name that the tests loaded from elsewhere.
    pub(crate) fn namesake(&self, target: usize) -> Option<&Path> {
        self.of_target(target).find_map(|trace| trace.namesake.as_deref())
    }
}
