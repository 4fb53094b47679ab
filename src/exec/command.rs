//! The `command` harness: an external program runs the tests in a private copy of the project.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::Signal;

use super::job::{Budget, Miss};
use super::{Cause, Cost, Execution, OUTPUT_LIMIT, Red, Status, Suite, TestResult};
use crate::process::{Confinement, End, Infra, Launch};

/// The command with each argument `{test_file}` replaced by the files.
pub(crate) fn with_files(command: &[String], files: &[PathBuf]) -> Vec<OsString> {
    let expand = |word: &String| match word.split_once("{test_file}") {
        Some((before, after)) => {
            files.iter().map(|file| [before.as_ref(), file.as_os_str(), after.as_ref()].join("".as_ref())).collect()
        }
        None => vec![word.into()],
    };
    command.iter().flat_map(expand).collect()
}

/// One execution. `suite.root` is the private copy.
pub(super) fn execute(command: &[String], suite: &Suite, budget: Budget) -> Result<Result<Execution, Miss>> {
    let name = match command {
        [shell, flag, line, ..] if shell == "sh" && flag == "-c" => line.clone(),
        _ => command.join(" "),
    };
    let failed = || Infra(format!("cannot run the test command `{name}`"));
    let scratch = tempfile::Builder::new().prefix("evalsuite-").tempdir().with_context(failed)?;
    let launch = Launch {
        env: environment(suite, scratch.path()),
        timeout: Duration::from_secs_f64(budget.wall_s),
        cpu: Some(Duration::from_secs_f64(budget.cpu_s)),
        memory: Some(suite.setup.limits.memory_bytes()),
        confinement: (!suite.ambient && !suite.is_trusted()).then(|| confinement(suite, scratch.path())),
        output_cap: OUTPUT_LIMIT,
        ..Launch::new(with_files(command, &suite.tests), &suite.root)
    };
    let mut finished = launch.run().with_context(failed)?;
    // A shell reports a child that was killed from outside as 128 and the signal. The tests' own code would repeat.
    if matches!(finished.end, End::Exited(code) if is_from_outside(code - 128)) {
        finished = launch.run().with_context(failed)?;
    }
    let cost = Cost { steps: 0, cpu_s: finished.cpu.as_secs_f64() };
    let failure = match finished.end {
        End::Exited(0) => None,
        End::OutOfMemory => Some((Cause::Memory, "stopped at the limit `memory_mb`".to_owned())),
        End::OutOfCpu => {
            Some((Cause::Cpu, format!("stopped after {:.1} s of CPU time (the limit `cpu_s`)", budget.cpu_s)))
        }
        End::Exited(code) => Some((Cause::Exit, format!("exited with {code}"))),
        End::Signalled(signal) if !is_from_outside(signal) => {
            Some((Cause::Error, format!("crashed with signal {signal}")))
        }
        End::TimedOut => return Ok(Err(Miss::WallTimeout(name))),
        _ => return Ok(Err(Miss::Lost(format!("`{name}` was ended from outside")))),
    };
    let (cause, message) = failure.unzip();
    let status = if cause.is_some() { Status::Failure } else { Status::Success };
    Ok(Ok(Execution {
        red: cause.map(|cause| Red { cause, test: name.clone() }),
        tests: vec![TestResult { status, name, message, place: None }],
        files: suite.tests.clone(),
        output: finished.output(),
        cost,
    }))
}

fn is_from_outside(signal: i32) -> bool {
    [Signal::KILL, Signal::TERM, Signal::INT, Signal::HUP].map(Signal::as_raw).contains(&signal)
}

/// Hands the paths and the prelude on in the variables that Lua interpreters read.
fn environment(suite: &Suite, scratch: &Path) -> Vec<(OsString, OsString)> {
    let mut environment = suite.environment(scratch);
    for (name, templates) in [("LUA_PATH", &suite.setup.path), ("LUA_CPATH", &suite.setup.cpath)] {
        if !templates.is_empty() {
            environment.push((name.into(), format!("{};;", templates.join(";")).into()));
        }
    }
    if let Some(prelude) = &suite.setup.prelude {
        environment.push(("LUA_INIT".into(), ["@".as_ref(), prelude.as_os_str()].join("".as_ref())));
    }
    environment
}

/// Nobody knows what a team's own runner reads, so only the secrets are kept from it.
fn confinement(suite: &Suite, scratch: &Path) -> Confinement {
    let own = [suite.root.clone(), scratch.to_owned(), "/dev".into()];
    let write = own.into_iter().chain(suite.setup.allow.write.iter().cloned()).collect();
    Confinement { read: vec!["/".into()], write, deny: suite.secret.clone() }
}
