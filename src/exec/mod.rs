//! The engine: it executes a suite on the original code and on patches to it, within limits, and gives verdicts.
//!
//! Its whole interface is [`Engine`], used in three steps:
//!
//! 1. [`Engine::original`] executes the [`Suite`] as it is, and says whether it is green.
//! 2. [`Engine::trace`] notes what the suite reaches in some [`Target`] files.
//! 3. [`Engine::judge`] gives each [`Patch`] to those targets its [`Verdict`].
//!
//! Beside them, [`Engine::observe`] tells which values expressions have, and [`Engine::survey`] what a suite is made of.
//!
//! `docs/verdicts.md` follows one mutant through these steps, and `docs/glossary.md` has the terms.

mod access;
mod batch;
mod command;
mod engine;
mod execution;
mod job;
mod launch;
mod observation;
mod plan;
mod printed;
mod setup;
mod suite;
mod target;
mod trace;
mod verdict;
mod worker;

use std::process::ExitCode;

use include_dir::{Dir, include_dir};

pub(crate) use command::with_files;
pub(crate) use engine::{Engine, Green, Halt, Judging, Location, Original, Reds, Shortcuts};
pub(crate) use execution::{Cause, Execution, TestId, TestResult, TestStatus};
pub(crate) use observation::{OBSERVER, Observations};
pub(crate) use printed::FailurePattern;
pub(crate) use setup::{Grants, Harness, Limits, Setup};
pub(crate) use suite::{BustedOption, Selection, Suite, Survey};
pub(crate) use target::{Excerpt, Patch, Target};
pub(crate) use trace::{Coverage, Traced};
pub(crate) use verdict::{Judged, Obstacle, Verdict};

/// The argument that makes the binary a worker.
const WORKER_ROLE: &str = "--internal-worker";
/// How many bytes of what tests print are kept.
const OUTPUT_LIMIT: usize = 64 << 10;

/// The embedded harnesses and their sandbox.
static LUA: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/exec/lua");

/// Plays the worker, if the process was started as one.
pub(crate) fn serve() -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|role| role == WORKER_ROLE)?;
    match worker::work() {
        Ok(()) => Some(ExitCode::SUCCESS),
        Err(error) => {
            eprintln!("{error:#}");
            Some(ExitCode::FAILURE)
        }
    }
}

/// A digest of the embedded harnesses and their sandbox.
pub(crate) fn harness_digest() -> String {
    crate::files::digest(crate::files::embedded(&LUA).iter().map(|file| file.contents()))
}
