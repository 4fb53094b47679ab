//! Lua source cut into lines of coloured pieces, with mutants at their places.

use std::collections::HashMap;

use serde::Serialize;

use crate::run::Fault;
use crate::source::{self, Class};

/// A mutant with what became of it.
#[derive(Serialize)]
pub(super) struct Shown {
    #[serde(flatten)]
    pub fault: Fault,
    /// Unique in the page.
    pub anchor: String,
    pub fate: Fate,
    /// For each attempt: a label, its fate and the verdict in words.
    pub verdicts: Vec<(String, Fate, String)>,
}

/// In the order in which they are worth reading.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Fate {
    Survived,
    Mixed,
    Killed,
    Unknown,
}

#[derive(Default, Serialize)]
pub(super) struct Line {
    number: u32,
    /// Text, its class, and the worst fate of the mutants that are at it.
    pieces: Vec<(String, &'static str, Option<Fate>)>,
    /// The anchor, fate and operator of each mutant on the line.
    marks: Vec<(String, Fate, String)>,
}

/// `text` starts at line `first`. `mutants` has its survivors first.
pub(super) fn lines(text: &str, first: u32, mutants: &[Shown]) -> Vec<Line> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let text = text.trim_end();
    let places: HashMap<_, _> =
        mutants.iter().rev().map(|shown| ((shown.fault.line, shown.fault.column), shown.fate)).collect();
    let (mut lines, mut column, mut done) = (vec![Line { number: first, ..Line::default() }], 1, 0);
    let mut add = |piece: &str, class| {
        for (index, part) in piece.split('\n').enumerate() {
            if index > 0 {
                lines.push(Line { number: first + lines.len() as u32, ..Line::default() });
                column = 1;
            }
            let Some(line) = lines.last_mut().filter(|_| !part.is_empty()) else { continue };
            match (line.pieces.last_mut(), places.get(&(line.number, column)).copied()) {
                (Some((text, last, None)), None) if *last == class => text.push_str(part),
                (_, fate) => line.pieces.push((part.to_owned(), class, fate)),
            }
            column += part.chars().count();
        }
    };
    for token in source::tokens(text.as_bytes()) {
        let class = match token.class {
            Class::Keyword => "k",
            Class::Number => "n",
            Class::String => "s",
            Class::Comment => "c",
            Class::Name | Class::Symbol => "",
        };
        add(&text[done..token.span.start], "");
        add(&text[token.span.range()], class);
        done = token.span.end;
    }
    for shown in mutants {
        if let Some(line) = lines.get_mut(shown.fault.line.wrapping_sub(first) as usize) {
            line.marks.push((shown.anchor.clone(), shown.fate, shown.fault.operator.clone()));
        }
    }
    lines
}
