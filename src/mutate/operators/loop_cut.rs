//! A loop cut short after its first round.

use super::{Edit, Operator, Rule};
use crate::source::{Kind, Node, Span};

pub(super) const OPERATOR: Operator = Operator {
    name: "loop-cut-short",
    habit: "Give every loop several items, and assert what becomes of the later ones.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    let body = match node.kind() {
        Kind::For | Kind::While => node.last(),
        Kind::Repeat => node.first(),
        _ => return None,
    };
    let end = Span::at(node.span().end - "end".len());
    match body.children().last()?.kind() {
        Kind::Return | Kind::Break => None,
        _ if node.kind() == Kind::Repeat => Some(Edit::around(node.last(), "true or (", ")")),
        // A jump past a local is valid only to a label that ends its block.
        Kind::Label => Some(vec![Edit::replace(Span::at(body.span().start), "do "), Edit::replace(end, "end break ")]),
        _ => Some(vec![Edit::replace(end, "break ")]),
    }
}
