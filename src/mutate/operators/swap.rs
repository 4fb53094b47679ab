//! What operators on expressions share: brackets that keep the tree as it was meant.

use super::Edit;
use crate::mutate::analysis::{gives_several_values, takes_several_values};
use crate::source::{Kind, Node};

/// Replaces a binary operator by its partner in `pairs`.
pub(super) fn edits(node: Node, pairs: &[(&str, &str)]) -> Option<Vec<Edit>> {
    let Kind::Binary(sign) = node.kind() else { return None };
    let (_, new) = pairs.iter().find(|(old, _)| old.as_bytes() == node.operator())?;
    let (left, right, outer, own) = (node.first(), node.last(), node.parent(), rank(new.as_bytes()));
    // Every new operator groups to the left.
    let regrouped = [
        (node, binding(outer).is_some_and(|outer_rank| outer_rank > own || outer_rank == own && outer.first() != node)),
        (left, binding(left).is_some_and(|inner| inner < own)),
        (right, binding(right).is_some_and(|inner| inner <= own)),
    ];
    let brackets = regrouped.into_iter().filter(|(_, needs)| *needs).flat_map(|(part, _)| Edit::around(part, "(", ")"));
    let mut edits: Vec<_> = brackets.chain([Edit::replace(sign, *new)]).collect();
    edits.sort_by_key(|edit| edit.span);
    Some(edits)
}

/// Brackets for `value` where, in the place of `replaced`, it would give several values instead of one.
pub(super) fn one_value(value: Node, replaced: Node) -> Vec<Edit> {
    if takes_several_values(replaced) && gives_several_values(value) {
        Edit::around(value, "(", ")")
    } else {
        Vec::new()
    }
}

fn binding(node: Node) -> Option<u8> {
    match node.kind() {
        Kind::Binary(_) => Some(rank(node.operator())),
        Kind::Unary(_) => Some(rank(b"not")),
        _ => None,
    }
}

/// Higher binds tighter.
fn rank(operator: &[u8]) -> u8 {
    match operator {
        b"or" => 1,
        b"and" => 2,
        b"|" | b"~" | b"&" | b"<<" | b">>" | b".." => 4,
        b"+" | b"-" => 5,
        b"*" | b"/" | b"//" | b"%" => 6,
        b"not" => 7,
        b"^" => 8,
        _ => 3,
    }
}
