//! Runs a program under a supervisor, and collects what it printed.

use std::ffi::OsString;
use std::io::{ErrorKind, Read, Write};
use std::net::Shutdown;
use std::ops::ControlFlow;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};

use super::capture::drain;
use super::supervisor::{ROLE, Report};
use super::{Confinement, Infra, POLL, go_on, own_binary};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub command: Vec<OsString>,
    pub folder: OsString,
    /// The whole environment.
    pub env: Vec<(OsString, OsString)>,
    pub stdin: Vec<u8>,
    pub timeout: Duration,
    /// For the program and its children together.
    pub cpu: Option<Duration>,
    /// Resident bytes of any one process.
    pub memory: Option<u64>,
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
        let (env, stdin, cpu, memory, confinement) = Default::default();
        let (folder, timeout) = (folder.into(), Duration::from_secs(60));
        Self { command, folder, env, stdin, timeout, cpu, memory, confinement, output_cap: 1 << 20 }
    }

    /// Returns once the program and all that it started have ended.
    pub(crate) fn run(&self) -> Result<Finished> {
        self.run_watched(|_| ControlFlow::Continue(()))
    }

    /// Shows each line of standard output to `watch`, which may stop the program.
    pub(crate) fn run_watched(&self, mut watch: impl FnMut(&[u8]) -> ControlFlow<()> + Send) -> Result<Finished> {
        go_on()?;
        let failed = || Infra("cannot start a process".to_owned());
        let (socket, theirs) = UnixStream::pair().with_context(failed)?;
        socket.set_read_timeout(Some(POLL))?;
        let request = postcard::to_stdvec(self)?;
        // In a group of its own, a child never sees the terminal's Ctrl-C, which could pass for a red test.
        let mut supervisor = Command::new(own_binary())
            .arg(ROLE)
            .env_clear()
            .process_group(0)
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(failed)?;
        let (out, err) = supervisor.stdout.take().zip(supervisor.stderr.take()).expect("both are piped");
        let stop = || _ = socket.shutdown(Shutdown::Write);
        let (report, stdout, stderr) = thread::scope(|scope| {
            let stdout = scope.spawn(|| drain(out, self.output_cap, |line| _ = watch(line).map_break(|()| stop())));
            let stderr = scope.spawn(|| drain(err, self.output_cap, |_| {}));
            let _ = (&socket).write_all(&[&request.len().to_le_bytes()[..], &request].concat());
            let mut report = Vec::new();
            while (&socket).read_to_end(&mut report).is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
                go_on().unwrap_or_else(|_| stop());
            }
            if report.is_empty() {
                // The supervisor was killed. It is not yet waited for, so the group is still its own.
                let _ = kill_process_group(Pid::from_child(&supervisor), Signal::KILL);
            }
            (report, stdout.join().expect("a watcher does not panic"), stderr.join().unwrap_or_default())
        });
        let status = supervisor.wait()?;
        go_on()?;
        let (end, cpu) = match postcard::from_bytes::<Report>(&report) {
            Ok(report) => report.map_err(|why| anyhow!(why))?,
            Err(_) => (End::Signalled(status.signal().with_context(failed)?), Duration::ZERO),
        };
        Ok(Finished { end, stdout, stderr, cpu })
    }
}
