//! `and` and `or` swapped.

use super::{Edit, Operator, Rule, swap};
use crate::source::Node;

pub(super) const OPERATOR: Operator = Operator {
    name: "logic-swapped",
    habit: "Test each part of a compound condition while it alone decides the outcome.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    swap::edits(node, &[("and", "or"), ("or", "and")])
}
