//! Runs test files against the original code or a replacement, within limits.

mod execution;
mod setup;
mod tree;

pub(crate) use execution::{Cause, Execution, Red, Status, TestResult};
pub(crate) use setup::{Grants, Harness, Limits, Setup};
pub(crate) use tree::{Exclude, Tree};

/// Plays this module's internal role, if the process was started for it.
pub(crate) fn serve() -> Option<std::process::ExitCode> {
    None
}
