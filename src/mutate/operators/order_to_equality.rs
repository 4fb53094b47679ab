//! A comparison of order only tells its boundary apart: `a >= b` becomes `a == b`, and `a < b` becomes `a ~= b`.

use super::{Context, Edit, Operator, Rule, swap};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "order-to-equality",
    habit: "Test values far beyond each limit, and not only those next to it.",
    rule: Rule::Subtle(faults),
};

fn faults(node: Node, _: &Context) -> Vec<Vec<Edit>> {
    let edits = swap::edits(node, &[(">=", "=="), ("<=", "=="), ("<", "~="), (">", "~=")]);
    Vec::from_iter(edits.filter(|_| !never_passes_boundary(node)))
}

/// A length is never below zero, and a loop's counter stops at its bound.
fn never_passes_boundary(comparison: Node) -> bool {
    let is_length_and_zero = comparison.first().operator() == b"#" && comparison.last().text() == b"0";
    is_length_and_zero || matches!(comparison.statement().kind(), Kind::While | Kind::Repeat)
}
