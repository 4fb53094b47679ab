//! Gates and verdicts.

mod outcome;

pub(crate) use outcome::{Coverage, Outcome, Verdict};
