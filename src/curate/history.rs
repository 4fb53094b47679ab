//! How often a function was changed and fixed, by git's own tracking of its lines.

use std::path::Path;

use crate::benchset::git;
use crate::source::{Bounds, Function, Source};

const FIX_WORDS: [&str; 8] = ["fix", "fixes", "fixed", "fixing", "bug", "bugs", "bugfix", "hotfix"];
const CHINESE_FIX_WORDS: [&str; 3] = ["修复", "修正", "解决"];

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

    /// In the last year.
    pub(super) fn changes(&self, function: &Function) -> Option<usize> {
        Some(self.subjects(function, &["--since=1.year"])?.len())
    }

    /// The commits of any age whose subject speaks of a fix.
    pub(super) fn fixes(&self, function: &Function) -> Option<usize> {
        let is_fix = |subject: &&String| {
            let mut words = subject.split(|c: char| !c.is_ascii_alphabetic());
            words.any(|word| FIX_WORDS.contains(&word)) || CHINESE_FIX_WORDS.iter().any(|word| subject.contains(word))
        };
        Some(self.subjects(function, &[])?.iter().filter(is_fix).count())
    }

    /// Of the commits that changed the function, in lower case.
    fn subjects(&self, function: &Function, options: &[&str]) -> Option<Vec<String>> {
        let namesakes = self.committed.functions().iter().filter(|old| old.name == function.name);
        let lines = &namesakes.min_by_key(|old| old.lines.start().abs_diff(*function.lines.start()))?.lines;
        let range = format!("-L{},{}:{}", lines.start(), lines.end(), self.file);
        let format = ["log", "--no-patch", "--no-merges", "--format=commit %s", &range];
        let log = git(self.folder, &[&format, options, &["--end-of-options", self.rev]].concat()).ok()?;
        let log = String::from_utf8_lossy(&log).to_lowercase();
        Some(log.lines().filter_map(|line| line.strip_prefix("commit ")).map(str::to_owned).collect())
    }
}
