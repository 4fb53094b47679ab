//! Every call that needs Linux. No other module uses `libc`, `rustix`, `landlock`, `seccompiler` or `/proc`.

pub(crate) mod confine;
pub(crate) mod family;
pub(crate) mod file;
pub(crate) mod fork;
pub(crate) mod journal;
pub(super) mod memory;
pub(crate) mod mount;
pub(crate) mod signal;

use std::ffi::OsString;

/// This very program, even if it is replaced on disk during a long run.
pub(crate) fn own_binary() -> OsString {
    "/proc/self/exe".into()
}
