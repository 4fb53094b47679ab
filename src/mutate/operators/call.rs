//! A call that is made for its effect removed.

use super::Edit;
use crate::source::{Kind, Node};

pub(super) fn edits(node: Node) -> Option<Vec<Edit>> {
    (node.kind() == Kind::CallStatement).then(|| Edit::remove(node))
}
