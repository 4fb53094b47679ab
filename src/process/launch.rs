//! Runs a program under a supervisor, and collects what it printed.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::ops::ControlFlow;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::capture::drain;
use super::supervisor::{ROLE, Report};
use super::{POLL, check_running, is_stopping, now};
use crate::error::{Error, OrUnmeasured, Result, bail};
use crate::sys::linux::confine::Confinement;
use crate::sys::linux::mount::Mount;
use crate::sys::linux::{family, own_binary};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub command: Vec<OsString>,
    pub folder: OsString,
    /// The whole environment.
    pub env: Vec<(OsString, OsString)>,
    pub stdin: Vec<u8>,
    /// By [`now`], so the tool keeps this limit, and the supervisor the others.
    pub timeout: Duration,
    /// For the program and its children together.
    pub cpu: Option<Duration>,
    /// Resident bytes of any one process.
    pub memory: Option<u64>,
    /// What the program sees in place of other files. [`super::can_mount`] says whether there may be any.
    pub mounts: Vec<Mount>,
    pub confinement: Option<Confinement>,
    /// Bytes kept of each stream.
    pub output_cap: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum End {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    OutOfCpu,
    OutOfMemory,
    /// At its watcher's word.
    Stopped,
}

pub(crate) struct Finished {
    pub end: End,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub cpu: Duration,
}

impl Finished {
    /// Both streams, one after the other.
    pub(crate) fn output(&self) -> String {
        String::from_utf8_lossy(&[&self.stdout[..], &self.stderr].concat()).into_owned()
    }
}

impl Launch {
    pub(crate) fn new(command: Vec<OsString>, folder: &Path) -> Self {
        Self {
            command,
            folder: folder.into(),
            env: Vec::new(),
            stdin: Vec::new(),
            timeout: Duration::from_secs(60),
            cpu: None,
            memory: None,
            mounts: Vec::new(),
            confinement: None,
            output_cap: 1 << 20,
        }
    }

    /// Returns once the program and all that it started have ended.
    pub(crate) fn run(&self) -> Result<Finished> {
        self.run_watched(|_| ControlFlow::Continue(()))
    }

    /// Shows each line of standard output to `watch`, which may stop the program.
    ///
    /// A program that cannot be started is bad input.
    pub(crate) fn run_watched(&self, mut watch: impl FnMut(&[u8]) -> ControlFlow<()> + Send) -> Result<Finished> {
        check_running()?;
        let (socket, mut supervisor) = start_supervisor().or_unmeasured("cannot start a process")?;
        let request = postcard::to_stdvec(self)?;
        let out = supervisor.stdout.take().expect("it is piped");
        let err = supervisor.stderr.take().expect("it is piped");
        let watch_line = |line: &[u8]| {
            if watch(line).is_break() {
                order_to_stop(&socket);
            }
        };
        let deadline = now() + self.timeout;
        let (report, stdout, stderr) = thread::scope(|scope| {
            let stdout = scope.spawn(|| drain(out, self.output_cap, watch_line));
            let stderr = scope.spawn(|| drain(err, self.output_cap, |_| {}));
            let report = exchange(&socket, &request, deadline);
            if report.is_empty() {
                // The supervisor was killed. It is not yet waited for, so the group is still its own.
                family::kill_group(&supervisor);
            }
            (report, stdout.join().expect("a watcher does not panic"), stderr.join().unwrap_or_default())
        });
        let status = supervisor.wait().or_unmeasured("cannot wait for a process")?;
        check_running()?;
        match (postcard::from_bytes::<Report>(&report), status.signal()) {
            (Ok(Ok((End::Stopped, cpu))), _) if now() > deadline => {
                Ok(Finished { end: End::TimedOut, stdout, stderr, cpu })
            }
            (Ok(Ok((end, cpu))), _) => Ok(Finished { end, stdout, stderr, cpu }),
            (Ok(Err(why)), _) => bail!("{why}"),
            (Err(_), Some(signal)) => Ok(Finished { end: End::Signalled(signal), stdout, stderr, cpu: Duration::ZERO }),
            (Err(_), None) => Err(Error::unmeasured("cannot start a process")),
        }
    }
}

fn start_supervisor() -> io::Result<(UnixStream, Child)> {
    let (socket, theirs) = UnixStream::pair()?;
    socket.set_read_timeout(Some(POLL))?;
    // In a group of its own, a child never sees the terminal's Ctrl-C, which could pass for a red test.
    let supervisor = Command::new(own_binary())
        .arg(ROLE)
        .env_clear()
        .process_group(0)
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    Ok((socket, supervisor))
}

/// Sends the supervisor its launch, and waits for its report.
fn exchange(mut socket: &UnixStream, request: &[u8], deadline: Instant) -> Vec<u8> {
    let _ = socket.write_all(&request.len().to_le_bytes()).and_then(|()| socket.write_all(request));
    let mut report = Vec::new();
    while socket.read_to_end(&mut report).is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
        if is_stopping() || now() > deadline {
            order_to_stop(socket);
        }
    }
    report
}

fn order_to_stop(socket: &UnixStream) {
    let _ = socket.shutdown(Shutdown::Write);
}
