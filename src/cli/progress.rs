//! The progress bar, drawn on standard error when that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(super) fn bar(unit: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{elapsed_precise} {bar:30} {pos}/{len} {prefix} {wide_msg}");
    let bar = ProgressBar::new(length as u64).with_prefix(unit).with_finish(ProgressFinish::AndClear);
    bar.with_style(style.expect("the template is valid"))
}
