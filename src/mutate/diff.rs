//! A mutant as a person reads it: the fault, and not how it is planted.

use std::ops::RangeInclusive;

use super::{Mutant, edit, layout};
use crate::source::{Kind, Node, Source, Span, lines};
use crate::text::{self, Encoding};

/// A longer run of changed lines is cut.
const MOST_CHANGED: usize = 16;
/// A longer run of unchanged lines keeps only its first and last.
const MOST_UNCHANGED: usize = 6;
/// In characters. A longer line is cut around the change.
const WIDTH: usize = 400;

#[derive(Clone)]
struct Line {
    /// `-`, `+` or a space.
    sign: char,
    /// Of the original's line that it is, or that it follows.
    number: u32,
    text: String,
}

impl Mutant {
    /// Removed lines stand behind `-`, added ones behind `+`, and those that show where they are behind a space.
    pub(crate) fn diff(&self, source: &Source, encoding: Encoding) -> String {
        let changed = source.line(self.span.start)..=source.line(self.span.end);
        let mut lines = self.lines(source, changed.clone(), encoding);
        if lines.iter().all(|line| line.sign != '-') {
            lines = self.lines(source, self.surroundings(source, changed), encoding);
        }
        lines.retain(|line| !line.text.is_empty());

        let indent = lines.iter().map(|line| layout::indentation(&line.text).len()).min().unwrap_or(0);
        let first_with = |sign| lines.iter().find(|line| line.sign == sign).map_or("", |line| &line.text).chars();
        let common = first_with('-').zip(first_with('+')).take_while(|(old, new)| old == new).count();
        let show = |line: &Line| {
            let skipped = if line.text.len() > WIDTH { common.saturating_sub(WIDTH / 8).max(indent) } else { indent };
            let text: String = line.text.chars().skip(skipped).collect();
            format!("{} {}\n", line.sign, text::shorten(&text, WIDTH))
        };
        lines.chunk_by(|one, next| one.sign == next.sign).flat_map(abridged).map(|line| show(&line)).collect()
    }

    /// The lines `shown` in full and with their numbers.
    pub(crate) fn diff_within(&self, source: &Source, shown: RangeInclusive<u32>, encoding: Encoding) -> String {
        let show = |Line { sign, number, text }| format!("{sign} {number:>4}  {text}\n");
        self.lines(source, shown, encoding).into_iter().map(show).collect()
    }

    /// `shown` holds every edit.
    fn lines(&self, source: &Source, shown: RangeInclusive<u32>, encoding: Encoding) -> Vec<Line> {
        let starts = Span { start: source.line_start(*shown.start()), end: source.line_start(*shown.end()) };
        let span = source.whole_lines(starts);
        let old = lines(source.text(span), encoding);
        let new = lines(&edit::plainly_applied(source, span, &self.edits), encoding);
        let new = layout::laid_out(&old, new, &layout::indentation_step(source));

        let (old_code, new_code) = (layout::comparable(&old), layout::comparable(&new));
        let patch = diffy::DiffOptions::new().set_context_len(old.len() + new.len()).create_patch(&old_code, &new_code);
        let mut old = shown.clone().zip(old);
        let mut new = new.into_iter();
        let mut number = *shown.start();
        let mut lines = Vec::new();
        for line in patch.hunks().iter().flat_map(diffy::Hunk::lines) {
            let (sign, text) = match line {
                diffy::Line::Insert(_) => ('+', new.next().unwrap_or_default()),
                diffy::Line::Delete(_) | diffy::Line::Context(_) => {
                    let (own_number, text) = old.next().unwrap_or_default();
                    number = own_number;
                    if let diffy::Line::Context(_) = line {
                        new.next();
                    }
                    // Code that is put on one line loses its comments, which is no part of the fault.
                    let is_removed = matches!(line, diffy::Line::Delete(code) if *code != "\n");
                    (if is_removed { '-' } else { ' ' }, text)
                }
            };
            lines.push(Line { sign, number, text });
        }
        lines
    }

    /// Added code says little by itself, so it is shown from the head of the `if` or the loop that it is in.
    fn surroundings(&self, source: &Source, changed: RangeInclusive<u32>) -> RangeInclusive<u32> {
        let has_block = |node: &Node| matches!(node.kind(), Kind::If | Kind::For | Kind::While | Kind::Repeat);
        let outer = source.node_around(self.span).ancestors().take_while(|node| node.kind() != Kind::Function);
        let head = outer.filter(has_block).map(Node::line).next();
        head.unwrap_or(*changed.start())..=*changed.end()
    }
}

/// A run of lines that have one sign.
fn abridged(run: &[Line]) -> Vec<Line> {
    let gap = |at: usize, text: String| Line { text: layout::indentation(&run[at].text).to_owned() + &text, ..run[at] };
    match run[0].sign {
        ' ' if run.len() > MOST_UNCHANGED => vec![run[0].clone(), gap(1, "...".to_owned()), run[run.len() - 1].clone()],
        '-' | '+' if run.len() > MOST_CHANGED + 1 => {
            let rest = gap(MOST_CHANGED, format!("... and {} more lines", run.len() - MOST_CHANGED));
            [&run[..MOST_CHANGED], &[rest]].concat()
        }
        _ => run.to_vec(),
    }
}
