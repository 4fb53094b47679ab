//! What signals mean, and the timers that send them.

use std::ffi::c_int;
use std::time::Duration;

/// Whether a process that died of this signal crashed by itself.
pub(crate) fn is_crash(signal: i32) -> bool {
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT].contains(&signal)
}

/// Whether this signal is one with which a person, a scheduler or the kernel ends a process.
pub(crate) fn is_from_outside(signal: i32) -> bool {
    [libc::SIGKILL, libc::SIGTERM, libc::SIGINT, libc::SIGHUP].contains(&signal)
}

/// Whether this process ignores the signal, as it may have been started to.
pub(crate) fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and without a new action the call only fills in the present one.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}

#[derive(Clone, Copy)]
pub(in crate::sys) enum Clock {
    Cpu,
    Wall,
}

/// Makes `handler` receive the signals of this clock's timer. A fork inherits the handler, but not the timer.
///
/// # Safety
///
/// The handler may interrupt any code, so it must be async-signal-safe.
pub(in crate::sys) unsafe fn on_timer(clock: Clock, handler: extern "C" fn(c_int)) {
    let signal = match clock {
        Clock::Cpu => libc::SIGPROF,
        Clock::Wall => libc::SIGALRM,
    };
    // SAFETY: the caller vouches for the handler.
    unsafe { libc::signal(signal, handler as libc::sighandler_t) };
}

/// Starts a timer that fires once in every `period`. A signal handler may call it.
pub(in crate::sys) fn set_timer(clock: Clock, period: Duration) {
    let timer = match clock {
        Clock::Cpu => libc::ITIMER_PROF,
        Clock::Wall => libc::ITIMER_REAL,
    };
    let period = libc::timeval { tv_sec: period.as_secs() as _, tv_usec: period.subsec_micros() as _ };
    let setting = libc::itimerval { it_interval: period, it_value: period };
    // SAFETY: the setting is valid, and the old one is not asked for.
    unsafe { libc::setitimer(timer, &setting, std::ptr::null_mut()) };
}

/// Milliseconds since some fixed moment. A signal handler may call it.
pub(in crate::sys) fn now_ms() -> u64 {
    let now = rustix::time::clock_gettime(rustix::time::ClockId::Monotonic);
    now.tv_sec as u64 * 1000 + now.tv_nsec as u64 / 1_000_000
}

/// Makes a write beyond the limit on file size fail, instead of ending the process.
pub(super) fn ignore_file_size_signal() {
    // SAFETY: ignoring a signal installs no code.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}
