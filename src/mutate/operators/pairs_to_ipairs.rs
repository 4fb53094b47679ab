//! A loop over a whole table only sees its sequence: `pairs` becomes `ipairs`.

use super::{Context, Edit, Operator, Rule};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "pairs-to-ipairs",
    habit: "Fill tables that are maps with string keys or scattered ids, and not with 1, 2, 3.",
    rule: Rule::Subtle(faults),
};

fn faults(node: Node, _: &Context) -> Vec<Vec<Edit>> {
    let is_called = node.parent().kind() == Kind::Call && node.is_prefix();
    if is_called && node.text() == b"pairs" { vec![vec![Edit::replace(node.span(), "ipairs")]] } else { Vec::new() }
}
