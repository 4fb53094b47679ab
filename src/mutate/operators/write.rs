//! A write to a variable or field removed.

use super::Edit;
use crate::source::{Kind, Node};

pub(super) fn edits(node: Node) -> Option<Vec<Edit>> {
    let declares_function = || node.children().any(|value| value.kind() == Kind::Function);
    (matches!(node.kind(), Kind::Assign(_)) && !declares_function()).then(|| Edit::remove(node))
}
