//! This process's descendants, as `/proc` shows them.

use std::time::Duration;

use bstr::ByteSlice;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, wait};

struct Stat {
    pid: i32,
    parent: i32,
    /// With that of the children that it has waited for.
    ticks: u64,
    pages: u64,
}

fn stat(pid: i32) -> Option<Stat> {
    let line = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    // proc(5) numbers the fields from 1. The second is a name, which may hold spaces and brackets.
    let fields: Vec<_> = line.rsplit_once_str(")")?.1.fields().collect();
    let field = |number: usize| fields.get(number - 3)?.to_str().ok()?.parse::<u64>().ok();
    // Fields 14 and 15 are a process's own CPU time, and 16 and 17 that of the children that it has waited for.
    let time_fields = if pid == own() { 16..=17 } else { 14..=17 };
    let ticks = time_fields.map(field).sum::<Option<_>>()?;
    Some(Stat { pid, parent: field(4)? as i32, ticks, pages: field(24)? })
}

fn own() -> i32 {
    getpid().as_raw_pid()
}

fn descendants() -> Vec<Stat> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut others: Vec<_> = entries.filter_map(|entry| stat(entry.file_name().to_str()?.parse().ok()?)).collect();
    let mut found = Vec::new();
    let mut parents = vec![own()];
    while let Some(parent) = parents.pop() {
        for child in others.extract_if(.., |other| other.parent == parent) {
            parents.push(child.pid);
            found.push(child);
        }
    }
    found
}

fn time(ticks: u64) -> Duration {
    Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second())
}

/// The CPU time of the descendants that have ended.
pub(crate) fn spent() -> Duration {
    time(stat(own()).map_or(0, |own| own.ticks))
}

/// The CPU time of all descendants so far, and the bytes resident in the largest.
pub(crate) fn usage() -> (Duration, u64) {
    let before = spent();
    let alive = descendants();
    let pages = alive.iter().map(|one| one.pages).max().unwrap_or(0);
    (before + time(alive.iter().map(|one| one.ticks).sum()), pages * rustix::param::page_size() as u64)
}

/// Makes this process the parent of every descendant whose own parent ends.
pub(crate) fn adopt_orphans() -> std::io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(getpid()))?)
}

/// Ends the process group that `leader` leads.
pub(crate) fn kill_group(leader: &std::process::Child) {
    let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
}

fn kill_all() {
    for pid in descendants().iter().filter_map(|one| Pid::from_raw(one.pid)) {
        let _ = kill_process(pid, Signal::KILL);
    }
}

/// Returns when no descendant is left. The caller has called [`adopt_orphans`].
pub(crate) fn end_all() {
    while let Ok(ended) = wait(WaitOptions::NOHANG) {
        if ended.is_none() {
            kill_all();
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
