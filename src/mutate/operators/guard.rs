//! A guard removed: an `if` with one branch, which leaves by `return`, `error` or `goto`.

use super::Edit;
use crate::source::{Kind, Node};

pub(super) fn edits(node: Node) -> Option<Vec<Edit>> {
    let last = (node.kind() == Kind::If && node.children().count() == 2).then(|| node.last().last())?;
    let raises = last.kind() == Kind::CallStatement && last.first().first().text() == b"error";
    (raises || matches!(last.kind(), Kind::Return | Kind::Goto)).then(|| Edit::remove(node))
}
