//! A `not` dropped.

use super::{Edit, Operator, Rule, swap};
use crate::source::{Kind, Node, Span};

pub(super) const OPERATOR: Operator = Operator {
    name: "not-dropped",
    habit: "Test with each checked value both present and absent.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    let Kind::Unary(not) = node.kind() else { return None };
    let operand = node.first();
    (node.operator() == b"not").then(|| {
        let dropped = Edit::replace(Span { start: not.start, end: operand.span().start }, "");
        [vec![dropped], swap::one_value(operand, node)].concat()
    })
}
