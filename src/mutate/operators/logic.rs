//! `and` and `or` swapped.

use super::{Edit, swap};
use crate::source::Node;

pub(super) fn edits(node: Node) -> Option<Vec<Edit>> {
    swap::edits(node, &[("and", "or"), ("or", "and")])
}
