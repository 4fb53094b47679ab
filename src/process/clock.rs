//! A clock that stands still while the tool is stopped or the machine sleeps.
//!
//! An agent cannot work then: nobody reads its output or runs its tests. So that time counts towards no limit.

use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use super::POLL;

/// A thread reads the clock all the time, so a longer gap between two readings means that the process did not run.
const LONGEST_GAP: Duration = Duration::from_millis(500);

struct Clock {
    last_read: Instant,
    asleep: Duration,
}

static CLOCK: LazyLock<Mutex<Clock>> = LazyLock::new(|| {
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(POLL);
            now();
        }
    });
    Mutex::new(Clock { last_read: Instant::now(), asleep: Duration::ZERO })
});

/// To be compared only with other readings of this clock.
pub(crate) fn now() -> Instant {
    let mut clock = CLOCK.lock().expect("no holder of the lock panics");
    let real = Instant::now();
    let gap = real - clock.last_read;
    if gap > LONGEST_GAP {
        clock.asleep += gap - POLL;
    }
    clock.last_read = real;
    real - clock.asleep
}
