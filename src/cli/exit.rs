//! The exit codes, which are a contract.

use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    /// Done, however low the score.
    Done = 0,
    /// What was checked failed: a regression, red tests, a lint error, a set that is not ready.
    Failed = 1,
    /// A wrong call or bad input.
    BadInput = 2,
    /// An incomplete run, or a drop that the data cannot tell from noise.
    NoConclusion = 3,
}

impl Exit {
    pub(super) fn of(error: &Error) -> Self {
        match error {
            Error::BadInput(_) => Self::BadInput,
            Error::Unmeasured(_) => Self::NoConclusion,
        }
    }

    pub(super) fn passed(passed: bool) -> Self {
        if passed { Self::Done } else { Self::Failed }
    }
}
