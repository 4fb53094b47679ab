//! Runs test files against the original code or a replacement, within limits.

mod command;
mod discovery;
mod execution;
mod executor;
mod job;
mod pool;
mod setup;
mod suite;
mod tree;
mod vm;
mod worker;

use std::process::ExitCode;

pub(crate) use command::with_files;
pub(crate) use discovery::{ambient_folders, find_scripts};
pub(crate) use execution::{Cause, Cost, Execution, Red, Status, TestResult};
pub(crate) use executor::{Executor, Reds, Unsteady};
pub(crate) use job::{Budget, Patch, Target, Trace};
pub(crate) use pool::{Files, Pool};
pub(crate) use setup::{Grants, Harness, Limits, Setup};
pub(crate) use suite::{Selection, Suite};
pub(crate) use tree::{Exclude, Tree};

/// The argument that makes the binary a worker.
const WORKER_ROLE: &str = "--internal-worker";
/// How many bytes of what tests print are kept.
const OUTPUT_LIMIT: usize = 64 << 10;

/// Plays the worker, if the process was started as one.
pub(crate) fn serve() -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|role| role == WORKER_ROLE)?;
    Some(vm::work().map_or_else(
        |error| {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    ))
}

/// A digest of the embedded harnesses and their sandbox.
pub(crate) fn harness_digest() -> String {
    crate::files::digest(crate::files::embedded(&vm::LUA).iter().map(|file| file.contents()))
}
