//! Runs: scheduling attempts, the run folder, and what follows from one run or several.

mod against;
mod compare;
mod endings;
mod figures;
mod gate;
mod losses;
mod measure;
mod merge;
mod plan;
mod record;
mod regrade;
mod resume;
mod reuse;
mod schedule;
mod work;

pub(crate) use against::Against;
pub(crate) use compare::{Comparison, compare, require_same_grading, share_holdouts};
pub(crate) use figures::{Figures, Interval};
pub(crate) use gate::{CiGate, Decision};
pub(crate) use losses::{Case, Group, Loss};
pub(crate) use measure::Measure;
pub(crate) use merge::{merge, write_baseline};
use plan::Plan;
pub(crate) use plan::{Purpose, check_reference};
pub(crate) use record::{Attempt, Folder, MutantRecord, QuestionRecord, Run, RunStatus, Shard};
pub(crate) use regrade::{Regrading, regrade};
use schedule::Tell;
pub(crate) use schedule::{Event, Order, execute};
pub(crate) use work::Outlook;
