//! `true` and `false` swapped.

use super::{Edit, Operator, Rule};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "boolean-flipped",
    habit: "Assert the value of every flag that is returned, stored or passed on.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    match (node.kind(), node.text()) {
        (Kind::Symbol, b"true") => Some(vec![Edit::replace(node.span(), "false")]),
        (Kind::Symbol, b"false") => Some(vec![Edit::replace(node.span(), "true")]),
        _ => None,
    }
}
