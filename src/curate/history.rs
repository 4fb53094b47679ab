//! How often a function changed in the last year, by git's own tracking of its lines.

use std::path::Path;

use crate::benchset::git;
use crate::source::{Bounds, Function, Source};

/// A file as it was committed, since edits that are not committed move its lines.
pub(super) struct History<'a> {
    folder: &'a Path,
    rev: &'a str,
    file: String,
    committed: Source,
}

impl<'a> History<'a> {
    /// `None` where git does not know the file.
    pub(super) fn of(
        (folder, rev): &'a (std::path::PathBuf, Option<String>),
        file: &Path,
        bounds: Bounds,
    ) -> Option<Self> {
        let (rev, file) = (rev.as_deref().unwrap_or("HEAD"), format!("./{}", file.to_str()?));
        let bytes = git(folder, &["cat-file", "blob", "--end-of-options", &format!("{rev}:{file}")]).ok()?;
        Some(Self { folder, rev, committed: Source::parse(&file, bytes, bounds).ok()?, file })
    }

    pub(super) fn changes(&self, function: &Function) -> Option<usize> {
        let namesakes = self.committed.functions().iter().filter(|old| old.name == function.name);
        let lines = &namesakes.min_by_key(|old| old.lines.start().abs_diff(*function.lines.start()))?.lines;
        let range = format!("-L{},{}:{}", lines.start(), lines.end(), self.file);
        let log = git(
            self.folder,
            &[
                "log",
                "--no-patch",
                "--no-merges",
                "--format=commit %H",
                "--since=1.year",
                &range,
                "--end-of-options",
                self.rev,
            ],
        )
        .ok()?;
        Some(log.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b"commit ")).count())
    }
}
