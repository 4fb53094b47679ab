//! Forks, and the journal in shared memory that tells the parent what a child did, however it died.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};

use crate::exec::vm::event::Event;

/// Address space only: pages are taken as they are written.
const CAPACITY: usize = 32 << 20;
/// The exit code of a child whose journal is full.
pub(crate) const FULL: i32 = 70;

#[repr(C)]
struct Pages {
    length: AtomicUsize,
    bytes: [u8; CAPACITY],
}

/// Where this process writes. Null in the worker itself.
static OWN: AtomicPtr<Pages> = AtomicPtr::new(null_mut());

pub(crate) struct Journal(*mut Pages);

pub(crate) enum Fork<'a> {
    Child,
    /// The child has ended, and wrote these events.
    Parent(ExitStatus, Vec<Event<'a>>),
}

pub(super) fn map(hint: usize, length: usize, sharing: libc::c_int) -> io::Result<*mut u8> {
    let flags = sharing | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: without MAP_FIXED the address is only a hint, so no mapping is replaced.
    let start = unsafe { libc::mmap(hint as *mut _, length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    if start == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(start.cast()) }
}

impl Journal {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self(map(0, size_of::<Pages>(), libc::MAP_SHARED)?.cast()))
    }

    /// Forks a child that writes to this journal and dies with this process, and waits for it.
    pub(crate) fn fork(&mut self) -> io::Result<Fork<'_>> {
        let parent = getpid();
        // SAFETY: the pages stay mapped, and nobody writes to them while the events borrow them: the only child has
        // ended. The process has one thread, so the child may do all that the parent could.
        unsafe {
            (*self.0).length.store(0, Relaxed);
            // `fork` would also lock and unlock the C library's heaps, which copies their pages.
            let child = libc::syscall(libc::SYS_clone, libc::SIGCHLD, 0, 0, 0, 0) as libc::pid_t;
            if child == 0 {
                OWN.store(self.0, Relaxed);
                if set_parent_process_death_signal(Some(Signal::KILL)).is_err() || getppid() != Some(parent) {
                    exit(1);
                }
                return Ok(Fork::Child);
            }
            let mut status = 0;
            if child < 0 || libc::waitpid(child, &mut status, 0) < 0 {
                return Err(io::Error::last_os_error());
            }
            let mut rest = &(&(*self.0).bytes)[..(*self.0).length.load(Relaxed).min(CAPACITY)];
            let events = std::iter::from_fn(|| {
                let event;
                (event, rest) = postcard::take_from_bytes(rest).ok()?;
                Some(event)
            });
            Ok(Fork::Parent(ExitStatus::from_raw(status), events.collect()))
        }
    }
}

/// Allocates nothing, so signal handlers may call it.
pub(crate) fn record(event: &Event) {
    // SAFETY: `OWN` is null or mapped. A handler that interrupts this write ends the process, so only it finishes one.
    let Some(pages) = (unsafe { OWN.load(Relaxed).as_mut() }) else { exit(1) };
    let start = pages.length.load(Relaxed);
    match postcard::to_slice(event, &mut pages.bytes[start..]) {
        Ok(written) => pages.length.store(start + written.len(), Relaxed),
        Err(_) => exit(FULL),
    }
}

/// Records the last event and ends the process.
pub(crate) fn end(event: &Event) -> ! {
    record(event);
    exit(0)
}

/// Writes out what Lua's `io` library has buffered.
pub(crate) fn flush() {
    // SAFETY: null stands for every open stream.
    unsafe { libc::fflush(null_mut()) };
}

/// Runs no destructors or finalizers, which belong to the parent or to the tests.
pub(crate) fn exit(code: i32) -> ! {
    // SAFETY: always allowed.
    unsafe { libc::_exit(code) }
}
