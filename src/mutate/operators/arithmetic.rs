//! An arithmetic operator swapped: `a + b` becomes `a - b`.

use super::{Edit, swap};
use crate::source::Node;

pub(super) fn edits(node: Node) -> Option<Vec<Edit>> {
    swap::edits(node, &[("+", "-"), ("-", "+"), ("*", "/"), ("/", "*"), ("//", "*"), ("%", "*"), ("^", "*")])
}
