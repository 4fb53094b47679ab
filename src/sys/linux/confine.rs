//! What a process may do: its files by Landlock, its system calls by seccomp, and its size by rlimits.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};
use rustix::process::{Resource, Rlimit, setrlimit};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use serde::{Deserialize, Serialize};

/// An older kernel enforces the part of this that it knows.
const WANTED: ABI = ABI::V6;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Confinement {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// Out of reach even where a folder above is granted.
    pub deny: Vec<PathBuf>,
}

impl Confinement {
    pub(crate) fn is_enforced() -> bool {
        Self::enforced_abi().is_some()
    }

    /// The latest version of Landlock, of those that added a rule in use here, that the kernel enforces whole.
    pub(crate) fn enforced_abi() -> Option<u32> {
        let create = |abi| {
            let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
            let strict = strict.handle_access(AccessFs::from_all(abi))?;
            if abi == WANTED { strict.scope(Scope::Signal)?.create() } else { strict.create() }
        };
        [WANTED, ABI::V5, ABI::V3, ABI::V2, ABI::V1].into_iter().find(|&abi| create(abi).is_ok()).map(|abi| abi as u32)
    }

    /// Binds this thread and all that it starts. They cannot signal any other process either.
    pub(crate) fn apply(&self) -> Result<()> {
        let ruleset = Ruleset::default().handle_access(AccessFs::from_all(WANTED))?.scope(Scope::Signal)?.create()?;
        ruleset
            .add_rules(path_beneath_rules(around(&self.read, &self.deny), AccessFs::from_read(WANTED)))?
            .add_rules(path_beneath_rules(around(&self.write, &self.deny), AccessFs::from_all(WANTED)))?
            .restrict_self()?;
        Ok(())
    }
}

/// Landlock can only grant, so a folder that holds something denied is granted entry by entry.
pub(crate) fn around(granted: &[PathBuf], denied: &[PathBuf]) -> Vec<PathBuf> {
    let real = |paths: &[PathBuf]| paths.iter().filter_map(|path| path.canonicalize().ok()).collect::<Vec<_>>();
    let denied = real(denied);
    let mut waiting = real(granted);
    let mut kept = Vec::new();
    while let Some(path) = waiting.pop() {
        if denied.iter().any(|out| path.starts_with(out)) {
            continue;
        } else if denied.iter().any(|out| out.starts_with(&path)) {
            let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            waiting.extend(entries.filter(|entry| !entry.is_symlink()));
        } else {
            kept.push(path);
        }
    }
    kept
}

/// Makes the calls that inspect other processes fail, for good; and those for sockets and programs, unless allowed.
pub(crate) fn restrict_calls(allow_network: bool, allow_programs: bool) -> Result<()> {
    let mut refused = vec![libc::SYS_ptrace, libc::SYS_process_vm_readv, libc::SYS_process_vm_writev];
    if !allow_network {
        refused.extend([libc::SYS_socket, libc::SYS_io_uring_setup]);
    }
    if !allow_programs {
        refused.extend([libc::SYS_execve, libc::SYS_execveat, libc::SYS_kill, libc::SYS_tkill, libc::SYS_tgkill]);
        refused.extend([libc::SYS_rt_sigqueueinfo, libc::SYS_rt_tgsigqueueinfo, libc::SYS_pidfd_send_signal]);
    }
    let rules: BTreeMap<_, _> = refused.into_iter().map(|call| (call, Vec::new())).collect();
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let machine = std::env::consts::ARCH.try_into()?;
    let filter: BpfProgram = SeccompFilter::new(rules, SeccompAction::Allow, refusal, machine)?.try_into()?;
    Ok(seccompiler::apply_filter(&filter)?)
}

pub(crate) fn forbid_core_dumps() {
    lower_limit(Resource::Core, 0);
}

/// Limits the size of each file that is written, in bytes.
pub(crate) fn limit_file_size(most: u64) {
    super::signal::ignore_file_size_signal();
    lower_limit(Resource::Fsize, most);
}

/// Limits the private memory that is mapped, in bytes.
pub(crate) fn limit_memory(most: u64) {
    lower_limit(Resource::Data, most);
}

fn lower_limit(resource: Resource, most: u64) {
    // This fails only where a lower limit is set already.
    let _ = setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) });
}
