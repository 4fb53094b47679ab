//! A guard removed: an `if` with one branch, which leaves by `return`, `error` or `goto`.

use super::{Edit, Operator, Rule};
use crate::mutate::analysis::is_guard;
use crate::source::Node;

pub(super) const OPERATOR: Operator = Operator {
    name: "guard-removed",
    habit: "Give every refusal a test whose input is valid in all other respects.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    is_guard(node).then(|| Edit::remove(node))
}
