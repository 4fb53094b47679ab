//! A loop's `break` removed.

use super::{Edit, Operator, Rule};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "break-removed",
    habit: "Put an item that would change the result after the one at which a loop must stop.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    (node.kind() == Kind::Break).then(|| Edit::remove(node))
}
