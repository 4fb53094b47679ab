//! The process that removes the tool's temporary folders when the tool cannot, as after `kill -9`.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use super::POLL;
use crate::project::TempFolder;
use crate::sys::linux::own_binary;

pub(super) const ROLE: &str = "--internal-janitor";
/// An agent may still write while its supervisor ends it, so the janitor tries this often.
const TRIES: usize = 100;

pub(crate) struct Janitor(Child);

impl Janitor {
    pub(crate) fn start() -> io::Result<Self> {
        let mut command = Command::new(own_binary());
        command.arg(ROLE).arg(TempFolder::own_prefix());
        // In a group of its own, it outlives a signal to the tool's whole group.
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().map(Self)
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        let _ = self.0.wait();
    }
}

/// Waits for the end of standard input, which comes with the tool's own.
pub(super) fn clean_up(prefix: &str) -> io::Result<()> {
    io::stdin().read_to_end(&mut Vec::new())?;
    for _ in 1..TRIES {
        if TempFolder::remove_all(prefix).is_ok() {
            return Ok(());
        }
        std::thread::sleep(POLL);
    }
    TempFolder::remove_all(prefix)
}
