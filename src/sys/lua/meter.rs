//! Counts each test's steps, CPU time and wall time, and ends the process at a limit.
//!
//! It raises no Lua error, which `pcall` could swallow. Timers catch what the hook cannot see: finalizers and C code.

use std::ffi::{CStr, c_int};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use mlua::ffi::{self, lua_Debug, lua_State};
use serde::{Deserialize, Serialize};

use crate::sys::linux::signal::{self, Clock};
use crate::sys::linux::{fork, journal};

/// Steps between two calls of the hook. A coroutine's last, partial round goes uncounted.
const ROUND: c_int = 250;
/// How many rounds go on after a limit, to show the lines of the loop.
const ROUNDS_EXPLAINED: u8 = 2;
/// How many frames are shown of a test that is stuck where no hook is called.
const FRAMES_EXPLAINED: c_int = 8;
/// CPU time is counted in ticks, which spares a system call for each test.
const TICK: Duration = Duration::from_millis(20);
/// The hook gets this many ticks to end a test before the timer does, as the hook can tell more.
const GRACE_TICKS: u64 = 2;
const PAUSED: u64 = u64::MAX;

/// All but `suite_cpu_s` hold for each test.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Budget {
    /// VM instructions. `None` leaves them uncounted, which is faster.
    pub steps: Option<u64>,
    pub cpu_s: f64,
    pub suite_cpu_s: f64,
    pub wall_s: f64,
}

/// What one test took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub steps: u64,
    pub cpu_s: f64,
}

impl Cost {
    pub(crate) fn max(self, other: Self) -> Self {
        Self { steps: self.steps.max(other.steps), cpu_s: self.cpu_s.max(other.cpu_s) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Limit {
    Steps,
    Cpu,
    Wall,
    Memory,
    /// The machine or the tool had no more, though the tests were within their limit.
    MachineMemory,
}

/// What the meter writes to the journal as it ends the process.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Alarm<'a> {
    Reached(Limit),
    /// A line that ran just before or after the limit was reached.
    Line {
        chunk: &'a [u8],
        line: u32,
    },
}

/// An entry of the journal, in postcard's encoding: the meter's own, or an event of the code that uses the meter.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Entry<'a, Event> {
    Alarm(#[serde(borrow)] Alarm<'a>),
    Event(Event),
}

static STEPS: AtomicU64 = AtomicU64::new(0);
static STEP_LIMIT: AtomicU64 = AtomicU64::new(u64::MAX);
static TICKS: AtomicU64 = AtomicU64::new(0);
static TICK_LIMIT: AtomicU64 = AtomicU64::new(u64::MAX);
static SUITE_TICKS_LEFT: AtomicU64 = AtomicU64::new(u64::MAX);
static TEST_STARTED_MS: AtomicU64 = AtomicU64::new(PAUSED);
static WALL_LIMIT_MS: AtomicU64 = AtomicU64::new(u64::MAX);
static EXPLAINS: AtomicBool = AtomicBool::new(false);
/// The rounds that have ended since a limit was reached; 0 before that.
static ROUNDS_OVER: AtomicU8 = AtomicU8::new(0);

/// Installs the handlers, once for a process and its forks. With `explain`, the last lines of a hang are recorded.
pub(crate) fn install(explain: bool) {
    EXPLAINS.store(explain, Relaxed);
    // SAFETY: the handlers use atomics and async-signal-safe calls, but for `explain_stack`, which gives its reason.
    unsafe {
        signal::on_timer(Clock::Cpu, on_cpu_tick);
        signal::on_timer(Clock::Wall, on_wall_alarm);
    }
}

/// Sets the limits and starts the timers, which a fork does not inherit.
pub(crate) fn start(budget: &Budget) {
    let ticks = |seconds: f64| (seconds / TICK.as_secs_f64()).ceil() as u64;
    let wall = Duration::from_secs_f64(budget.wall_s);
    STEP_LIMIT.store(budget.steps.unwrap_or(u64::MAX), Relaxed);
    TICK_LIMIT.store(ticks(budget.cpu_s), Relaxed);
    SUITE_TICKS_LEFT.store(ticks(budget.suite_cpu_s), Relaxed);
    WALL_LIMIT_MS.store(wall.as_millis() as u64, Relaxed);
    resume();
    signal::set_timer(Clock::Cpu, TICK);
    signal::set_timer(Clock::Wall, wall);
}

/// Starts the count for the next test, and gives the last one's.
pub(crate) fn lap() -> Cost {
    resume();
    Cost { steps: STEPS.swap(0, Relaxed), cpu_s: TICKS.swap(0, Relaxed) as f64 * TICK.as_secs_f64() }
}

/// Stops the clocks while this process only forks and waits.
pub(crate) fn pause() {
    TEST_STARTED_MS.store(PAUSED, Relaxed);
}

pub(crate) fn resume() {
    TEST_STARTED_MS.store(signal::now_ms(), Relaxed);
}

/// Adds steps to the running test's count, and gives that count.
pub(super) fn charge(steps: u64) -> u64 {
    let total = STEPS.load(Relaxed) + steps;
    STEPS.store(total, Relaxed);
    total
}

pub(super) fn stop(limit: Limit) -> ! {
    raise(Alarm::Reached(limit));
    fork::exit(0)
}

/// Allocates nothing, so that signal handlers may call it. An alarm that does not fit is dropped.
fn raise(alarm: Alarm) {
    let mut buffer = [0; 1024];
    if let Ok(entry) = postcard::to_slice(&Entry::<()>::Alarm(alarm), &mut buffer) {
        let _ = journal::append(entry);
    }
}

/// Counts the steps of `state`, and of the coroutines that it makes, if the budget limits them.
///
/// # Safety
///
/// `state` is live.
pub(super) unsafe fn attach(state: *mut lua_State) {
    if STEP_LIMIT.load(Relaxed) != u64::MAX {
        // SAFETY: the caller vouches for the state.
        unsafe { ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, ROUND) };
    }
}

unsafe extern "C-unwind" fn hook(state: *mut lua_State, frame: *mut lua_Debug) {
    // SAFETY: Lua passes the running thread and its frame.
    unsafe {
        if (*frame).event != ffi::LUA_HOOKCOUNT {
            return explain_frame(state, frame);
        }
        if charge(ROUND as u64) > STEP_LIMIT.load(Relaxed) {
            overrun(state, Limit::Steps);
        } else if TICKS.load(Relaxed) > TICK_LIMIT.load(Relaxed) || ROUNDS_OVER.load(Relaxed) > 0 {
            overrun(state, Limit::Cpu);
        }
    }
}

/// Ends the execution, at once or after a few more rounds with a line hook. The first alarm is the one that counts.
///
/// # Safety
///
/// `state` is the thread whose hook is running.
unsafe fn overrun(state: *mut lua_State, limit: Limit) {
    raise(Alarm::Reached(limit));
    if !EXPLAINS.load(Relaxed) || ROUNDS_OVER.fetch_add(1, Relaxed) == ROUNDS_EXPLAINED {
        fork::exit(0);
    }
    // SAFETY: the caller vouches for the state.
    unsafe { ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT | ffi::LUA_MASKLINE, ROUND) };
}

/// # Safety
///
/// `frame` is of a function that is running in `state`.
unsafe fn explain_frame(state: *mut lua_State, frame: *mut lua_Debug) {
    // SAFETY: a chunk's name lives as long as its running function.
    unsafe {
        ffi::lua_getinfo(state, c"Sl".as_ptr(), frame);
        raise(Alarm::Line { chunk: CStr::from_ptr((*frame).source).to_bytes(), line: (*frame).currentline as u32 });
    }
}

/// Records the innermost frames of the main thread. A coroutine may have been collected by the time of a signal.
fn explain_stack() {
    let state = super::MAIN.load(Relaxed);
    if state.is_null() || !EXPLAINS.load(Relaxed) {
        return;
    }
    for level in (0..FRAMES_EXPLAINED).rev() {
        // SAFETY: the stack is steady while Lua is stuck in C, and may be in mid-change otherwise. Should reading it
        // crash, the limit is recorded already and the process was about to end.
        unsafe {
            let mut frame: lua_Debug = std::mem::zeroed();
            if ffi::lua_getstack(state, level, &mut frame) != 0 {
                explain_frame(state, &mut frame);
            }
        }
    }
}

extern "C" fn on_cpu_tick(_: c_int) {
    if TEST_STARTED_MS.load(Relaxed) == PAUSED {
        return;
    }
    let is_stuck = TICKS.fetch_add(1, Relaxed) > TICK_LIMIT.load(Relaxed).saturating_add(GRACE_TICKS);
    if is_stuck || SUITE_TICKS_LEFT.fetch_sub(1, Relaxed) == 0 {
        raise(Alarm::Reached(Limit::Cpu));
        explain_stack();
        fork::exit(0);
    }
}

extern "C" fn on_wall_alarm(_: c_int) {
    let elapsed_ms = signal::now_ms().saturating_sub(TEST_STARTED_MS.load(Relaxed));
    match WALL_LIMIT_MS.load(Relaxed).saturating_sub(elapsed_ms) {
        0 => stop(Limit::Wall),
        left_ms => signal::set_timer(Clock::Wall, Duration::from_millis(left_ms)),
    }
}
