//! `true` and `false` swapped.

use super::Edit;
use crate::source::{Kind, Node};

pub(super) fn edits(node: Node) -> Option<Vec<Edit>> {
    match (node.kind(), node.text()) {
        (Kind::Symbol, b"true") => Some(vec![Edit::replace(node.span(), "false")]),
        (Kind::Symbol, b"false") => Some(vec![Edit::replace(node.span(), "true")]),
        _ => None,
    }
}
