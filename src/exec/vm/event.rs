//! What an execution writes to its journal, and what the journal says once the process has ended.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use serde::{Deserialize, Serialize};

use super::{hang, raw::child};
use crate::exec::job::{Job, Miss, Stream, Task, Trace};
use crate::exec::{Cause, Cost, Execution, Red, Status, TestResult};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Event<'a> {
    /// A test, a hook or the body of a file or block starts.
    Begin(&'a [u8]),
    File(&'a [u8]),
    Result(TestResult),
    /// A chunk's name and a line of it that ran just before a limit.
    Line(&'a [u8], u32),
    Split(usize, Result<Option<Red>, Miss>),
    /// A limit was reached, or `os.exit` called.
    Stopped(Cause),
    WallTimeout,
    Missed(Miss),
    Finished(Cost, Trace),
}

const CRASHES: [i32; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT];

pub(super) fn is_crash(status: ExitStatus) -> bool {
    status.signal().is_some_and(|signal| CRASHES.contains(&signal))
}

/// `unit` names what was running when the journal began.
pub(super) fn read(job: &Job, unit: &[u8], status: ExitStatus, events: Vec<Event>) -> Result<Stream, Miss> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut stream = Stream::default();
    let (mut unit, mut lines, mut stopped, mut finished) = (unit, Vec::new(), None, false);
    for event in events {
        match event {
            Event::Line(chunk, line) => lines.push((chunk, line)),
            _ if stopped.is_some() => {}
            Event::Begin(name) => unit = name,
            Event::File(path) => stream.execution.files.push(text(path).into()),
            Event::Result(test) => {
                let cause = if test.status == Status::Failure { Cause::Assertion } else { Cause::Error };
                add(&mut stream.execution, test, cause);
            }
            Event::Split(patch, end) => _ = stream.splits.insert(patch, end),
            Event::Stopped(cause) => stopped = Some(cause),
            Event::WallTimeout => return Err(Miss::WallTimeout(text(unit))),
            Event::Missed(miss) => return Err(miss),
            Event::Finished(cost, trace) => (stream.execution.cost, stream.trace, finished) = (cost, trace, true),
        }
    }
    let limit = stopped.or((status.code() == Some(child::FULL)).then_some(Cause::Memory));
    let (cause, message) = match limit {
        Some(cause) if matches!(job.task, Task::Report) => (cause, hang::explain(job, cause, &lines)),
        Some(cause) => (cause, String::new()),
        None if is_crash(status) => (Cause::Error, format!("The Lua VM crashed ({status}). Check the C modules.")),
        None if finished => {
            stream.trace.green = stream.execution.red.is_none();
            return Ok(stream);
        }
        None => return Err(Miss::Lost(format!("an execution ended with {status}"))),
    };
    let error = TestResult { status: Status::Error, name: text(unit), message: Some(message), place: None };
    add(&mut stream.execution, error, cause);
    Ok(stream)
}

fn add(execution: &mut Execution, test: TestResult, cause: Cause) {
    if test.status.is_red() && execution.red.is_none() {
        execution.red = Some(Red { cause, test: test.name.clone() });
    }
    execution.tests.push(test);
}
