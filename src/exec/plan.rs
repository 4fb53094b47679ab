//! Which parts of a suite have to be executed on a patch. Everywhere else the patched program does what the original
//! does, so the original's execution, the *trunk*, stands in for it.

use serde::{Deserialize, Serialize};

use super::Patch;
use super::trace::{Checkpoint, TargetTrace, Trace};

/// A stretch of the suite that is executed on a patch, in a fork of the trunk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Leg {
    pub start: Checkpoint,
    /// Whether the target has loaded by then, so that the patch must be swapped into it.
    pub swaps: bool,
    /// The test file after which the fork may rejoin the trunk, if their states are alike. `None`: it goes to the end.
    pub last_file: Option<u32>,
}

impl Leg {
    /// The slow way: a new VM, and the whole suite in order.
    pub(super) const WHOLE_SUITE: Self = Self { start: Checkpoint::START, swaps: false, last_file: None };
}

/// The legs of a patch, in order. There are none if the tests never reach it.
///
/// `most_swapped` is how many loaded copies of the target a swap can change; 0 rules out swaps.
pub(super) fn legs(trace: &Trace, patch: &Patch, most_swapped: usize) -> Vec<Leg> {
    let target = &trace.targets[patch.target];
    let mut reached = match patch.reach {
        Some(line) => target.lines.get(&line).cloned().unwrap_or_default(),
        None => target.loads.clone(),
    };
    reached.extend(target.unseen_from);
    reached.sort();
    let most_swapped = if patch.reach.is_some() { most_swapped } else { 0 };

    let mut legs: Vec<Leg> = Vec::new();
    for at in reached {
        let last_file = Some(at.file).filter(|&file| can_rejoin_after(trace, target, file));
        // A fork rejoins the trunk only if none of the target's code is left, so earlier loads no longer count.
        let first_open_file = match legs.last() {
            None => 0,
            Some(Leg { last_file: Some(file), .. }) if *file < at.file => file + 1,
            Some(_) => continue,
        };
        let first_load = target.loads.iter().find(|load| load.file >= first_open_file).copied();
        let start = latest_start(trace, target, at, first_load, most_swapped);
        match legs.last_mut() {
            // No whole file lies between the two, so the leg before goes on instead.
            Some(before) if start.file <= first_open_file => before.last_file = last_file,
            _ => legs.push(Leg { start, swaps: first_load.is_some_and(|load| load < start), last_file }),
        }
    }
    legs
}

/// Whether later test files exist, and all that can differ for them is in the Lua state.
fn can_rejoin_after(trace: &Trace, target: &TargetTrace, file: u32) -> bool {
    let has_later_files = trace.units.last().is_some_and(|unit| unit.file > file);
    has_later_files && [trace.lasting_hazard, target.unseen_from].iter().flatten().all(|at| at.file > file)
}

/// The last checkpoint at which a fork can start, for a patch that matters just after `reached`.
fn latest_start(
    trace: &Trace,
    target: &TargetTrace,
    reached: Checkpoint,
    first_load: Option<Checkpoint>,
    most_swapped: usize,
) -> Checkpoint {
    let mut start = reached;
    let one_load_too_many = target.loads.get(most_swapped).copied();
    let last_swap = one_load_too_many.into_iter().chain(target.in_coroutine_from).min();
    if let (Some(first_load), Some(last_swap)) = (first_load, last_swap) {
        // A fork that starts by the first load has nothing to swap.
        start = start.min(last_swap.max(first_load));
    }
    if let Some(hazard) = trace.lasting_hazard {
        start = start.min(hazard);
    }
    if let Some(&hazard) = trace.first_hazards.get(&start.file) {
        start = start.min(hazard);
    }
    // When another target loads, a function of this one may be running.
    let last_by_then = |checkpoints: &[Checkpoint]| {
        let count = checkpoints.partition_point(|&checkpoint| checkpoint <= start);
        checkpoints[..count].last().copied().unwrap_or(Checkpoint::START)
    };
    last_by_then(&trace.units).max(last_by_then(&target.loads))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::trace::{Hazard, Note, TargetNote};

    fn at(file: u32, step: u32) -> Checkpoint {
        Checkpoint { file, step }
    }

    /// Five test files. The first and the fourth load the target, and then reach its line 7 in a test.
    fn plan(hazard: Option<(Checkpoint, Hazard)>, most_swapped: usize) -> Vec<(Checkpoint, bool, Option<u32>)> {
        let mut notes = Vec::new();
        for file in 1..=5 {
            notes.extend([0, 2, 3].map(|step| (at(file, step), Note::Unit)));
        }
        for file in [1, 4] {
            notes.push((at(file, 1), Note::Target(0, TargetNote::Load(Vec::new()))));
            notes.push((at(file, 3), Note::Target(0, TargetNote::Line(7))));
        }
        notes.extend(hazard.map(|(at, hazard)| (at, Note::Hazard(hazard))));
        let patch = Patch { reach: Some(7), ..Patch::anywhere(0, 0..0, Vec::new()) };
        let legs = legs(&Trace::of(notes, 1, true), &patch, most_swapped);
        legs.iter().map(|leg| (leg.start, leg.swaps, leg.last_file)).collect()
    }

    #[test]
    fn a_patch_runs_only_in_the_files_that_reach_it() {
        assert_eq!(plan(None, 9), [(at(1, 3), true, Some(1)), (at(4, 3), true, Some(4))]);
    }

    #[test]
    fn without_a_swap_a_leg_starts_as_the_target_loads() {
        assert_eq!(plan(None, 0), [(at(1, 1), false, Some(1)), (at(4, 1), false, Some(4))]);
        assert_eq!(plan(None, 1), [(at(1, 3), true, Some(1)), (at(4, 1), false, Some(4))]);
    }

    #[test]
    fn a_hazard_moves_the_start_before_it_for_as_long_as_it_lasts() {
        let with = |at, hazard| plan(Some((at, hazard)), 9);
        assert_eq!(with(at(1, 2), Hazard::Clock), [(at(1, 2), true, Some(1)), (at(4, 3), true, Some(4))]);
        assert_eq!(with(at(3, 2), Hazard::Lasting), [(at(1, 3), true, Some(1)), (at(3, 2), false, None)]);
        assert_eq!(with(at(1, 0), Hazard::ForeignCode), [(at(1, 0), false, None)]);
        assert_eq!(with(at(2, 2), Hazard::Finalizer), [(at(1, 3), true, None)]);
    }
}
