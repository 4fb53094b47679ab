//! The boundary of a comparison moved: `a < b` becomes `a <= b`.

use super::{Edit, Operator, Rule, swap};
use crate::source::Node;

pub(super) const OPERATOR: Operator = Operator {
    name: "comparison-boundary",
    habit: "Test each limit at exactly its value, and one step to either side.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    swap::edits(node, &[("<", "<="), ("<=", "<"), (">", ">="), (">=", ">")])
}
