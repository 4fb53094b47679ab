//! The trunk: an execution of the original, from which each leg of each branch is forked at its checkpoint.

use std::collections::BTreeSet;

use super::Nursery;
use super::event::{self, End, Event, Reading};
use crate::exec::execution::Red;
use crate::exec::job::{Batch, CompiledPatch, NoResult};
use crate::exec::plan::Leg;
use crate::exec::trace::{Checkpoint, Note};
use crate::exec::{Obstacle, TestId};
use crate::project::WorkingCopy;
use crate::sys::lua::meter;

pub(super) struct Trunk {
    batch: &'static Batch,
    nursery: Nursery,
    /// The next leg of each branch that is under way, by where it starts.
    due: BTreeSet<(Checkpoint, LegId)>,
    /// Legs that have ended at the end of a test file, each with the digest of its state there.
    paused: Vec<(LegId, u64)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LegId {
    branch: usize,
    /// Among the branch's legs.
    index: usize,
}

/// What a fork of the trunk is to execute.
pub(super) struct Assignment {
    pub patch: &'static CompiledPatch,
    pub leg: Leg,
    pub copy: Option<WorkingCopy>,
}

impl Trunk {
    pub(super) fn new(batch: &'static Batch, repeat: u32, nursery: Nursery) -> Self {
        let mut trunk = Self { batch, nursery, due: BTreeSet::new(), paused: Vec::new() };
        for branch in (0..batch.branches.len()).filter(|&branch| batch.branches[branch].repeat == repeat) {
            trunk.schedule(LegId { branch, index: 0 });
        }
        trunk
    }

    fn leg(&self, id: LegId) -> Option<Leg> {
        self.batch.branches[id.branch].legs.get(id.index).copied()
    }

    /// A branch that has no such leg has come through all of its legs, and is green.
    fn schedule(&mut self, id: LegId) {
        match self.leg(id) {
            Some(leg) => _ = self.due.insert((leg.start, id)),
            None => report(id, Ok(Vec::new())),
        }
    }

    pub(super) fn has_leg_due(&self, at: Checkpoint) -> bool {
        self.due.first().is_some_and(|&(start, _)| start <= at)
    }

    /// Executes the legs that start `at` this checkpoint, each in a fork. In the fork, it gives the assignment.
    ///
    /// No leg was planned to start after a hazard, but this execution may have strayed from its trace.
    pub(super) fn fork_due_legs(&mut self, at: Checkpoint, running: &TestId, has_hazard: bool) -> Option<Assignment> {
        while self.has_leg_due(at) {
            let (start, id) = self.due.pop_first()?;
            if start < at || has_hazard {
                report(id, Err(NoResult::CannotFork));
                continue;
            }
            meter::pause();
            match self.nursery.fork(running).unwrap_or_else(|why| event::give_up(why)) {
                Some(reading) => self.take_result(id, start, reading),
                None => {
                    let patch = &self.batch.patches[&self.batch.branches[id.branch].patch];
                    return Some(Assignment { patch, leg: self.leg(id)?, copy: self.nursery.copy.take() });
                }
            }
            meter::resume();
        }
        None
    }

    fn take_result(&mut self, id: LegId, start: Checkpoint, Reading { record, end, crashed }: Reading) {
        let reds = record.execution.reds;
        let is_lasting = |(_, note): &(_, Note)| matches!(note, Note::Hazard(hazard) if hazard.is_lasting());
        let result = match end {
            // A crash counts only in a VM that had the patch from its start, where no swap can be the cause.
            _ if crashed && start > Checkpoint::START => Err(NoResult::CannotFork),
            End::Finished => Ok(reds),
            End::Paused(_) if !reds.is_empty() || record.notes.iter().any(is_lasting) => Err(NoResult::CannotRejoin),
            End::Paused(digest) => return self.paused.push((id, digest)),
            // What came before an obstacle stands, unless the execution was ended from outside.
            End::NoResult(NoResult::Obstacle(obstacle))
                if !reds.is_empty() && !matches!(obstacle, Obstacle::Lost(_)) =>
            {
                Ok(reds)
            }
            End::NoResult(why) => Err(why),
        };
        report(id, result);
    }

    /// At the end of a test file, lets the trunk stand in for each branch that paused there in the trunk's own state.
    pub(super) fn rejoin(&mut self, file: u32, own_digest: impl FnOnce() -> Option<u64>) {
        let (here, later): (Vec<_>, Vec<_>) = std::mem::take(&mut self.paused)
            .into_iter()
            .partition(|&(id, _)| self.leg(id).is_some_and(|leg| leg.last_file == Some(file)));
        self.paused = later;
        if here.is_empty() {
            return;
        }
        let own_digest = own_digest();
        for (id, digest) in here {
            if own_digest == Some(digest) {
                self.schedule(LegId { index: id.index + 1, ..id });
            } else {
                report(id, Err(NoResult::CannotRejoin));
            }
        }
    }
}

fn report(id: LegId, result: Result<Vec<Red>, NoResult>) {
    event::record(&Event::Branch(id.branch, result));
}
