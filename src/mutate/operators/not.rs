//! A `not` dropped.

use super::{Edit, swap};
use crate::source::{Kind, Node, Span};

pub(super) fn edits(node: Node) -> Option<Vec<Edit>> {
    let Kind::Unary(not) = node.kind() else { return None };
    let operand = node.first();
    (node.operator() == b"not").then(|| {
        let dropped = Edit::replace(Span { start: not.start, end: operand.span().start }, "");
        [vec![dropped], swap::one_value(operand, node)].concat()
    })
}
