//! A branch in a loop ends the loop, or an item that should be skipped does.

use super::{Context, Edit, Operator, Rule};
use crate::mutate::analysis::{is_exit, statements_after};
use crate::source::{Kind, Node, Span};

pub(super) const OPERATOR: Operator = Operator {
    name: "break-added",
    habit: "Put more items after each special or skipped one in a list, and assert that they are handled too.",
    rule: Rule::Subtle(faults),
};

fn faults(node: Node, _: &Context) -> Vec<Vec<Edit>> {
    if node.kind() != Kind::If {
        return Vec::new();
    }
    let Some(enclosing) = enclosing_loop(node) else { return Vec::new() };
    let mut rest_of_round = statements_after(node);
    rest_of_round.retain(|later| enclosing.span().holds(later.span()) && later.kind() != Kind::Label);
    if rest_of_round.iter().any(|&later| ends_loop(later)) {
        return Vec::new();
    }

    let mut faults = Vec::new();
    for branch in node.children().filter(|child| child.kind() == Kind::Block) {
        let Some(last) = branch.children().last() else { continue };
        if last.kind() == Kind::Goto {
            faults.push(vec![Edit::replace(last.span(), "break")]);
        } else if !ends_loop(last) && last.kind() != Kind::Label {
            faults.push(vec![at_end_of(branch, "break ")]);
        }
    }
    let has_else = node.children().count() % 2 == 1;
    if !has_else && rest_of_round.is_empty() {
        let end_keyword = Span::at(node.span().end - "end".len());
        faults.push(vec![Edit::replace(end_keyword, "else break ")]);
    }
    faults
}

fn enclosing_loop(node: Node) -> Option<Node> {
    let mut outer = node.ancestors().take_while(|outer| outer.kind() != Kind::Function);
    outer.find(|outer| matches!(outer.kind(), Kind::For | Kind::While | Kind::Repeat))
}

fn ends_loop(statement: Node) -> bool {
    is_exit(statement) || statement.kind() == Kind::Break
}

/// Inserts before the `end`, `else` or `elseif` that closes the branch, as its last statement may be a log call.
fn at_end_of(branch: Node, text: &str) -> Edit {
    let rest = Span { start: branch.span().end, end: branch.parent().span().end };
    let keyword = branch.source.code(rest).next().map_or(rest.start, |(keyword, _)| keyword.start);
    Edit::replace(Span::at(keyword), text)
}
