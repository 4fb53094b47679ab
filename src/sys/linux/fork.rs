//! Forking a process that has one thread, and ending it.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::process::{Pid, Signal, getpid, getppid, kill_process_group, set_parent_process_death_signal, setpgid};

pub(crate) enum Fork {
    Child,
    Parent(Ended),
}

/// A child that has ended.
pub(crate) struct Ended {
    pid: Pid,
    pub status: ExitStatus,
    pub cpu: Duration,
}

/// Forks a child that dies with this process. The parent returns when the child has ended.
///
/// It fails in a process with several threads, whose child could find a lock held for good.
pub(crate) fn fork_and_wait() -> io::Result<Fork> {
    // A folder has two links and one for each folder in it, and this one has a folder for each thread.
    if rustix::fs::stat(c"/proc/self/task")?.st_nlink != 3 {
        return Err(io::Error::other("cannot fork a process with several threads"));
    }
    let parent = getpid();
    // SAFETY: the only thread is this one, so the child may do all that the parent could. The C library's `fork` would
    // also lock and unlock its heaps, which copies their pages.
    let forked = unsafe { libc::syscall(libc::SYS_clone, libc::SIGCHLD, 0, 0, 0, 0) };
    if forked < 0 {
        return Err(io::Error::last_os_error());
    }
    match Pid::from_raw(forked as i32) {
        Some(child) => wait(child).map(Fork::Parent),
        None if set_parent_process_death_signal(Some(Signal::KILL)).is_ok() && getppid() == Some(parent) => {
            Ok(Fork::Child)
        }
        None => exit(1),
    }
}

fn wait(pid: Pid) -> io::Result<Ended> {
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and both pointers are valid for the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        if libc::wait4(pid.as_raw_pid(), &mut status, 0, &mut usage) < 0 {
            return Err(io::Error::last_os_error());
        }
        usage
    };
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    Ok(Ended { pid, status: ExitStatus::from_raw(status), cpu: duration(usage.ru_utime) + duration(usage.ru_stime) })
}

/// Puts this process, and the programs that it starts, in a group that [`Ended::kill_group`] can end.
pub(crate) fn lead_group() -> io::Result<()> {
    Ok(setpgid(None, None)?)
}

impl Ended {
    /// Ends the programs that the child left running, if it led a group.
    pub(crate) fn kill_group(&self) {
        let _ = kill_process_group(self.pid, Signal::KILL);
    }
}

/// The CPU time that this process has used. A fork starts at zero.
pub(crate) fn own_cpu_time() -> Duration {
    Duration::try_from(rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime)).unwrap_or_default()
}

/// Writes out what the C library, and so Lua's `io`, has buffered.
pub(crate) fn flush_c_streams() {
    // SAFETY: null stands for every open stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}

/// Ends the process at once. It runs no destructors or finalizers, and a signal handler may call it.
pub(crate) fn exit(code: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(code) }
}
