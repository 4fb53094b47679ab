//! Laying one folder over another, for one process and its children only.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rustix::mount::{MountPropagationFlags, mount_bind, mount_change};
use rustix::process::{getegid, geteuid};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mount {
    /// The file or folder that is seen...
    pub source: PathBuf,
    /// ...at this path.
    pub over: PathBuf,
}

/// Moves this process, which must have one thread, into a mount namespace of its own, and makes the mounts there.
///
/// Containers and some distributions forbid this.
pub(crate) fn enter(mounts: &[Mount]) -> Result<()> {
    let user = geteuid();
    let group = getegid();
    if user.is_root() {
        unshare(libc::CLONE_NEWNS)?;
    } else {
        unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS)?;
        std::fs::write("/proc/self/setgroups", "deny")?;
        std::fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
        std::fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))?;
    }
    // Without this, the mounts would show in the namespace that this process has left.
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    for Mount { source, over } in mounts {
        mount_bind(source, over).with_context(|| format!("cannot lay a copy over {}", over.display()))?;
    }
    Ok(())
}

fn unshare(namespaces: libc::c_int) -> std::io::Result<()> {
    // SAFETY: new namespaces change no memory and close no file.
    if unsafe { libc::unshare(namespaces) } == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}
