//! Counts a test's steps, CPU time and wall time, and ends the process at a limit.
//!
//! It raises no Lua error, which `pcall` could swallow. Timers catch what the hook cannot see: finalizers and C code.

use std::cell::{Cell, OnceCell};
use std::ffi::{CStr, c_int};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, Ordering::Relaxed};

use mlua::ffi::{self, lua_Debug, lua_State};

use super::child;
use crate::exec::job::Budget;
use crate::exec::vm::event::Event;
use crate::exec::{Cause, Cost};

/// Steps between two calls of the hook. A coroutine's last, partial round goes uncounted.
const ROUND: c_int = 250;
/// CPU time is counted in ticks, which spares a system call for each test.
const TICK_S: f64 = 0.02;
const PAUSED: u64 = u64::MAX;

static STEPS: AtomicU64 = AtomicU64::new(0);
static STEP_LIMIT: AtomicU64 = AtomicU64::new(u64::MAX);
static TICKS: AtomicU64 = AtomicU64::new(0);
static TICK_LIMIT: AtomicU64 = AtomicU64::new(u64::MAX);
static SUITE_TICKS_LEFT: AtomicU64 = AtomicU64::new(u64::MAX);
static STARTED_MS: AtomicU64 = AtomicU64::new(PAUSED);
static WALL_LIMIT_MS: AtomicU64 = AtomicU64::new(u64::MAX);
/// Whether a hang is to be explained.
static EXPLAIN: AtomicBool = AtomicBool::new(false);
/// The main thread. A coroutine is not kept here, as it may have been collected by the time of a signal.
static MAIN: AtomicPtr<lua_State> = AtomicPtr::new(null_mut());

/// Gives the name of the chunk of the function at a level of the stack, and the lines that define it. It is slow.
pub(crate) type Origin<'a> = &'a dyn Fn(c_int) -> Option<(&'a [u8], (u32, u32))>;

/// What a traced execution is doing.
#[derive(Clone, Copy)]
pub(crate) enum Sight {
    Line { line: u32, in_coroutine: bool },
    Call,
}

type Watcher = Box<dyn for<'a> Fn(Sight, Origin<'a>)>;

thread_local! {
    static WATCHER: OnceCell<Watcher> = const { OnceCell::new() };
    /// After a limit: its cause, and how many more rounds to record lines for.
    static OVERRUN: Cell<Option<(Cause, u8)>> = const { Cell::new(None) };
}

/// Sets the limits and starts the timers, which a fork does not inherit.
pub(crate) fn start(budget: &Budget, explain: bool) {
    STEP_LIMIT.store(budget.steps, Relaxed);
    TICK_LIMIT.store((budget.cpu_s / TICK_S).ceil() as u64, Relaxed);
    SUITE_TICKS_LEFT.store((budget.suite_cpu_s / TICK_S).ceil() as u64, Relaxed);
    WALL_LIMIT_MS.store((budget.wall_s * 1000.0) as u64, Relaxed);
    EXPLAIN.store(explain, Relaxed);
    resume();
    // SAFETY: the handlers use atomics and async-signal-safe calls, but for the last look at Lua's stack.
    unsafe {
        libc::signal(libc::SIGPROF, on_tick as *const () as libc::sighandler_t);
        libc::signal(libc::SIGALRM, on_alarm as *const () as libc::sighandler_t);
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    set_timer(libc::ITIMER_PROF, (TICK_S * 1000.0) as u64);
    set_timer(libc::ITIMER_REAL, WALL_LIMIT_MS.load(Relaxed));
}

pub(crate) fn allow_steps(steps: u64) {
    STEP_LIMIT.store(steps, Relaxed);
}

/// Shows every line and call of the states made from now on to `watcher`.
pub(crate) fn watch(watcher: impl for<'a> Fn(Sight, Origin<'a>) + 'static) {
    WATCHER.with(|cell| _ = cell.set(Box::new(watcher)));
}

/// Starts the count for the next test, and gives the last one's.
pub(crate) fn lap() -> Cost {
    STARTED_MS.store(now_ms(), Relaxed);
    Cost { steps: STEPS.swap(0, Relaxed), cpu_s: TICKS.swap(0, Relaxed) as f64 * TICK_S }
}

/// Stops the clocks while this process only forks and waits.
pub(crate) fn pause() {
    STARTED_MS.store(PAUSED, Relaxed);
}

pub(crate) fn resume() {
    STARTED_MS.store(now_ms(), Relaxed);
}

pub(super) fn charge(steps: u64) -> u64 {
    let total = STEPS.load(Relaxed) + steps;
    STEPS.store(total, Relaxed);
    total
}

pub(super) fn stop(cause: Cause) -> ! {
    child::end(&Event::Stopped(cause))
}

pub(super) fn detach() {
    MAIN.store(null_mut(), Relaxed);
}

/// Coroutines inherit the hook.
pub(super) unsafe fn attach(state: *mut lua_State) {
    MAIN.store(state, Relaxed);
    let tracing = if WATCHER.with(|cell| cell.get().is_some()) { ffi::LUA_MASKLINE | ffi::LUA_MASKCALL } else { 0 };
    // SAFETY: the caller gives a live state.
    unsafe { ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT | tracing, ROUND) };
}

unsafe extern "C-unwind" fn hook(state: *mut lua_State, frame: *mut lua_Debug) {
    // SAFETY: Lua passes the running thread and its frame; a chunk's name lives as long as its running function.
    unsafe {
        if (*frame).event == ffi::LUA_HOOKCOUNT {
            let out_of_steps = charge(ROUND as u64) > STEP_LIMIT.load(Relaxed);
            if out_of_steps || TICKS.load(Relaxed) > TICK_LIMIT.load(Relaxed) || OVERRUN.get().is_some() {
                overrun(state, if out_of_steps { Cause::Steps } else { Cause::Cpu });
            }
            return;
        }
        let origin = |level| {
            let mut found: lua_Debug = std::mem::zeroed();
            let exists = ffi::lua_getstack(state, level, &mut found) != 0
                && ffi::lua_getinfo(state, c"S".as_ptr(), &mut found) != 0;
            exists.then(|| {
                (CStr::from_ptr(found.source).to_bytes(), (found.linedefined as u32, found.lastlinedefined as u32))
            })
        };
        let line = (*frame).currentline as u32;
        let sight = match (*frame).event {
            ffi::LUA_HOOKLINE if OVERRUN.get().is_some() => {
                return child::record(&Event::Line(origin(0).unwrap_or_default().0, line));
            }
            ffi::LUA_HOOKLINE => Sight::Line { line, in_coroutine: state != MAIN.load(Relaxed) },
            _ => Sight::Call,
        };
        WATCHER.with(|cell| cell.get().map(|watcher| watcher(sight, &origin)));
    }
}

/// Ends the execution, at once or after a few more rounds with a line hook.
unsafe fn overrun(state: *mut lua_State, cause: Cause) {
    let (cause, rounds) = OVERRUN.get().unwrap_or((cause, 2));
    if rounds == 0 || !EXPLAIN.load(Relaxed) {
        stop(cause);
    }
    OVERRUN.set(Some((cause, rounds - 1)));
    // The verdict stands even if the test ends within those rounds.
    child::record(&Event::Stopped(cause));
    // SAFETY: called from the hook with its thread.
    unsafe { ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT | ffi::LUA_MASKLINE, ROUND) };
}

extern "C" fn on_tick(_: c_int) {
    if STARTED_MS.load(Relaxed) == PAUSED {
        return;
    }
    // The hook gets two ticks to end the test first, as it can tell more.
    let stuck = TICKS.fetch_add(1, Relaxed) > TICK_LIMIT.load(Relaxed).saturating_add(2);
    if !stuck && SUITE_TICKS_LEFT.fetch_sub(1, Relaxed) > 0 {
        return;
    }
    child::record(&Event::Stopped(Cause::Cpu));
    let state = MAIN.load(Relaxed);
    // SAFETY: the stack is steady while Lua is stuck in C, and may be mid-change otherwise. Should reading it crash,
    // the verdict is recorded already and the process was about to end.
    unsafe {
        for level in (0..if EXPLAIN.load(Relaxed) && !state.is_null() { 8 } else { 0 }).rev() {
            let mut frame: lua_Debug = std::mem::zeroed();
            if ffi::lua_getstack(state, level, &mut frame) != 0 {
                ffi::lua_getinfo(state, c"Sl".as_ptr(), &mut frame);
                child::record(&Event::Line(CStr::from_ptr(frame.source).to_bytes(), frame.currentline as u32));
            }
        }
    }
    child::exit(0)
}

extern "C" fn on_alarm(_: c_int) {
    match WALL_LIMIT_MS.load(Relaxed).saturating_sub(now_ms().saturating_sub(STARTED_MS.load(Relaxed))) {
        0 => child::end(&Event::WallTimeout),
        left => set_timer(libc::ITIMER_REAL, left),
    }
}

fn now_ms() -> u64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the clock exists, and the pointer is valid.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    now.tv_sec as u64 * 1000 + now.tv_nsec as u64 / 1_000_000
}

fn set_timer(which: c_int, every_ms: u64) {
    let period = libc::timeval { tv_sec: (every_ms / 1000) as _, tv_usec: (every_ms % 1000 * 1000) as _ };
    // SAFETY: the value is valid, and the old one is not asked for.
    unsafe { libc::setitimer(which, &libc::itimerval { it_interval: period, it_value: period }, null_mut()) };
}
