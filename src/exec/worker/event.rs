//! What an execution writes to its journal, and what the journal says once the process has ended.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use serde::{Deserialize, Serialize};

use super::hang;
use crate::exec::execution::{Red, Refusal};
use crate::exec::job::{Job, NoResult, Record, Task};
use crate::exec::printed::UsualLines;
use crate::exec::trace::{Checkpoint, Hazard, Note};
use crate::exec::{Cause, Observations, Obstacle, Survey, TestId, TestResult, TestStatus};
use crate::sys::linux::{fork, journal, signal};
use crate::sys::lua::meter::{Alarm, Cost, Entry, Limit};

/// The exit code of a process whose journal is full.
const JOURNAL_FULL: i32 = 70;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Event<'a> {
    /// A test file starts.
    File(&'a str),
    /// A test, a hook or the body of a file or block starts.
    Begin {
        name: &'a str,
        occurrence: u32,
    },
    Result(TestResult),
    /// The sandbox refused the running test what this key of `allow` grants.
    Refused {
        grant: &'a str,
        message: &'a str,
    },
    /// What a script printed on the original.
    Printed(UsualLines),
    /// A script printed this report of a failure, and passed.
    PrintedFailure(&'a str),
    Surveyed(Survey),
    Note(Checkpoint, Note),
    /// What was observed of a target.
    Observed(usize, Observations),
    /// A branch that this execution forked has ended.
    Branch(usize, Result<Vec<Red>, NoResult>),
    /// Of the costliest test so far.
    Cost(Cost),
    /// A script's process ended with this raw status, and the execution with it.
    ScriptDied(i32),
    /// The tests called `os.exit`.
    Exited,
    Ended(End),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum End {
    Finished,
    /// A branch has come to the end of a leg, in a state with this digest.
    Paused(u64),
    NoResult(NoResult),
}

pub(super) fn record(event: &Event) {
    let entry = postcard::to_stdvec(&Entry::Event(event)).expect("an event has only plain data");
    if journal::append(&entry).is_err() {
        fork::exit(JOURNAL_FULL);
    }
}

/// Records the last event, and ends the process.
pub(super) fn end(event: &Event) -> ! {
    record(event);
    fork::exit(0)
}

pub(super) fn give_up(why: NoResult) -> ! {
    end(&Event::Ended(End::NoResult(why)))
}

/// What a child did, and how that ended.
pub(super) struct Reading {
    pub record: Record,
    pub end: End,
    pub crashed: bool,
}

/// Why a journal ends.
enum Stop {
    Ended(End),
    Limit(Limit),
    Exit,
}

/// `running` is the test that was under way when the journal began.
pub(super) fn read(job: &Job, running: &TestId, status: ExitStatus, journal: &[u8]) -> Reading {
    let mut reader = Reader { record: Record::default(), running: running.clone(), status, stop: None, refusal: None };
    let mut last_lines = Vec::new();
    let mut rest = journal;
    while let Ok((entry, after)) = postcard::take_from_bytes(rest) {
        rest = after;
        match entry {
            Entry::Alarm(Alarm::Line { chunk, line }) => last_lines.push((chunk, line)),
            Entry::Alarm(Alarm::Reached(limit)) => _ = reader.stop.get_or_insert(Stop::Limit(limit)),
            // A test that has reached a limit goes on for a moment, to show its loop. Only its traces on disk count.
            Entry::Event(event) if reader.stop.is_none() || matches!(event, Event::Note(..)) => reader.add(event),
            Entry::Event(_) => {}
        }
    }
    reader.finish(job, &last_lines)
}

struct Reader {
    record: Record,
    running: TestId,
    status: ExitStatus,
    stop: Option<Stop>,
    /// The sandbox's words for what it first refused the running test.
    refusal: Option<String>,
}

impl Reader {
    fn add(&mut self, event: Event) {
        let execution = &mut self.record.execution;
        match event {
            Event::File(path) => {
                execution.files.push(path.to_owned());
                path.clone_into(&mut self.running.file);
            }
            Event::Begin { name, occurrence } => {
                name.clone_into(&mut self.running.name);
                self.running.occurrence = occurrence;
                self.refusal = None;
            }
            Event::Result(mut result) => {
                // A test that ignores a refusal trips over its `nil` later, with a message that does not tell why.
                if let (Some(message), Some(refusal)) = (&mut result.message, &self.refusal)
                    && !message.contains(refusal)
                {
                    *message += &format!("\nBefore that, {refusal}");
                }
                let cause = if result.status == TestStatus::Failure { Cause::Assertion } else { Cause::Error };
                execution.add(result, cause, &self.running);
            }
            Event::Refused { grant, message } => {
                execution.refusals.push(Refusal { test: self.running.clone(), grant: grant.to_owned() });
                execution.first_refusal.get_or_insert_with(|| message.to_owned());
                self.refusal.get_or_insert_with(|| message.to_owned());
            }
            Event::Printed(lines) => execution.printed.add(&lines),
            Event::PrintedFailure(line) => execution.add_printed_failure(line, &self.running),
            Event::Surveyed(survey) => self.record.survey = survey,
            Event::Cost(cost) => execution.cost = execution.cost.max(cost),
            Event::Note(at, note) => {
                execution.ran_foreign_code |= matches!(note, Note::Hazard(Hazard::ForeignCode));
                self.record.notes.push((at, note));
            }
            Event::Observed(target, seen) => self.record.observations.entry(target).or_default().merge(seen),
            Event::Branch(branch, result) => _ = self.record.branches.insert(branch, result),
            Event::ScriptDied(status) => self.status = ExitStatus::from_raw(status),
            Event::Exited => self.stop = Some(Stop::Exit),
            Event::Ended(end) => self.stop = Some(Stop::Ended(end)),
        }
    }

    fn finish(mut self, job: &Job, last_lines: &[(&[u8], u32)]) -> Reading {
        let is_report = matches!(job.work.task, Task::Report);
        let crashed = self.stop.is_none() && self.status.signal().is_some_and(signal::is_crash);
        let obstacle = |obstacle| End::NoResult(NoResult::Obstacle(obstacle));
        let explain = |cause| if is_report { hang::explain(job, cause, last_lines) } else { String::new() };
        let end = match self.stop.take() {
            Some(Stop::Ended(end)) => end,
            Some(Stop::Exit) => self.add_last_red(Cause::Exit, explain(Cause::Exit)),
            Some(Stop::Limit(Limit::Steps)) => self.add_last_red(Cause::Steps, explain(Cause::Steps)),
            Some(Stop::Limit(Limit::Cpu)) => self.add_last_red(Cause::Cpu, explain(Cause::Cpu)),
            Some(Stop::Limit(Limit::Memory)) => self.add_last_red(Cause::Memory, explain(Cause::Memory)),
            Some(Stop::Limit(Limit::Wall)) => obstacle(Obstacle::waiting(&self.running.name)),
            Some(Stop::Limit(Limit::MachineMemory)) => {
                obstacle(Obstacle::Capacity(format!("`{}` got no more memory, within `memory_mb`", self.running.name)))
            }
            None if crashed => {
                self.add_last_red(Cause::Error, format!("The Lua VM crashed ({}). Check the C modules.", self.status))
            }
            None if self.status.code() == Some(JOURNAL_FULL) => {
                let why = "The tests gave more results than evalsuite can hold.".to_owned();
                let is_red_anyway = !self.record.execution.reds.is_empty();
                if is_red_anyway { self.add_last_red(Cause::Error, why) } else { obstacle(Obstacle::Capacity(why)) }
            }
            None => obstacle(Obstacle::Lost(format!("an execution ended with {}", self.status))),
        };
        // Only the original must run a test. A mutant that makes the suite skip them all has not been noticed.
        let execution = &mut self.record.execution;
        if is_report && execution.tests.iter().all(|test| test.status == TestStatus::Pending) {
            let advice = "A suite needs a test that is not pending. Check the paths and file names.".to_owned();
            execution.add(TestResult::error("no test ran", advice), Cause::Error, &TestId::default());
        }
        Reading { record: self.record, end, crashed }
    }

    /// Blames the running test for the end of the execution.
    fn add_last_red(&mut self, cause: Cause, message: String) -> End {
        self.record.execution.add(TestResult::error(&self.running.name, message), cause, &self.running);
        End::Finished
    }
}
