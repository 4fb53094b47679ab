//! Child processes that are confined, limited and never outlive the tool.

mod capture;
mod confine;
mod family;
mod launch;
mod supervisor;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

pub(crate) use confine::{Confinement, around};
pub(crate) use launch::{End, Finished, Launch};

/// How long a wait may take to notice a stop.
pub(crate) const POLL: Duration = Duration::from_millis(50);

static STOPPING: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// A failure to measure that is not the fault of the code or tests being measured.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Infra(pub String);

/// Plays the supervisor, if the process was started as one.
pub(crate) fn serve() -> Option<ExitCode> {
    std::env::args_os().nth(1).filter(|role| role == supervisor::ROLE)?;
    Some(if supervisor::supervise().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// This very program, even if it is replaced on disk during a long run.
pub(crate) fn own_binary() -> OsString {
    "/proc/self/exe".into()
}

/// Makes the first Ctrl-C a [`stop`], so that temporary folders are removed and results written. A second ends the
/// tool.
pub(crate) fn stop_on_signals() -> std::io::Result<()> {
    signal_hook::flag::register_conditional_default(SIGINT, STOPPING.clone())?;
    [SIGINT, SIGTERM, SIGHUP]
        .into_iter()
        .try_for_each(|signal| signal_hook::flag::register(signal, STOPPING.clone()).map(drop))
}

/// Ends every launch, and refuses new ones.
pub(crate) fn stop() {
    STOPPING.store(true, SeqCst);
}

/// Fails once the tool is stopping.
pub(crate) fn go_on() -> Result<(), Infra> {
    if STOPPING.load(SeqCst) { Err(Infra("interrupted".to_owned())) } else { Ok(()) }
}

/// Sleeps, unless the tool is stopping.
pub(crate) fn pause(time: Duration) -> Result<(), Infra> {
    let start = Instant::now();
    while let Some(left) = time.checked_sub(start.elapsed()) {
        go_on()?;
        std::thread::sleep(left.min(POLL));
    }
    go_on()
}
