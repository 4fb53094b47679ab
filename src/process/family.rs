//! This process's descendants, as `/proc` shows them.

use std::time::Duration;

use bstr::ByteSlice;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, wait};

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
    let ticks = if pid == own() { 16..=17 } else { 14..=17 }.map(field).sum::<Option<_>>()?;
    Some(Stat { pid, parent: field(4)? as i32, ticks, pages: field(24)? })
}

fn own() -> i32 {
    getpid().as_raw_pid()
}

fn descendants() -> Vec<Stat> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut others: Vec<_> = entries.filter_map(|entry| stat(entry.file_name().to_str()?.parse().ok()?)).collect();
    let (mut found, mut parents) = (Vec::new(), vec![own()]);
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
pub(super) fn spent() -> Duration {
    time(stat(own()).map_or(0, |own| own.ticks))
}

/// The CPU time of all descendants so far, and the bytes resident in the largest.
pub(super) fn usage() -> (Duration, u64) {
    let (before, alive) = (spent(), descendants());
    let pages = alive.iter().map(|one| one.pages).max().unwrap_or(0);
    (before + time(alive.iter().map(|one| one.ticks).sum()), pages * rustix::param::page_size() as u64)
}

pub(super) fn kill() {
    for pid in descendants().iter().filter_map(|one| Pid::from_raw(one.pid)) {
        let _ = kill_process(pid, Signal::KILL);
    }
}

/// Returns when no descendant is left. The caller is a subreaper, so orphans become its children.
pub(super) fn end() {
    while let Ok(ended) = wait(WaitOptions::NOHANG) {
        if ended.is_none() {
            kill();
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
