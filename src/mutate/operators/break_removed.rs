//! A loop's `break` removed.

use super::Edit;
use crate::source::{Kind, Node};

pub(super) fn edits(node: Node) -> Option<Vec<Edit>> {
    (node.kind() == Kind::Break).then(|| Edit::remove(node))
}
