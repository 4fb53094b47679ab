//! Finds the tokens that a mutant's diff changes, so that they can be marked.

use std::ops::Range;

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::document::Block;
use crate::{source, text};

/// In characters, for each side of a change that is shown on one line.
const BRIEF_WIDTH: usize = 50;

#[derive(Serialize)]
pub(super) struct Line<'a> {
    /// `-`, `+` or a space.
    sign: &'a str,
    /// The line in three parts, of which the middle one has changed. That is empty unless the line has a counterpart.
    parts: [&'a str; 3],
}

/// Where as many lines are added as were removed just before, each has its counterpart there.
pub(super) fn lines(diff: &str) -> Vec<Line<'_>> {
    let all: Vec<_> = diff.lines().map(|line| line.split_at_checked(1).unwrap_or((" ", line))).collect();
    let runs: Vec<_> = all.chunk_by(|one, next| one.0 == next.0).collect();
    let mut lines = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let counterparts = match run[0].0 {
            "-" => runs.get(index + 1).filter(|next| next[0].0 == "+"),
            "+" => runs[..index].last().filter(|previous| previous[0].0 == "-"),
            _ => None,
        };
        let counterparts = counterparts.filter(|others| others.len() == run.len());
        for (place, &(sign, text)) in run.iter().enumerate() {
            let Range { start, end } = counterparts.map_or(0..0, |others| changed(text, others[place].1));
            lines.push(Line { sign, parts: [&text[..start], &text[start..end], &text[end..]] });
        }
    }
    lines
}

/// The part of `line` between the tokens that it starts with and ends with, as `other` does.
fn changed(line: &str, other: &str) -> Range<usize> {
    let [own, theirs] = [line, other].map(|text| {
        let tokens = source::tokens(text.as_bytes()).into_iter();
        tokens.filter_map(|token| Some((text.get(token.span.range())?, token.span))).collect::<Vec<_>>()
    });
    let before = own.iter().zip(&theirs).take_while(|(a, b)| a.0 == b.0).count();
    let (own, theirs) = (&own[before..], &theirs[before..]);
    let after = own.iter().rev().zip(theirs.iter().rev()).take_while(|(a, b)| a.0 == b.0).count();
    let middle = &own[..own.len() - after];
    middle.first().zip(middle.last()).map_or(0..0, |(first, last)| first.1.start..last.1.end)
}

/// The change on one line, as in `` `<` -> `<=` ``.
pub(super) fn in_brief(diff: &str) -> String {
    let lines = lines(diff);
    let is_marked = lines.len() == 2 && lines.iter().any(|line| !line.parts[1].is_empty());
    let changed = |line: &Line| if is_marked { line.parts[1].to_owned() } else { line.parts.concat() };
    let [old, new] = ["-", "+"].map(|sign| {
        let side: Vec<_> = lines.iter().filter(|line| line.sign == sign).map(changed).collect();
        let trimmed: Vec<_> = side.iter().map(|line| line.trim()).collect();
        text::shorten(&trimmed.join(" "), BRIEF_WIDTH)
    });
    format!("`{old}` -> `{new}`")
}

/// For a terminal. The change in a single line is underlined: in the new one, or in the old if tokens were only dropped.
pub(super) fn underlined(diff: &str) -> Block {
    let lines = lines(diff);
    let marked = lines.iter().rposition(|line| !line.parts[1].is_empty()).filter(|_| lines.len() == 2);
    let mut text = String::new();
    for (index, Line { sign, parts }) in lines.iter().enumerate() {
        text += &format!("{sign}{}\n", parts.concat());
        if marked == Some(index) {
            let blanks: Vec<_> = parts[0].split('\t').map(|piece| " ".repeat(piece.width())).collect();
            text += &format!(" {}{}\n", blanks.join("\t"), "^".repeat(parts[1].width()));
        }
    }
    Block::Code(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_changed_tokens_are_underlined_in_the_line_that_has_them() {
        for (diff, expected) in [
            ("- f('金', a < b)\n+ f('金', a <= b)\n", "- f('金', a < b)\n+ f('金', a <= b)\n            ^^\n"),
            ("- x = y or 0\n+ x = y\n", "- x = y or 0\n        ^^^^\n+ x = y\n"),
            ("- f()\n", "- f()\n"),
        ] {
            assert!(matches!(underlined(diff), Block::Code(text) if text == expected), "{diff}");
        }
    }
}
