//! Suggests a function's archetype from the shape of its code.

use crate::source::{Kind, Node};

const TIME_WORDS: [&str; 9] = ["now", "time", "date", "clock", "day", "expire", "expires", "cooldown", "timestamp"];
const STATE_WORDS: [&str; 4] = ["state", "status", "phase", "mode"];

/// An archetype, with what one node of a function counts towards it.
type Sign = (&'static str, fn(Node) -> usize);

const SIGNS: [Sign; 6] = [
    ("validation-gate", |node| 3 * usize::from(is_refusal(node))),
    ("resource-settlement", |node| 2 * usize::from(matches!(node.operator(), b"+" | b"-" | b"*" | b"/" | b"//"))),
    ("time-window", |node| 3 * usize::from(names(node, &TIME_WORDS))),
    ("state-machine", |node| 4 * usize::from(names(node, &STATE_WORDS))),
    ("compat-default", |node| 2 * usize::from(is_default(node))),
    ("iteration-aggregate", |node| 7 * usize::from(matches!(node.kind(), Kind::For | Kind::While | Kind::Repeat))),
];

pub(super) fn suggest(function: Node) -> &'static str {
    let weight = |(_, sign): &&Sign| function.descendants().map(sign).sum::<usize>();
    SIGNS.iter().rev().max_by_key(weight).expect("there are archetypes").0
}

fn is_refusal(node: Node) -> bool {
    node.kind() == Kind::If && node.children().count() == 2 && node.last().last().kind() == Kind::Return
}

fn is_default(node: Node) -> bool {
    node.operator() == b"or" && matches!(node.last().kind(), Kind::Number | Kind::String | Kind::Table)
}

/// Whether it is a name or a field that has one of the words, as `last_time` and `lastTime` have `time`.
fn names(node: Node, words: &[&str]) -> bool {
    let name = if matches!(node.kind(), Kind::Name(_)) { Some(node.text()) } else { node.field_name() };
    snake_case(&String::from_utf8_lossy(name.unwrap_or_default())).split('_').any(|part| words.contains(&part))
}

pub(super) fn snake_case(name: &str) -> String {
    heck::AsSnakeCase(name).to_string()
}
