//! A default dropped: `x or 0` becomes `x`.

use super::{Edit, Operator, Rule, swap};
use crate::mutate::edit::must_stay;
use crate::source::{Kind, Node, Span};

pub(super) const OPERATOR: Operator = Operator {
    name: "default-dropped",
    habit: "Leave out each optional field and argument in some test, and assert what its default leads to.",
    rule: Rule::Classic(edits),
};

fn edits(node: Node) -> Option<Vec<Edit>> {
    let (value, default) = (node.operator() == b"or").then(|| (node.first(), node.last()))?;
    // `a and b or c` is a choice, and `a > b or c` a condition.
    let is_lookup = |side: Node| matches!(side.kind(), Kind::Name(_) | Kind::Field(_) | Kind::Index);
    let is_value = |side: Node| is_lookup(side) || matches!(side.kind(), Kind::Call | Kind::Parentheses);
    let is_default = match default.kind() {
        Kind::Number | Kind::String | Kind::Table => true,
        Kind::Unary(_) => default.operator() == b"-",
        _ => is_lookup(default) && !is_condition(node),
    };
    if !is_default || !is_value(if value.operator() == b"or" { value.last() } else { value }) {
        return None;
    }
    if must_stay(default) {
        return Some(vec![Edit::replace(Span::at(default.span().start), "nil and ")]);
    }
    let dropped = Edit::replace(Span { start: value.span().end, end: node.span().end }, "");
    Some([swap::one_value(value, node), vec![dropped]].concat())
}

/// Whether only its truth is used.
fn is_condition(node: Node) -> bool {
    let passes_it_on = |outer: &Node| outer.kind() == Kind::Parentheses || matches!(outer.operator(), b"or" | b"and");
    let user = node.ancestors().find(|outer| !passes_it_on(outer));
    user.is_some_and(|user| matches!(user.kind(), Kind::If | Kind::While | Kind::Repeat) || user.operator() == b"not")
}
