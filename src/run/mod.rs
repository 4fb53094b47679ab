//! Runs: scheduling attempts, the run folder, and what follows from one run or several.

mod compare;
mod figures;
mod gate;
mod merge;
mod plan;
mod record;
mod regrade;
mod schedule;

pub(crate) use compare::{Comparison, compare, require_same_grading};
pub(crate) use figures::{Figures, Interval};
pub(crate) use gate::{Decision, Gate};
pub(crate) use merge::{merge, write_baseline};
use plan::Plan;
pub(crate) use plan::check_reference;
pub(crate) use record::{Asked, Attempt, Fault, Folder, Run, Shard, Status};
pub(crate) use regrade::regrade;
pub(crate) use schedule::{Event, Order, execute};
