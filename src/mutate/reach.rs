//! The statement that a test must reach before a fault can matter. Until then the mutant need not run.

use super::Edit;
use crate::source::{Kind, Node, Source};

/// The line of the innermost statement that always starts before any edited code runs. No fault can matter before then,
/// if it declares no local and moves no block's end past a statement that it leaves alone, as holds for every operator's.
pub(super) fn line(source: &Source, edits: &[Edit]) -> Option<u32> {
    let first_token = edits.first()?.token(source);
    let end = edits.last()?.span.end;
    // A trace does not see labels.
    let is_traced = |node: &Node| node.is_statement() && node.kind() != Kind::Label;
    let mut statements = source.node_around(first_token).ancestors().filter(is_traced);
    statements.find(|&statement| is_only_way_to(statement, end)).map(Node::line)
}

/// Whether the code from `statement` up to the offset `end` can be entered only at that statement.
fn is_only_way_to(statement: Node, end: usize) -> bool {
    let is_in_block = end <= statement.parent().span().end;
    let mut between = statement.later_siblings().take_while(|later| later.span().start < end);
    is_in_block && between.all(|later| later.kind() != Kind::Label)
}
