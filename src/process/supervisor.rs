//! The process between the tool and a child. It outlives a `kill -9` of the tool just long enough to end the child.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{End, Launch};
use crate::sys::linux::{family, file, mount};

pub(super) const ROLE: &str = "--internal-supervisor";
const METER_EVERY: Duration = Duration::from_millis(100);

/// How the child ended and its CPU time, or why it did not start.
pub(super) type Report = Result<(End, Duration), String>;

/// Standard input is a socket. The launch comes in, the report goes out, and its closing is the order to stop.
pub(super) fn supervise() -> Result<()> {
    let mut tool = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut length = [0; 8];
    tool.read_exact(&mut length)?;
    let mut bytes = vec![0; usize::from_le_bytes(length)];
    tool.read_exact(&mut bytes)?;
    let launch: Launch = postcard::from_bytes(&bytes)?;
    family::adopt_orphans()?;
    let end = watch(&launch, tool.try_clone()?);
    family::end_all();
    let report: Report = end.map(|end| (end, family::spent())).map_err(|error| format!("{error:#}"));
    Ok(tool.write_all(&postcard::to_stdvec(&report)?)?)
}

fn start(launch: &Launch) -> Result<Child> {
    let (program, arguments) = launch.command.split_first().context("the command is empty")?;
    let input = file::in_memory(&launch.stdin)?;
    if let Some(confinement) = &launch.confinement {
        confinement.apply()?;
    }
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&launch.folder).env_clear().envs(launch.env.iter().cloned()).stdin(input);
    command.spawn().with_context(|| format!("cannot start `{}`", program.display()))
}

fn watch(launch: &Launch, mut tool: UnixStream) -> Result<End> {
    if !launch.mounts.is_empty() {
        mount::enter(&launch.mounts)?;
    }
    let (sender, ends) = mpsc::channel();
    let on_close = sender.clone();
    let on_signal = sender.clone();
    let mut signals = signal_hook::iterator::Signals::new(super::ending_signals())?;
    // Landlock binds a thread, so this one stays free to read /proc and to signal.
    let mut child = thread::scope(|scope| scope.spawn(|| start(launch)).join()).expect("starting does not panic")?;
    thread::spawn(move || signals.forever().next().map(|signal| on_signal.send(End::Signalled(signal))));
    thread::spawn(move || {
        let _ = tool.read(&mut [0]);
        on_close.send(End::Stopped)
    });
    thread::spawn(move || {
        let status = child.wait().ok()?;
        sender.send(status.code().map(End::Exited).or(status.signal().map(End::Signalled))?).ok()
    });
    loop {
        match ends.recv_timeout(METER_EVERY) {
            Err(RecvTimeoutError::Timeout) => {}
            end => return Ok(end?),
        }
        let is_metered = launch.cpu.is_some() || launch.memory.is_some();
        let (cpu, memory) = if is_metered { family::usage() } else { Default::default() };
        if launch.cpu.is_some_and(|most| cpu > most) {
            return Ok(End::OutOfCpu);
        } else if launch.memory.is_some_and(|most| memory > most) {
            return Ok(End::OutOfMemory);
        }
    }
}
