//! A write to a variable or field removed.

use super::{Edit, Operator, Rule};
use crate::source::{Kind, Node};

pub(super) const OPERATOR: Operator = Operator {
    name: "write-removed",
    habit: "Assert the state after the call, and not only what is returned.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    let declares_function = || node.children().any(|value| value.kind() == Kind::Function);
    (matches!(node.kind(), Kind::Assign(_)) && !declares_function()).then(|| Edit::remove(node))
}
