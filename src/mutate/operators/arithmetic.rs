//! An arithmetic operator swapped: `a + b` becomes `a - b`.

use super::{Edit, Operator, Rule, swap};
use crate::source::Node;

pub(super) const OPERATOR: Operator = Operator {
    name: "arithmetic-swapped",
    habit: "Assert exact results of calculations, with operands other than 0 and 1.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    swap::edits(node, &[("+", "-"), ("-", "+"), ("*", "/"), ("/", "*"), ("//", "*"), ("%", "*"), ("^", "*")])
}
