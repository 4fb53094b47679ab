//! The progress bar, drawn on standard error when that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(super) fn bar(unit: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{elapsed_precise} {bar:30} {pos}/{len} {prefix} {wide_msg}");
    let bar = ProgressBar::new(length as u64).with_prefix(unit).with_finish(ProgressFinish::AndClear);
    bar.with_style(style.expect("the template is valid"))
}

/// Moves the bar on, and prints a line on what is done, since the log of a long command has no bar.
pub(super) fn step(bar: &ProgressBar, done: &str) {
    bar.inc(1);
    let line = format!("[{}/{}] {done}", bar.position(), bar.length().unwrap_or(0));
    bar.suspend(|| super::note(line));
}
