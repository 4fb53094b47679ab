//! Lua source cut into lines of coloured pieces, with mutants at their places.

use std::collections::HashMap;

use serde::Serialize;

use super::card::{Card, Fate};
use super::links;
use crate::source::{self, Class};

#[derive(Serialize)]
pub(super) struct Line<'a> {
    number: u32,
    anchor: String,
    /// Text, its class, and the worst fate of the mutants that are at it.
    pieces: Vec<(String, &'static str, Option<Fate>)>,
    cards: Vec<&'a Card>,
}

/// `text` starts at line `first`. The cards of each line have their survivors first.
pub(super) fn lines<'a>(section: usize, text: &str, first: u32, cards: &'a [Card]) -> Vec<Line<'a>> {
    let empty = |number| Line { number, anchor: links::line(section, number), pieces: Vec::new(), cards: Vec::new() };
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let text = text.trim_end();
    let places: HashMap<_, _> = cards.iter().rev().map(|card| ((card.line, card.column), card.fate)).collect();
    let mut lines = vec![empty(first)];
    let (mut column, mut done) = (1, 0);
    let mut add = |piece: &str, class| {
        for (index, part) in piece.split('\n').enumerate() {
            if index > 0 {
                lines.push(empty(first + lines.len() as u32));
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
    for card in cards {
        if let Some(line) = lines.get_mut(card.line.wrapping_sub(first) as usize) {
            line.cards.push(card);
        }
    }
    lines
}
