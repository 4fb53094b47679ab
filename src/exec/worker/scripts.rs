//! The `script` harness: each test file runs in a process of its own, as it would under `lua`.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::ExitStatusExt;

use super::event::{self, Event};
use super::host;
use super::session::Session;
use crate::exec::job::Task;
use crate::exec::printed::UsualLines;
use crate::sys::linux::file;
use crate::sys::linux::fork::{self, Fork};
use crate::sys::lua::meter;
use crate::text;

/// The exit code of a script's process that has reported its result, so that the execution goes on.
pub(super) const SCRIPT_DONE: i32 = 20;
/// How many bytes of a script's output are read.
const MOST_OUTPUT: u64 = 16 << 20;
/// In characters; a longer line is cut where it names a red.
const LINE_WIDTH: usize = 200;

pub(super) fn run(session: &'static Session) -> ! {
    match run_each(session) {
        Ok(()) => session.finish(),
        Err(error) => event::give_up(error.into()),
    }
}

/// The scripts' processes all write to this process's journal.
fn run_each(session: &'static Session) -> io::Result<()> {
    let mut budget = session.job.work.budget;
    for script in &session.job.suite.tests {
        let name = script.to_string_lossy();
        session.begin_file(&name, None);
        if !session.begin(None, &name, 0) {
            continue;
        }
        meter::pause();
        let output = reads_output(session).then(|| file::in_memory(b"")).transpose()?;
        let Fork::Parent(ended) = fork::fork_and_wait()? else {
            output.as_ref().map(file::print_to).transpose()?;
            session.become_script();
            meter::start(&budget);
            host::run(session, Some(script))
        };
        let is_done = ended.status.code() == Some(SCRIPT_DONE);
        let printed = output.map(pass_on).transpose()?;
        if !is_done {
            event::end(&Event::ScriptDied(ended.status.into_raw()));
        }
        printed.inspect(|printed| look_for_failures(session, printed));
        budget.suite_cpu_s -= ended.cpu.as_secs_f64();
    }
    Ok(())
}

fn reads_output(session: &Session) -> bool {
    match &session.job.work.task {
        Task::Report => session.job.suite.ambient,
        Task::Fork(batch) => session.is_branch() && batch.failure_pattern.is_some(),
        Task::Survey | Task::Trace { .. } | Task::Observe(_) => false,
    }
}

/// Prints what a script wrote to `output`, and gives that text.
fn pass_on(mut output: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    output.rewind()?;
    output.take(MOST_OUTPUT).read_to_end(&mut bytes)?;
    io::stderr().write_all(&bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// On the original it notes the lines, and on a patch it looks among the others.
fn look_for_failures(session: &Session, printed: &str) {
    let Some(batch) = session.batch() else { return event::record(&Event::Printed(UsualLines::of(printed))) };
    let failure = batch.failure_pattern.as_ref().and_then(|pattern| batch.usual_lines.new_failure(printed, pattern));
    if let Some(line) = failure {
        event::record(&Event::PrintedFailure(&text::shorten(line, LINE_WIDTH)));
        if !session.wants_every_red() {
            session.finish();
        }
    }
}
