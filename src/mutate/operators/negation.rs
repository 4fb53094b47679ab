//! A comparison negated: `a < b` becomes `a >= b`.

use super::{Edit, Operator, Rule, swap};
use crate::source::Node;

pub(super) const OPERATOR: Operator = Operator {
    name: "comparison-negated",
    habit: "Test each condition both where it holds and where it does not.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    swap::edits(node, &[("==", "~="), ("~=", "=="), ("<", ">="), ("<=", ">"), (">", "<="), (">=", "<")])
}
