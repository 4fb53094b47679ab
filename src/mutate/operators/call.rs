//! A call that is made for its effect removed.

use super::{Edit, Operator, Rule};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "call-removed",
    habit: "Assert every call that is made to a dependency for its effect.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    (node.kind() == Kind::CallStatement).then(|| Edit::remove(node))
}
