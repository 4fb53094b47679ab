//! Child processes that are confined, limited and never outlive the tool.

mod capture;
mod clock;
mod janitor;
mod launch;
mod supervisor;

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

pub(crate) use clock::now;
pub(crate) use janitor::Janitor;
pub(crate) use launch::{End, Finished, Launch};

use crate::error::{Error, Result};
use crate::sys::linux::mount::Mount;
use crate::sys::linux::signal;

/// How long a wait may take to notice a stop.
pub(crate) const POLL: Duration = Duration::from_millis(50);

static STOPPING: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Plays the supervisor or the janitor, if the process was started as one.
pub(crate) fn serve() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    let is_done = match arguments.next()?.to_str()? {
        supervisor::ROLE => supervisor::supervise().is_ok(),
        janitor::ROLE => janitor::clean_up(arguments.next()?.to_str()?).is_ok(),
        _ => return None,
    };
    Some(if is_done { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Whether this machine lets a launch have mounts. It is found out by trying, once.
pub(crate) fn can_mount() -> bool {
    static CAN_MOUNT: LazyLock<bool> = LazyLock::new(|| {
        let folder = std::env::temp_dir();
        let mut launch = Launch::new(vec![crate::sys::linux::own_binary(), "--version".into()], "/".as_ref());
        launch.mounts.push(Mount { source: folder.clone(), over: folder });
        launch.run().is_ok()
    });
    *CAN_MOUNT
}

/// Makes the first Ctrl-C a [`stop`], so that temporary folders are removed and results written. A second ends the
/// tool.
pub(crate) fn stop_on_signals() -> std::io::Result<()> {
    signal_hook::flag::register_conditional_default(SIGINT, STOPPING.clone())?;
    ending_signals().try_for_each(|signal| signal_hook::flag::register(signal, STOPPING.clone()).map(drop))
}

/// The signals that ask a process to end. Under `nohup`, the loss of the terminal is none.
fn ending_signals() -> impl Iterator<Item = i32> {
    [SIGINT, SIGTERM].into_iter().chain((!signal::is_ignored(SIGHUP)).then_some(SIGHUP))
}

/// Ends every launch, and refuses new ones.
pub(crate) fn stop() {
    STOPPING.store(true, SeqCst);
}

pub(crate) fn is_stopping() -> bool {
    STOPPING.load(SeqCst)
}

/// Fails once the tool is stopping.
pub(crate) fn check_running() -> Result<()> {
    if is_stopping() { Err(Error::unmeasured("interrupted")) } else { Ok(()) }
}

/// Sleeps, unless the tool is stopping.
pub(crate) fn pause(time: Duration) -> Result<()> {
    let start = Instant::now();
    while let Some(left) = time.checked_sub(start.elapsed()) {
        check_running()?;
        std::thread::sleep(left.min(POLL));
    }
    check_running()
}
