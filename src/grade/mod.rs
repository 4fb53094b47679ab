//! Gates and verdicts.

mod attempt;
mod changes;
mod lint_gate;
mod outcome;
mod project;
mod selection;
mod trial;

pub(crate) use attempt::{Grade, Grader, Options};
pub(crate) use changes::Changes;
pub(crate) use outcome::{Coverage, Outcome, Verdict};
pub(crate) use project::{FileVerdicts, Planted, judge};
pub(crate) use selection::{Wanted, is_own_code};
