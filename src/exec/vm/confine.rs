//! What an execution may touch, as the kernel enforces it and as the Lua sandbox asks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::process::{Resource, Rlimit, setrlimit};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::exec::job::Job;
use crate::process::Confinement;

/// Shared libraries, programs, time zones and locales.
const SYSTEM: [&str; 9] = [
    "/usr",
    "/lib",
    "/lib64",
    "/bin",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/etc/localtime",
    "/dev/urandom",
    "/dev/zero",
];

impl Job {
    fn readable(&self) -> impl Iterator<Item = &Path> {
        let (suite, system) = (&self.suite, SYSTEM.iter().map(Path::new));
        let granted = suite.setup.allow.read.iter().chain(&suite.setup.prelude);
        std::iter::once(&suite.root).chain(granted).map(PathBuf::as_path).chain(system)
    }

    fn writable(&self) -> impl Iterator<Item = &Path> {
        self.suite.setup.allow.write.iter().map(PathBuf::as_path).chain([&self.scratch, Path::new("/dev/null")])
    }

    /// Whether a test may read or write `path`. Reading what does not exist is allowed, so that it fails as usual.
    pub(super) fn may(&self, path: &Path, write: bool) -> bool {
        let new_file = || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
        let Some(real) = path.canonicalize().ok().or_else(|| write.then(new_file)?) else { return true };
        let holds =
            |folder: &Path| real.starts_with(folder) || folder.canonicalize().is_ok_and(|at| real.starts_with(at));
        let secret = self.suite.secret.iter().any(|path| holds(path));
        !secret && (!write && self.readable().any(holds) || self.writable().any(holds))
    }

    /// Binds this process and all that it forks, for good.
    pub(super) fn confine(&self) -> Result<()> {
        let (allow, memory) = (&self.suite.setup.allow, self.suite.setup.limits.memory_bytes());
        let cap = |resource, most: u64| setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
        cap(Resource::Core, 0)?;
        if self.suite.is_trusted() {
            return Ok(());
        }
        // These fail only where a lower limit is set already. The heap counts Lua's memory; this stops C modules.
        let _ = cap(Resource::Fsize, memory);
        if !allow.programs {
            let _ = cap(Resource::Data, memory.saturating_mul(6).saturating_add(1 << 30));
        }
        let read = self.readable().map(Path::to_owned).collect();
        let write = self.writable().map(Path::to_owned).chain([self.reply.clone()]).collect();
        Confinement { read, write, deny: self.suite.secret.clone() }.apply()?;

        let mut refused = vec![libc::SYS_ptrace, libc::SYS_process_vm_readv, libc::SYS_process_vm_writev];
        if !allow.network {
            refused.extend([libc::SYS_socket, libc::SYS_io_uring_setup]);
        }
        if !allow.programs {
            refused.extend([libc::SYS_execve, libc::SYS_execveat, libc::SYS_kill, libc::SYS_tkill, libc::SYS_tgkill]);
            refused.extend([libc::SYS_rt_sigqueueinfo, libc::SYS_rt_tgsigqueueinfo, libc::SYS_pidfd_send_signal]);
        }
        let rules: BTreeMap<_, _> = refused.into_iter().map(|call| (call, Vec::new())).collect();
        let (refusal, machine) = (SeccompAction::Errno(libc::EPERM as u32), std::env::consts::ARCH.try_into()?);
        let filter: BpfProgram = SeccompFilter::new(rules, SeccompAction::Allow, refusal, machine)?.try_into()?;
        Ok(seccompiler::apply_filter(&filter)?)
    }
}
