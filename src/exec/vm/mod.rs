//! The worker process: it reads one job, confines itself, and forks a process for each state.

mod confine;
mod event;
mod hang;
mod host;
mod raw;
mod stream;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::Result;
use include_dir::{Dir, include_dir};

use super::Cause;
use super::job::{Job, Miss, Reply, Task};
use crate::source;
use raw::child::{self, Fork, Journal};

pub(super) static LUA: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/exec/lua");

/// What all of a job's executions share, compiled once.
struct Prepared {
    job: Job,
    /// The tool's own Lua files, by name without the extension.
    library: BTreeMap<String, Vec<u8>>,
    /// Each patched target or its excerpt, under the chunk name that the job expects. `None` where it does not compile.
    patched: Vec<Option<Vec<u8>>>,
    /// The patches that ran out of steps in an earlier state.
    endless: RefCell<BTreeSet<usize>>,
}

pub(super) fn work() -> Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let job: Job = postcard::from_bytes(&bytes)?;
    // A panic inside a callback would otherwise become a Lua error, and so a kill.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}");
        child::exit(101)
    }));
    let mut reply = File::create(&job.reply)?;
    let null = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&null)?;
    job.confine()?;
    // A thread has a heap of its own, so the compiler leaves no holes in the one that every fork would write to.
    let prepared = std::thread::spawn(|| prepare(job)).join().expect("a panic ends the process")?;
    let prepared = Box::leak(Box::new(prepared));
    Ok(reply.write_all(&postcard::to_stdvec(&run_states(prepared, &null))?)?)
}

fn prepare(job: Job) -> Result<Prepared> {
    let mut library = BTreeMap::new();
    for file in crate::files::embedded(&LUA) {
        let name = file.path().with_extension("").to_string_lossy().into_owned();
        let code = source::compile(&format!("=[evalsuite]/{name}"), file.contents(), false)?;
        library.insert(name, code);
    }
    let mut patched = Vec::new();
    if let (Task::Split { patches, chunk }, Some(target)) = (&job.task, &job.target) {
        let compile = |bytes: Vec<u8>| source::compile(str::from_utf8(chunk).ok()?, &bytes, false).ok();
        patched.extend(patches.iter().map(|(patch, _)| {
            compile(patch.excerpt.clone().map_or_else(|| patch.apply(&target.bytes), |(_, text)| text))
        }));
    }
    Ok(Prepared { job, library, patched, endless: RefCell::default() })
}

fn run_states(prepared: &'static Prepared, null: &File) -> Reply {
    let job = &prepared.job;
    let mut journal = Journal::new()?;
    let run = |state| match journal.fork()? {
        Fork::Child => {
            // The first execution's output is kept, on standard error.
            if state > 0 || !matches!(job.task, Task::Report) {
                rustix::stdio::dup2_stderr(null).map_err(io::Error::from)?;
            }
            rustix::stdio::dup2_stdout(io::stderr()).map_err(io::Error::from)?;
            stream::run(prepared, state)
        }
        Fork::Parent(status, events) => {
            empty(&job.scratch)?;
            let stream = event::read(job, b"", status, events)?;
            let endless =
                stream.splits.iter().filter(|(_, end)| matches!(end, Ok(Some(red)) if red.cause == Cause::Steps));
            prepared.endless.borrow_mut().extend(endless.map(|(&patch, _)| patch));
            Ok(stream)
        }
    };
    (0..job.suite.repeats).map(run).collect()
}

/// Leaves nothing of one execution for the next.
fn empty(scratch: &Path) -> io::Result<()> {
    for entry in fs::read_dir(scratch)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() { fs::remove_dir_all(entry.path()) } else { fs::remove_file(entry.path()) }?;
    }
    Ok(())
}

impl From<io::Error> for Miss {
    fn from(error: io::Error) -> Self {
        Self::Lost(error.to_string())
    }
}
