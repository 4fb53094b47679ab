//! The worker process: it reads one job, confines itself, and forks a process for each repeat.

mod event;
mod hang;
mod host;
mod scripts;
mod session;
mod targets;
mod transplant;
mod trunk;

use std::fs::File;
use std::io::{self, Read, Write};

use anyhow::Result;

use super::job::{Job, NoResult, Record, Reply, Task};
use super::trace::{Note, TargetNote};
use super::{Harness, TestId};
use crate::project::{TempFolder, WorkingCopy};
use crate::sys::linux::confine::{self, Confinement};
use crate::sys::linux::file;
use crate::sys::linux::fork::{self, Fork};
use crate::sys::linux::journal::Journal;
use event::{End, Reading};
use session::Session;

pub(super) fn work() -> Result<()> {
    // A panic inside a callback would otherwise become a Lua error, and so a kill.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        fork::exit(101)
    }));
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let mut job: Job = postcard::from_bytes(&bytes)?;
    drop(bytes);
    let mut reply_file = File::create(&job.reply)?;
    file::merge_output()?;
    confine(&job)?;

    let copy = job.copy.take();
    let job: &'static Job = Box::leak(Box::new(job));
    let mut nursery = Nursery::new(job, copy)?;
    let reply: Reply = job.work.repeats.iter().map(|&repeat| execute(job, repeat, &mut nursery)).collect();
    Ok(reply_file.write_all(&postcard::to_stdvec(&reply)?)?)
}

/// Binds this process and all that it forks, for good.
fn confine(job: &Job) -> Result<()> {
    confine::forbid_core_dumps();
    if job.suite.is_trusted() {
        return Ok(());
    }
    let setup = &job.suite.setup;
    confine::limit_file_size(setup.limits.memory_bytes());
    if !setup.allow.programs {
        // The heap limits Lua's own memory. This stops C modules, with room for the heap's arenas and their holes.
        confine::limit_memory(setup.limits.memory_bytes().saturating_mul(6).saturating_add(1 << 30));
    }
    let access = &job.access;
    let mut files =
        Confinement { read: access.readable.clone(), write: access.writable.clone(), deny: access.forbidden.clone() };
    if let Some(copy) = &job.copy {
        // The worker itself plants mutants in the copy, and restores it.
        files.write.push(copy.mirror.base().to_owned());
        files.read.push(copy.pristine.base().to_owned());
    }
    files.apply()?;
    confine::restrict_calls(setup.allow.network, setup.allow.programs)
}

/// Executes the suite in one repeat, in a child.
fn execute(job: &'static Job, repeat: u32, nursery: &mut Nursery) -> Result<Record, NoResult> {
    match nursery.fork(&TestId::default())? {
        Some(Reading { end: End::NoResult(why), .. }) => Err(why),
        Some(Reading { record, .. }) => Ok(record),
        None => {
            let keeps_output = repeat == 0 && matches!(job.work.task, Task::Report);
            if !keeps_output && let Err(error) = file::discard_output() {
                event::give_up(error.into());
            }
            let session = Session::start(job, repeat, nursery.copy.take());
            match job.suite.setup.harness {
                Harness::Script => scripts::run(session),
                _ => host::run(session, None),
            }
        }
    }
}

/// Forks children one at a time, and leaves nothing of one for the next.
struct Nursery {
    job: &'static Job,
    journal: Journal,
    copy: Option<WorkingCopy>,
}

impl Nursery {
    fn new(job: &'static Job, copy: Option<WorkingCopy>) -> io::Result<Self> {
        Ok(Self { job, journal: Journal::new()?, copy })
    }

    /// Gives `None` in the child, and what the child did in the parent. `running` is the test that is under way.
    fn fork(&mut self, running: &TestId) -> Result<Option<Reading>, NoResult> {
        let may_start_programs = self.job.suite.setup.allow.programs;
        let ended = match fork::fork_and_wait()? {
            Fork::Parent(ended) => ended,
            Fork::Child => {
                self.journal.adopt();
                if may_start_programs && let Err(error) = fork::lead_group() {
                    event::give_up(error.into());
                }
                return Ok(None);
            }
        };
        if may_start_programs {
            ended.kill_group();
        }
        let reading = event::read(self.job, running, ended.status, &self.journal.take());
        self.clean_up(&reading.record)?;
        Ok(Some(reading))
    }

    /// An execution tells of a hazard before it touches any file, so most need no look at the disk.
    fn clean_up(&mut self, record: &Record) -> Result<(), NoResult> {
        let notes = || record.notes.iter().map(|(_, note)| note);
        if notes().any(|note| matches!(note, Note::Hazard(_))) {
            TempFolder::empty(&self.job.access.scratch)?;
        }
        let may_have_written = |note: &Note| match note {
            Note::Hazard(hazard) => hazard.is_lasting(),
            other => matches!(other, Note::Target(_, TargetNote::Read)),
        };
        match &mut self.copy {
            Some(copy) if notes().any(may_have_written) => copy.restore().map_err(NoResult::lost),
            _ => Ok(()),
        }
    }
}

impl From<io::Error> for NoResult {
    fn from(error: io::Error) -> Self {
        Self::lost(error)
    }
}
