//! A mutant as a person reads it.

use super::Mutant;
use crate::source::{Source, lines};
use crate::text::{self, Encoding};

const MOST_LINES: usize = 16;
/// In characters. A longer line is cut around the change.
const WIDTH: usize = 400;

impl Mutant {
    /// The lines that differ, behind `-` and then behind `+`.
    pub(crate) fn diff(&self, source: &Source, encoding: Encoding) -> String {
        let whole = source.whole_lines(self.span);
        let (before, after) =
            (&source.bytes()[whole.start..self.span.start], &source.bytes()[self.span.end..whole.end]);
        let lines = |middle: &[u8]| lines(&[before, middle, after].concat(), encoding);
        let (old, new) = (lines(source.text(self.span)), lines(&self.replacement));
        let changed: Vec<_> = old.iter().zip(&new).filter(|(old, new)| old != new).collect();
        let cut = if changed.len() > MOST_LINES {
            format!("- ... and {} more lines\n", changed.len() - MOST_LINES)
        } else {
            String::new()
        };
        let indent = changed.iter().map(|(old, _)| old.len() - old.trim_ascii_start().len()).min().unwrap_or(0);
        let (mut removed, mut added) = (String::new(), String::new());
        for (old, new) in changed.into_iter().take(MOST_LINES) {
            let same = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
            let skipped = if old.len() > WIDTH { same.saturating_sub(WIDTH / 8).max(indent) } else { indent };
            let shown = |line: &str| text::shorten(&line.chars().skip(skipped).collect::<String>(), WIDTH);
            removed += &format!("- {}\n", shown(old));
            added += &if new.trim().is_empty() { String::new() } else { format!("+ {}\n", shown(new)) };
        }
        removed + &cut + &added
    }

    /// The lines `shown` with their numbers, and each one that differs as it was and as it becomes.
    pub(crate) fn diff_within(
        &self,
        source: &Source,
        shown: std::ops::RangeInclusive<u32>,
        encoding: Encoding,
    ) -> String {
        let both = lines(source.bytes(), encoding).into_iter().zip(lines(&self.apply(source), encoding));
        let line = |(number, (old, new)): (u32, (String, String))| match &new {
            _ if old == new => format!("  {number:>4}  {old}\n"),
            _ if new.trim().is_empty() => format!("- {number:>4}  {old}\n"),
            _ => format!("- {number:>4}  {old}\n+ {number:>4}  {new}\n"),
        };
        (1..).zip(both).filter(|(number, _)| shown.contains(number)).map(line).collect()
    }
}
